import { isDeepStrictEqual } from 'node:util';
import type { Json, JsonSchema } from '../../json/json.ts';
import { validationError } from '../../json/validate.ts';
import type { Call, Prompt, Recording } from './recording.ts';

export const VERSION = 1;

/** A recording file, as it is parsed. */
export interface Stored {
  version: number;
  tests: Record<string, StoredRecording>;
}

/** A prompt that `continues` a call, counted from 1, has that call's messages before its own. */
type StoredRecording = Omit<Recording, 'calls'> & { calls: (Call & { continues?: number })[] };

const text = { type: 'string' };
const number = { type: 'number' };
const mapping = { type: 'object' };
const listOf = (items: JsonSchema): JsonSchema => ({ type: 'array', items });
const mappingOf = (values: JsonSchema): JsonSchema => ({
  ...mapping,
  additionalProperties: values,
});
const having = (required: JsonSchema, optional: JsonSchema = {}): JsonSchema => ({
  ...mapping,
  required: Object.keys(required),
  properties: { ...required, ...optional },
});
const oneOf = (...choices: string[][]): JsonSchema => ({
  oneOf: choices.map((required) => ({ required })),
});

const CALL = {
  ...having(
    {},
    {
      continues: { type: 'integer', minimum: 1 },
      prompt: having({ system: text, messages: listOf(mapping) }),
      reply: having(
        { text, model: text },
        {
          calls: listOf(having({ name: text, arguments: text })),
          outcome: { enum: ['done', 'too-long', 'refused'] },
        },
      ),
      passages: listOf(having({ text, source: text, score: number })),
      ...{ tool: text, search: text, fails: text, printed: text, state: mapping },
    },
  ),
  allOf: [
    oneOf(['prompt'], ['tool', 'args'], ['search', 'query']),
    oneOf(['reply'], ['returns'], ['passages'], ['fails']),
  ],
};
const SIGNATURE = having({
  description: text,
  parameters: listOf(having({ name: text, schema: mapping })),
});
const FILE = having({
  version: { const: VERSION },
  tests: mappingOf(
    having(
      { now: { ...text, format: 'date-time' }, model: text, calls: listOf(CALL) },
      { signatures: mappingOf(SIGNATURE) },
    ),
  ),
});

/** The first thing that keeps this from being a recording file. */
export function flawIn(value: Json): string | undefined {
  return validationError(value, FILE)?.split('; ')[0];
}

export function isStored(value: Json): value is Json & Stored {
  return flawIn(value) === undefined;
}

/** Each prompt holds the whole conversation, which is stored only once. */
export function folded(recording: Recording): StoredRecording {
  const histories = recording.calls.map(messagesOf);
  const calls = recording.calls.map((call, at) => {
    if (!('prompt' in call)) return call;
    const { messages } = call.prompt;
    const shared = histories
      .slice(0, at)
      .map((told) => (isDeepStrictEqual(told, messages.slice(0, told.length)) ? told.length : 0));
    const most = Math.max(0, ...shared);
    if (most === 0) return call;
    const prompt = { ...call.prompt, messages: messages.slice(most) };
    return { continues: shared.lastIndexOf(most) + 1, ...call, prompt };
  });
  return { ...recording, calls };
}

export function unfolded(stored: StoredRecording): Recording {
  const calls: Call[] = [];
  for (const { continues = 0, ...call } of stored.calls) {
    const messages = [...messagesOf(calls[continues - 1]), ...messagesOf(call)];
    calls.push('prompt' in call ? { ...call, prompt: { ...call.prompt, messages } } : call);
  }
  return { ...stored, calls };
}

function messagesOf(call: Call | undefined): Prompt['messages'] {
  return call && 'prompt' in call ? call.prompt.messages : [];
}
