import type { ErrorObject } from 'ajv';
import { stringify } from 'yaml';
import { listed, quote, type Problem } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { isJsonObject, own, type Json, type JsonSchema } from '../../json/json.ts';
import { isEmpty, nameOf, type Node, type Scalar } from '../yaml/node.ts';
import { inQuotes } from '../yaml/quoting.ts';

/** A node, with the key that holds it, and what a message calls it. */
export interface SchemaLocation {
  node: Node;
  key?: Scalar;
  name: string;
}

/** Their options stand beside them, where many would nest them. */
const TIMED_STEPS = {
  escalate: '- escalate: support\n  within: 5m',
  wait: '- wait: paid\n  within: 1h',
  schedule: '- schedule: reminder\n  after: 1h',
};

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  integer: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
};

const BOUND_NAMES: Record<string, string> = {
  minimum: 'at least',
  exclusiveMinimum: 'more than',
  maximum: 'at most',
};

/** One of ajv's errors in the author's terms, with the schema's own example as the remedy. */
export function explain(
  error: ErrorObject,
  place: SchemaLocation,
  resolve: (schema: Json | undefined) => JsonSchema,
): Problem {
  const { node, key, name } = place;
  const schema: JsonSchema = error.parentSchema ?? {};
  const isOwnPlace = node.kind === 'scalar' && !isEmpty(node);
  const span = isOwnPlace ? node.span : (key ?? node).span;
  const remedy = `write it like this:\n${exampleOf(schema, key?.text)}`;
  const bound = own(BOUND_NAMES, error.keyword);

  if (error.keyword === 'required') {
    const missing = String(error.params.missingProperty);
    const properties = isJsonObject(schema.properties) ? schema.properties : {};
    return {
      code: 'missing-key',
      message: `${name} has no "${missing}"`,
      span,
      remedy: `add it, like this:\n${exampleOf(resolve(own(properties, missing)), missing)}`,
    };
  }
  if (error.keyword === 'type') return wrongType(place, typesOf(schema), { span, remedy });
  if (error.keyword === 'enum' && node.kind === 'scalar')
    return wrongChoice(node, name, choicesOf(schema));
  if (error.keyword === 'maxProperties') {
    return {
      code: 'wrong-value',
      message: `${name} must be one name, and this has several`,
      span,
      remedy: 'start each name with "- ", and indent its options further than the name',
    };
  }
  const need = bound ? `must be ${bound} ${String(error.params.limit)}` : 'is empty';
  return { code: 'wrong-value', message: `${name} ${need}`, span, remedy };
}

export function unknownKey(key: Scalar, owner: string, known: string[]): Problem {
  const choices = known.length > 0 ? `, or write ${listed(known, 'or')}` : '';
  return {
    code: 'unknown-key',
    message: `${quote(key.text)} is not a key of ${owner}`,
    span: key.span,
    ...didYouMean(nameOf(key), known, `remove it${choices}`),
  };
}

export function keysOf({ properties }: JsonSchema): string[] {
  return isJsonObject(properties) ? Object.keys(properties) : [];
}

export function typesOf({ type }: JsonSchema): string[] {
  return [type].flat().filter((each) => typeof each === 'string');
}

export function choicesOf(schema: JsonSchema): string[] {
  return [schema.enum].flat().filter((each) => typeof each === 'string');
}

function wrongType(
  { node, name }: SchemaLocation,
  types: string[],
  advice: Pick<Problem, 'span' | 'remedy'>,
): Problem {
  const code = 'wrong-type';
  const wanted = types.flatMap((type) => own(TYPE_NAMES, type) ?? []);
  if (wanted.length === 0) {
    return {
      code,
      message: `${name} takes no value`,
      span: node.span,
      remedy: 'write the word alone',
    };
  }
  if (isEmpty(node)) return { code, message: `${name} is empty`, ...advice };
  const found = node.kind === 'scalar' ? quote(node.text) : `a ${node.kind}`;
  const message = `${name} must be ${listed(wanted, 'or')}, not ${found}`;
  if (name === '"escalate"' && wanted.includes('a mapping'))
    return {
      code,
      message,
      span: node.span,
      remedy: 'write it like this:\nescalate: { queue: support, within: 5m }',
    };
  const example = own(TIMED_STEPS, name.replaceAll('"', ''));
  if (example !== undefined && node.kind === 'mapping' && types.includes('string'))
    return { code, message, span: node.span, remedy: `write it like this:\n${example}` };
  if (node.kind === 'scalar' || node.line === undefined || !types.includes('string')) {
    return { code, message, ...advice };
  }
  const sign = /^[[{-]/.exec(node.line)?.[0] ?? ': ';
  return {
    code,
    message,
    span: node.span,
    remedy: `YAML reads "${sign}" as a ${node.kind}; if this is text, put it in quotes:\n${inQuotes(node.line)}`,
  };
}

function wrongChoice(node: Scalar, name: string, choices: string[]): Problem {
  const isStep = choices.includes('user');
  const spaced = node.text.replace(/^([a-z ]+)[:：]\s*/, '$1: ');
  const example = own(TIMED_STEPS, node.text);
  const forStep =
    example !== undefined
      ? `write it like this:\n${example}`
      : spaced === node.text
        ? 'say text with "bot:", go to a label with "next:", or wait with "user"'
        : `put an ordinary colon and a space after the key:\n- ${spaced}`;
  return {
    code: isStep ? 'unknown-step' : 'wrong-value',
    message: isStep ? `${quote(node.text)} is not a step` : `${name} can't be ${quote(node.text)}`,
    span: node.span,
    ...didYouMean(nameOf(node), choices, isStep ? forStep : `write ${listed(choices, 'or')}`),
  };
}

function exampleOf({ examples }: JsonSchema, key: string | undefined): string {
  const example = Array.isArray(examples) ? examples[0] : '...';
  return stringify(key === undefined ? [example] : { [key]: example }).trimEnd();
}
