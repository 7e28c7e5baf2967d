// Python annotations as JSON Schema. An annotation that can't be read is `{}`.
import type { Json, JsonSchema } from '../../json/json.ts';
import { propertiesOf, type Parameter } from '../../program/tool.ts';
import { arrayOf, described, literal, objectOf, recordOf, tupleOf, unionOf } from '../schema.ts';
import { classOf, type Declarations, type PythonClass } from './declarations.ts';
import {
  parseDeclared,
  parseExpression,
  valueOf,
  type PythonExpression,
  type PythonVariable,
} from './expression.ts';

export interface AnnotationScope {
  declarations: Declarations;
  /** The names being expanded. One that is met again is recursive. */
  within: string[];
  budget: { expansions: number };
  /** In a result, an instance of any class becomes a mapping of its fields. */
  isResult?: boolean;
}

export function schemaOfAnnotation(
  annotation: PythonExpression | undefined,
  scope: AnnotationScope,
): JsonSchema {
  switch (annotation?.kind) {
    case 'constant':
      if (annotation.value === null) return literal(null);
      if (typeof annotation.value !== 'string') return {};
      return schemaOfAnnotation(parseExpression(annotation.value), scope);
    case 'union':
      return unionOf(annotation.items.map((item) => schemaOfAnnotation(item, scope)));
    case 'name':
      return schemaOfName(annotation.name, [], scope);
    case 'subscript':
      return schemaOfName(annotation.name, annotation.items, scope);
    case 'call':
      return schemaOfCall(annotation, scope);
    default:
      return {};
  }
}

/** A value written out in full, or as a member of one of the file's enums. */
export function constantOf(
  expression: PythonExpression | undefined,
  scope: AnnotationScope,
): Json | undefined {
  if (expression?.kind !== 'name') return valueOf(expression);
  const [owner = '', member] = expression.name.split('.');
  const statement = scope.declarations.statements.get(owner);
  const declared = statement && classOf(statement);
  return declared && member ? membersOfEnum(declared, scope)?.get(member) : undefined;
}

/** `List`, whether it is written `typing.List` or imported under another name. */
function plainName(name: string, { declarations }: AnnotationScope): string {
  return declarations.renamed.get(name) ?? name.slice(name.lastIndexOf('.') + 1);
}

function headOf(expression: PythonExpression | undefined, scope: AnnotationScope): string {
  return expression && 'name' in expression ? plainName(expression.name, scope) : '';
}

function schemaOfName(name: string, items: PythonExpression[], scope: AnnotationScope): JsonSchema {
  const statement = scope.declarations.statements.get(name);
  if (!statement) return standardType(plainName(name, scope), items, scope);
  if (scope.within.includes(name) || scope.budget.expansions-- <= 0) return {};
  const inner = { ...scope, within: [...scope.within, name] };
  const declared = classOf(statement);
  if (declared) return schemaOfClass(declared, inner);
  return schemaOfAnnotation(parseDeclared(statement.tokens).value, inner);
}

function standardType(name: string, items: PythonExpression[], scope: AnnotationScope): JsonSchema {
  const read = (item: PythonExpression | undefined): JsonSchema => schemaOfAnnotation(item, scope);
  const [first, second] = items;
  switch (name) {
    case 'str':
      return { type: 'string' };
    case 'int':
      return { type: 'integer' };
    case 'float':
      return { type: 'number' };
    case 'bool':
      return { type: 'boolean' };
    case 'list':
    case 'List':
    case 'Sequence':
    case 'Iterable':
    case 'Collection':
      return arrayOf(read(first));
    case 'set':
    case 'Set':
    case 'frozenset':
    case 'FrozenSet':
      return { ...arrayOf(read(first)), uniqueItems: true };
    case 'tuple':
    case 'Tuple':
      if (!first || (second?.kind === 'name' && second.name === '...')) return arrayOf(read(first));
      return tupleOf(items.map(read));
    case 'dict':
    case 'Dict':
    case 'Mapping':
      return recordOf(read(second));
    case 'Optional':
      return unionOf([read(first), literal(null)]);
    case 'Union':
      return unionOf(items.map(read));
    case 'Literal':
      return unionOf(items.map((item) => schemaOfValue(constantOf(item, scope))));
    case 'Annotated':
      return described(read(first), items.slice(1).map(descriptionIn).find(Boolean));
    case 'Required':
    case 'NotRequired':
    case 'ReadOnly':
      return read(first);
    default:
      return {};
  }
}

function schemaOfValue(value: Json | undefined): JsonSchema {
  if (value === undefined) return {};
  return { ...literal(value), ...(Number.isInteger(value) && { type: 'integer' }) };
}

/** The metadata `"text"` or `Field(description="text")`. */
function descriptionIn(note: PythonExpression): string | undefined {
  const value = valueOf(note.kind === 'call' ? note.keywords.get('description') : note);
  return typeof value === 'string' ? value : undefined;
}

/** `NewType("Id", str)` and `TypedDict("Order", {"id": str})`. */
function schemaOfCall(
  call: Extract<PythonExpression, { kind: 'call' }>,
  scope: AnnotationScope,
): JsonSchema {
  const [, definition] = call.items;
  const name = plainName(call.name, scope);
  if (name === 'NewType') return schemaOfAnnotation(definition, scope);
  if (name !== 'TypedDict' || definition?.kind !== 'dict') return {};
  const fields = definition.entries.flatMap(([key, annotation]) => {
    const field = valueOf(key);
    return typeof field === 'string' ? [{ name: field, annotation, value: undefined }] : [];
  });
  return objectOf(fields.map((field) => propertyOf(field, call.keywords, scope)));
}

function schemaOfClass(declared: PythonClass, scope: AnnotationScope): JsonSchema {
  const members = membersOfEnum(declared, scope);
  if (members) return unionOf([...members.values()].map(schemaOfValue));
  const { bases, keywords, fields } = declared;
  const inherited = bases.map((base) => schemaOfAnnotation(base, scope));
  const isTypedDict =
    bases.some((base) => headOf(base, scope) === 'TypedDict') ||
    inherited.some(({ properties }) => properties);
  if (!isTypedDict && !(scope.isResult && fields.length > 0)) return {};
  const own = fields.map((field) => propertyOf(field, keywords, scope));
  return objectOf([...inherited.flatMap(propertiesOf), ...own]);
}

function propertyOf(
  field: PythonVariable,
  keywords: PythonClass['keywords'],
  scope: AnnotationScope,
): Parameter {
  const isTotal = valueOf(keywords.get('total')) !== false;
  const marker = headOf(field.annotation, scope);
  return {
    name: field.name,
    schema: schemaOfAnnotation(field.annotation, scope),
    required: isTotal ? marker !== 'NotRequired' : marker === 'Required',
  };
}

/** Each member's value, where the class is an enum. */
function membersOfEnum(
  { bases, fields }: PythonClass,
  scope: AnnotationScope,
): Map<string, Json | undefined> | undefined {
  const base = bases.map((one) => headOf(one, scope)).find((name) => /^(Str|Int)?Enum$/.test(name));
  if (!base) return undefined;
  const members = new Map<string, Json | undefined>();
  let count = 0;
  for (const { name, value } of fields) {
    if (!value || name.startsWith('_')) continue;
    const automatic = base === 'StrEnum' ? name.toLowerCase() : count + 1;
    const member = headOf(value, scope) === 'auto' ? automatic : valueOf(value);
    if (typeof member === 'number') count = Math.max(count, member);
    members.set(name, member);
  }
  return members;
}
