import type { JsonSchema } from '../json/json.ts';
import { propertiesOf, type Parameter, type Tool } from '../program/tool.ts';
import { confirmation } from './comments.ts';
import { marksWhere, type Mark } from './marks.ts';
import { arrayOf, isOpen, literal, recordOf, unionOf } from './schema.ts';

/** The fields of a `tool({...})`, whether a host passed them in or a file spells them out. */
export interface ToolFields extends Partial<Record<Mark, boolean>> {
  description?: string;
  instructions?: string;
  signature?: string;
  /** The schema of an object that holds the arguments. */
  parameters?: JsonSchema;
  model?: string;
  confirm?: string;
}

/** Throws a `DefinitionFault`. With neither a signature nor parameters, it takes any arguments. */
export function definedTool(name: string, definition: ToolFields): Omit<Tool, 'origin'> {
  const { description = '', instructions, signature, parameters, model, confirm } = definition;
  const arrow = signature === undefined ? undefined : parseArrow(signature);
  if (parameters && arrow?.inputs.length) {
    throw new ToolDefinitionError(
      'both its signature and its schema give its inputs',
      "leave only the outputs in the signature, as in '-> message'",
    );
  }
  return {
    name,
    description,
    parameters: parameters ? propertiesOf(parameters) : (arrow?.inputs ?? []),
    takesMore: parameters ? isOpen(parameters) : !arrow,
    ...confirmation(name, confirm),
    ...marksWhere((mark) => definition[mark]),
    ...(instructions !== undefined && { instructions }),
    ...(model !== undefined && { model: { name: model } }),
    ...(arrow && arrow.outputs.length > 0 && { outputs: arrow.outputs }),
  };
}

export interface ArrowSignature {
  inputs: Parameter[];
  outputs: string[];
}

/** An invalid `tool({...})`. The code that catches it adds the position. */
export class ToolDefinitionError extends Error {
  readonly remedy: string;

  constructor(cause: string, remedy: string) {
    super(cause);
    this.remedy = remedy;
  }
}

const FORM = "write it like 'name, age?: number -> message, code'";
const FIELD = /^([\p{L}_][\p{L}\p{N}_]*)\s*(\?)?\s*(?::(.*))?$/su;
const SCALARS = ['string', 'number', 'integer', 'boolean'];
/** Every result has these, to say how the call went. */
const STATUS_FIELDS = ['success', 'error', 'declined'];

/** Reads a signature that is written as text: `name, age?: number -> message, code`. */
function parseArrow(text: string): ArrowSignature {
  const [left = '', right = '', ...more] = text.split('->');
  if (more.length > 0) throw new ToolDefinitionError('its signature has more than one "->"', FORM);
  const outputs = fieldsOf(right).map(({ name, schema, required }) => {
    if (STATUS_FIELDS.includes(name)) {
      throw new ToolDefinitionError(
        `"${name}" says how a call went`,
        'give the output another name',
      );
    }
    if (required && Object.keys(schema).length === 0) return name;
    throw new ToolDefinitionError(`its output "${name}" has a type or a "?"`, 'give only its name');
  });
  return { inputs: fieldsOf(left), outputs };
}

function fieldsOf(text: string): Parameter[] {
  const names = new Set<string>();
  return (text.trim() === '' ? [] : text.split(',')).map((part) => {
    const [, name, optional, type] = FIELD.exec(part.trim()) ?? [];
    if (!name)
      throw new ToolDefinitionError(`"${part.trim()}" in its signature is not a name`, FORM);
    if (names.has(name)) throw new ToolDefinitionError(`it names "${name}" twice`, 'rename one');
    names.add(name);
    const schema = type === undefined ? {} : unionOf(type.split('|').map(schemaOf));
    return { name, schema, required: !optional };
  });
}

function schemaOf(written: string): JsonSchema {
  const type = written.trim();
  const choice = /^(["'])(.*)\1$/.exec(type)?.[2];
  if (choice !== undefined) return literal(choice);
  if (type.endsWith('[]')) return arrayOf(schemaOf(type.slice(0, -2)));
  if (type === 'object') return recordOf();
  if (SCALARS.includes(type)) return { type };
  throw new ToolDefinitionError(
    `"${type}" in its signature is not a type`,
    `write ${SCALARS.join(', ')}, object, a list such as string[], or choices such as "a" | "b"`,
  );
}
