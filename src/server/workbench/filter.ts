// The one place that all JSON for the workbench goes through: replies, events and frames.
import type { Redact } from '../../diagnostics/redact.ts';
import { isJsonObject, parseJson, type Json, type JsonObject } from '../../json/json.ts';
import type { BotSecrets } from './secrets.ts';

/**
 * Troupe's own words, ids and the names of the bot's parts. The page goes by them, so they must
 * stay whole even if a variable happens to be set to `message` or to an agent's name.
 */
const PROTOCOL_KEYS = new Set(
  `type status kind role severity code outcome fault by intent id cursor question next
  bot agent from to name file tag`.split(/\s+/),
);
/** Under these, keys and numbers too come from an author, a tool, a model or a user. */
const DATA_KEYS = new Set(['args', 'value', 'values', 'session', 'result', 'parameters', 'schema']);

/** For one request. It remembers the drafts, since a secret may be split between two. */
export function createFilter({ redact, redactDraft }: BotSecrets): Redact {
  let draft = { message: '', text: '', sent: 0 };

  function nextOfDraft({ turn, attempt, index }: JsonObject, piece: string): string {
    const message = JSON.stringify([turn, attempt, index]);
    if (message !== draft.message) draft = { message, text: '', sent: 0 };
    draft.text += piece;
    // What is held back at the end comes with the whole message, which replaces the drafts.
    const next = redactDraft(draft.text).slice(draft.sent);
    draft.sent += next.length;
    return next;
  }

  return (json) => {
    const body = parseJson(json);
    if (body === undefined) return redact(json);
    if (isJsonObject(body) && body.type === 'draft' && typeof body.text === 'string') {
      return JSON.stringify({ ...body, text: nextOfDraft(body, body.text) });
    }
    // Only the answer that creates a conversation has a `token` of Troupe's.
    if (isJsonObject(body) && Object.keys(body).join() === 'id,token') return json;
    return JSON.stringify(masked(body, redact, false));
  };
}

function masked(value: Json, redact: Redact, isData: boolean): Json {
  if (typeof value === 'string') return redact(value);
  if (Array.isArray(value)) return value.map((item) => masked(item, redact, isData));
  if (isJsonObject(value)) {
    const entries = Object.entries(value).map(([key, inner]): [string, Json] => {
      if (isData) return [redact(key), masked(inner, redact, true)];
      const isOwn = key === 'attributes' || (PROTOCOL_KEYS.has(key) && typeof inner === 'string');
      return [key, isOwn ? inner : masked(inner, redact, DATA_KEYS.has(key))];
    });
    return Object.fromEntries(entries);
  }
  if (!isData || typeof value !== 'number') return value;
  const digits = redact(String(value));
  return digits === String(value) ? value : digits;
}
