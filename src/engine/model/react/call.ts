import { parseDocument } from 'yaml';
import { isJsonObject, parseJson, type Json, type JsonSchema } from '../../../json/json.ts';
import type { ToolOffer, ToolRequest } from '../../ports.ts';

/** `search`, or with its input as in `search[tea]` and `search({"query": "tea"})`. */
const NAMED = /^[\s`'"*[]*([^\s`'"*()[\]{},:]+)[`'"*\]]*\s*(?:\(([^]*)\)|\[([^]*)\]|(\{[^]*\}))?/;

/** The call that a model meant. What can't be read is passed on, for the round to complain of. */
export function callOf(written: string, input: string, tools: ToolOffer[]): ToolRequest {
  const [, word = written, ...inline] = NAMED.exec(written) ?? [];
  const tool =
    tools.find(({ name }) => name === word) ??
    tools.find(({ name }) => [written, word].map(folded).includes(folded(name)));
  const text = unfenced(input || (inline.find(Boolean) ?? ''));
  return {
    id: 'step',
    name: tool?.name ?? word,
    arguments: argumentsIn(text, tool?.parameters ?? {}),
  };
}

export function unfenced(text: string): string {
  const fenced = /^```(?:\w*\n)?([^]*?)```/.exec(text) ?? /^`([^`]*)`$/.exec(text);
  return (fenced?.[1] ?? text.replace(/\n```$/, '')).trim();
}

function folded(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
}

function argumentsIn(text: string, { properties, required }: JsonSchema): string {
  if (/^(none|null|n\/a)?$/i.test(text)) return '{}';
  if (text.startsWith('{')) {
    const object = leniently(text.slice(0, text.lastIndexOf('}') + 1));
    return isJsonObject(object) ? JSON.stringify(object) : text;
  }
  const names = isJsonObject(properties) ? Object.keys(properties) : [];
  if (names.length === 0) return '{}';

  const pairs = text.replace(/(^|[,\n]\s*)(\w+) ?= ?/g, (whole, gap: string, name: string) =>
    names.includes(name) ? `${gap}${name}: ` : whole,
  );
  const named = [`{${pairs}}`, pairs]
    .map(leniently)
    .filter(isJsonObject)
    .find((each) =>
      Object.entries(each).every(([key, value]) => names.includes(key) && value !== null),
    );
  if (named) return JSON.stringify(named);

  const [only, ...others] = Array.isArray(required) && required.length > 0 ? required : names;
  if (typeof only !== 'string' || others.length > 0) return text;
  const value = /^["[]/.test(text) ? parseJson(text) : /^'([^']*)'$/.exec(text)?.[1];
  return JSON.stringify({ [only]: value ?? text });
}

/** YAML reads JSON with single quotes, bare keys or a comma too many. */
function leniently(text: string): Json | undefined {
  const strict = parseJson(text);
  if (strict !== undefined) return strict;
  try {
    const document = parseDocument(text, { logLevel: 'error' });
    if (document.errors.length > 0) return undefined;
    return parseJson(JSON.stringify(document.toJS()));
  } catch {
    return undefined;
  }
}
