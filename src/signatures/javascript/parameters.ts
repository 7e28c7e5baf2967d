import type * as t from '@babel/types';
import type { JsonSchema } from '../../json/json.ts';
import { propertiesOf, type Parameter } from '../../program/tool.ts';
import { arrayOf, described, isOpen, typeOf, withDefault } from '../schema.ts';
import type { Tag } from './doc-comment.ts';
import { allowsUndefined, parameterOfTag, schemaOfType, type TypeScope } from './types.ts';
import { keyOf, nameOf, valueOf } from './values.ts';

export interface FunctionSignature {
  parameters: Parameter[];
  takesMore: boolean;
  takes: 'list' | 'object';
}

export function signatureOf(
  nodes: t.Node[],
  tags: Tag[],
  newScope: () => TypeScope,
): FunctionSignature {
  const listed = nodes.filter((node) => node.type !== 'RestElement' && nameOf(node) !== 'this');
  const topTags = tags.filter(({ name }) => !name.includes('.'));
  const parameters = listed.map((node, at) => {
    const target = targetOf(node);
    const name = nameOf(target);
    // A destructured parameter has no name, so its tag is the one in its place.
    const tag = name ? tags.find((one) => one.name === name) : tagOfPattern(target, topTags[at]);
    const scope = newScope();
    const documented = tag && parameterOfTag(tag, tags, scope);
    const type = 'typeAnnotation' in target ? target.typeAnnotation : undefined;
    const isOptional = ('optional' in target && target.optional) || allowsUndefined(type);
    const schema = type ? schemaOfType(type, scope) : (documented?.schema ?? {});
    const parameter = {
      name: name ?? tag?.name ?? `argument${at + 1}`,
      schema: described(schema, tag?.description),
      required: !isOptional && documented?.required !== false,
    };
    return defaulted(parameter, node, Boolean(type ?? tag?.type));
  });

  const pattern = listed[0] && targetOf(listed[0]);
  const [first, ...others] = parameters;
  if (pattern?.type !== 'ObjectPattern' || !first || others.some(({ required }) => required)) {
    return { parameters, takesMore: false, takes: 'list' };
  }
  return signatureOfObject(pattern, first, tags, newScope);
}

function targetOf(node: t.Node): t.Node {
  return node.type === 'AssignmentPattern' ? node.left : node;
}

/** A tag that names one of the pattern's keys is about that key, and not the whole. */
function tagOfPattern(pattern: t.Node, tag: Tag | undefined): Tag | undefined {
  const keys = pattern.type === 'ObjectPattern' ? entriesOf(pattern) : undefined;
  return tag && keys?.has(tag.name) ? undefined : tag;
}

function entriesOf({ properties }: t.ObjectPattern): Map<string, t.Node> {
  const entries = new Map<string, t.Node>();
  for (const property of properties) {
    if (property.type !== 'ObjectProperty') continue;
    const key = keyOf(property);
    if (key !== undefined) entries.set(key, property.value);
  }
  return entries;
}

function signatureOfObject(
  pattern: t.ObjectPattern,
  whole: Parameter,
  tags: Tag[],
  newScope: () => TypeScope,
): FunctionSignature {
  const typed = new Map(propertiesOf(whole.schema).map((property) => [property.name, property]));
  const entries = entriesOf(pattern);
  // Where the object's type can't be read, nothing says which of its keys must be given.
  const needsAll = whole.required && !pattern.typeAnnotation;
  const parameters = [...new Set([...typed.keys(), ...entries.keys()])].map((name) => {
    const tag = tags.find((one) => one.name.replace(/^[^.]*\./, '') === name);
    const documented = tag?.type ? parameterOfTag(tag, tags, newScope()) : undefined;
    const known = typed.get(name) ?? documented;
    const { schema, required } = known ?? { schema: {}, required: needsAll };
    const parameter = { name, schema: described(schema, tag?.description), required };
    return defaulted(parameter, entries.get(name), Boolean(known ?? pattern.typeAnnotation));
  });
  const hasRest = pattern.properties.some(({ type }) => type === 'RestElement');
  const isListed = whole.schema.properties !== undefined;
  return { parameters, takesMore: isListed ? isOpen(whole.schema) : hasRest, takes: 'object' };
}

function defaulted(parameter: Parameter, node: t.Node | undefined, isTyped: boolean): Parameter {
  if (node?.type !== 'AssignmentPattern') return parameter;
  const value = valueOf(node.right);
  let inferred: JsonSchema = {};
  if (!isTyped && value !== undefined && value !== null) {
    inferred = Array.isArray(value) ? arrayOf() : { type: typeOf(value) };
  }
  const schema = withDefault({ ...inferred, ...parameter.schema }, value);
  return { name: parameter.name, schema, required: false };
}
