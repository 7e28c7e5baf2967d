// Reads a signature that is written as text: `name, age?: number -> message, code`.
import type { JsonSchema } from '../json/json.ts';
import type { Parameter } from '../program/tool.ts';
import { arrayOf, literal, recordOf, unionOf } from './schema.ts';

export interface Arrow {
  inputs: Parameter[];
  outputs: string[];
}

/** A `tool({...})` that can't work. Its reader knows where it stands. */
export class DefinitionFault extends Error {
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

export function parseArrow(text: string): Arrow {
  const [left = '', right = '', ...more] = text.split('->');
  if (more.length > 0) throw new DefinitionFault('its signature has more than one "->"', FORM);
  const outputs = fieldsOf(right).map(({ name, schema, required }) => {
    if (STATUS_FIELDS.includes(name)) {
      throw new DefinitionFault(`"${name}" says how a call went`, 'give the output another name');
    }
    if (required && Object.keys(schema).length === 0) return name;
    throw new DefinitionFault(`its output "${name}" has a type or a "?"`, 'give only its name');
  });
  return { inputs: fieldsOf(left), outputs };
}

function fieldsOf(text: string): Parameter[] {
  const names = new Set<string>();
  return (text.trim() === '' ? [] : text.split(',')).map((part) => {
    const [, name, optional, type] = FIELD.exec(part.trim()) ?? [];
    if (!name) throw new DefinitionFault(`"${part.trim()}" in its signature is not a name`, FORM);
    if (names.has(name)) throw new DefinitionFault(`it names "${name}" twice`, 'rename one');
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
  throw new DefinitionFault(
    `"${type}" in its signature is not a type`,
    `write ${SCALARS.join(', ')}, object, a list such as string[], or choices such as "a" | "b"`,
  );
}
