import { isJsonObject, parseJson, type Json, type JsonObject } from '../json/json.ts';

/*
 * The runtime's call that reads a message. Which messages need it, its wording and its schema all
 * change between releases, and users' scripts and recordings must outlive that.
 */

export const MEANING = 'meaning';

const INTENTS: Json[] = ['continue', 'correct', 'cancel', 'route', 'ambiguous', 'none'];

export function isMeaning(text: string): boolean {
  const json = parseJson(text);
  return isJsonObject(json) && INTENTS.includes(json.intent ?? null);
}

/** A written or recorded answer in the form that the schema asks for today. */
export function fitMeaning(text: string, schema: JsonObject): string {
  const given = parseJson(text.slice(text.indexOf('{'), text.lastIndexOf('}') + 1));
  if (!isJsonObject(given)) return text;
  const args =
    isJsonObject(given.args) &&
    Object.entries(given.args).map(([name, value]) => ({ name, value }));
  return JSON.stringify(withBlanks({ ...given, ...(args && { args }) }, schema));
}

/** Adds the fields that are left out, and drops the empty ones that the schema lacks. */
function withBlanks(value: Json, schema: Json | undefined): Json {
  if (!isJsonObject(schema)) return value;
  const { items, properties } = schema;
  if (Array.isArray(value)) return value.map((item) => withBlanks(item, items));
  if (!isJsonObject(value) || !isJsonObject(properties)) return value;
  const fields = Object.entries(properties).flatMap(([key, property]): [string, Json][] => {
    const field = key in value ? value[key] : blankOf(property);
    return field === undefined ? [] : [[key, withBlanks(field, property)]];
  });
  const others = Object.entries(value).filter(
    ([key, field]) => !(key in properties) && (Array.isArray(field) ? field.length > 0 : field),
  );
  return Object.fromEntries([...fields, ...others]);
}

const BLANKS = new Map<Json | undefined, Json>([
  ['array', []],
  ['string', ''],
  ['boolean', false],
  ['null', null],
]);

function blankOf(schema: Json): Json | undefined {
  if (!isJsonObject(schema)) return undefined;
  const choices = Array.isArray(schema.anyOf) ? schema.anyOf.filter(isJsonObject) : [schema];
  const types = choices.flatMap(({ type }) => type);
  return BLANKS.get(types.includes('null') ? 'null' : schema.type);
}

/** What a reading prompt holds of the conversation and of the author's text. */
export interface Reading {
  conversation: JsonObject[];
  message: Json;
  /** The lines that give the task, agents, fallback, claims and passages. */
  authored: string[];
  /** How many invalid answers came before. */
  retries: number;
}

const AUTHORED_IN_SYSTEM = [
  /(?<=^The current task is )[^]*?(?=\n(?:Agents|intent):)/gm,
  /(?<=^Agents:\n)[^]*?(?=\nintent:)/gm,
  /(?<= policy: )"(?:[^"\\]|\\.)*"/g,
];
const CLAIM_OR_PASSAGE = /^(?:- \S+: "|\[\d+\] \{).*/gm;
const QUOTED = /"(?:[^"\\]|\\.)*"/;

/** Finds the parts by the layout of `engine/understanding/prompt.ts`, which every release shares. */
export function readingIn(system: string, messages: JsonObject[]): Reading | undefined {
  const texts = messages.map(({ user }) => (typeof user === 'string' ? user : ''));
  const at = texts.findLastIndex((text) => text.startsWith('[Runtime]'));
  const request = texts[at];
  if (request === undefined) return undefined;
  return {
    conversation: messages.slice(0, at),
    message: parseJson(QUOTED.exec(request)?.[0] ?? '') ?? null,
    authored: [
      ...AUTHORED_IN_SYSTEM.flatMap((pattern) => system.match(pattern) ?? []),
      ...(request.match(CLAIM_OR_PASSAGE) ?? []),
    ],
    retries: texts.slice(at + 1).filter(Boolean).length,
  };
}
