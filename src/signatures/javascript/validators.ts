// Reads the common shapes of zod and valibot. The real schema validates each call, so whatever is
// not understood here is left open: this must never refuse what the library would take.
import type * as t from '@babel/types';
import type { JsonSchema } from '../../json/json.ts';
import type { Parameter } from '../../program/tool.ts';
import { arrayOf, described, literal, objectOf, recordOf, unionOf } from '../schema.ts';
import { importOf, type Module } from './module.ts';
import { lookUp, type Modules } from './resolve.ts';
import { dottedName, keyOf, nameOf, valueOf, withoutTypeCasts } from './values.ts';

export interface Reader {
  modules: Modules;
  module: Module;
  budget: { expansions: number };
}

type Shape = Omit<Parameter, 'name'>;

const UNKNOWN: Shape = { schema: {}, required: false };
const LIBRARY = /^(zod|valibot)(\/|$)/;
const TEXTS = /^(string|email|url|uuid|iso\.(date|time|datetime))$/;
/** Methods that take no input which the schema before them would refuse. */
const NARROWING =
  /^(min|max|length|gte?|lte?|(non)?(positive|negative)|nonempty|multipleOf|email|url|uuid|regex|(starts|ends)With|includes|trim|to(Lower|Upper)Case|refine|superRefine|check|transform|pipe|strict|readonly|brand)$/;

export function schemaOfValidator(node: t.Node, reader: Reader): JsonSchema {
  return shapeOf(node, reader).schema;
}

/** What a name is declared as, with the reader of the file that declares it. */
export function resolved(expression: t.Node, reader: Reader): [t.Node, Reader] {
  const node = withoutTypeCasts(expression);
  const name = dottedName(node);
  const found = name && lookUp(reader.modules, reader.module, name).at(-1);
  if (!found || found.binding.kind !== 'value') return [node, reader];
  return [withoutTypeCasts(found.binding.node), { ...reader, module: found.module }];
}

function shapeOf(expression: t.Node | null | undefined, outer: Reader): Shape {
  if (!expression) return UNKNOWN;
  if (dottedName(expression) && (outer.budget.expansions -= 1) < 0) return UNKNOWN;
  const [node, reader] = resolved(expression, outer);
  if (node.type !== 'CallExpression') return UNKNOWN;
  const maker = libraryFunction(node.callee, reader.module);
  if (maker !== undefined) return shapeOfFactory(maker, node.arguments, reader);
  if (node.callee.type !== 'MemberExpression') return UNKNOWN;
  const inner = shapeOf(node.callee.object, reader);
  return modified(inner, nameOf(node.callee.property) ?? '', node.arguments[0]);
}

/** `string` for `z.string`, `v.string` and an imported `string`. */
function libraryFunction(callee: t.Node, module: Module): string | undefined {
  const found = importOf(callee, module);
  return found && LIBRARY.test(found.from) ? found.name.replace(/^coerce\./, '') : undefined;
}

function shapeOfFactory(maker: string, [first, ...rest]: t.Node[], reader: Reader): Shape {
  const of = (schema: JsonSchema): Shape => ({ schema, required: true });
  const [given, there] = first ? resolved(first, reader) : [undefined, reader];
  const value = given && valueOf(given);
  if (TEXTS.test(maker)) return of({ type: 'string' });
  switch (maker) {
    case 'number':
    case 'boolean':
      return of({ type: maker });
    case 'int':
      return of({ type: 'integer' });
    case 'literal':
    case 'enum':
    case 'picklist': {
      const isListed = value !== undefined && (Array.isArray(value) || typeof value !== 'object');
      return of(isListed ? unionOf([value].flat().map(literal)) : {});
    }
    case 'array':
      return of(arrayOf(shapeOf(first, reader).schema));
    case 'record':
      return of(recordOf());
    case 'union': {
      if (given?.type !== 'ArrayExpression') return UNKNOWN;
      const members = given.elements.map((member) => shapeOf(member, there));
      const required = members.every((member) => member.required);
      return { schema: unionOf(members.map(({ schema }) => schema)), required };
    }
    case 'object':
    case 'strictObject':
      return of(objectSchema(given, there));
    case 'looseObject':
      return of({ ...objectSchema(given, there), additionalProperties: true });
    case 'optional':
    case 'nullable':
    case 'nullish': {
      const shape = modified(shapeOf(first, reader), maker, undefined);
      return rest[0] && !shape.required ? modified(shape, 'default', rest[0]) : shape;
    }
    case 'pipe':
      return rest.reduce((shape, action) => piped(shape, action, reader), shapeOf(first, reader));
    default:
      return UNKNOWN;
  }
}

function objectSchema(node: t.Node | undefined, reader: Reader): JsonSchema {
  if (node?.type !== 'ObjectExpression') return recordOf();
  const properties = node.properties.flatMap((property): Parameter[] => {
    if (property.type !== 'ObjectProperty') return [];
    const name = keyOf(property);
    return name === undefined ? [] : [{ name, ...shapeOf(property.value, reader) }];
  });
  return properties.length === node.properties.length ? objectOf(properties) : recordOf();
}

function piped(shape: Shape, action: t.Node, { module }: Reader): Shape {
  if (action.type !== 'CallExpression') return shape;
  const isDescription = libraryFunction(action.callee, module) === 'description';
  return isDescription ? modified(shape, 'describe', action.arguments[0]) : shape;
}

function modified(shape: Shape, method: string, argument: t.Node | undefined): Shape {
  const { schema, required } = shape;
  const value = argument && valueOf(argument);
  switch (method) {
    case 'describe':
      return { schema: described(schema, typeof value === 'string' ? value : ''), required };
    case 'optional':
      return { schema, required: false };
    case 'default':
      return {
        schema: { ...schema, ...(value !== undefined && { default: value }) },
        required: false,
      };
    case 'nullable':
    case 'nullish':
      return {
        schema: unionOf([schema, literal(null)]),
        required: required && method === 'nullable',
      };
    case 'int':
      return schema.type === 'number'
        ? { schema: { ...schema, type: 'integer' }, required }
        : shape;
    case 'array':
      return { schema: arrayOf(schema), required: true };
    default:
      return NARROWING.test(method) ? shape : UNKNOWN;
  }
}
