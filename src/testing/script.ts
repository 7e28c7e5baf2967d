import type { Model, ModelReply, ModelRequest } from '../engine/ports.ts';
import { isJsonObject, parseJson, type Json, type JsonObject } from '../json/json.ts';
import type { TestEnvironment } from './conversation.ts';
import { TestFault } from './fault.ts';
import type { ScriptedReply, Test } from './format/test.ts';
import { VERDICT } from './judge.ts';

export function isScripted({ turns }: Test): boolean {
  return turns.some(({ model }) => model.length > 0);
}

/** A model that gives each turn's written replies, no more and no fewer. One for each run of a test. */
export function scripted(): TestEnvironment {
  let left: ScriptedReply[] = [];
  let count = 0;
  const model: Model = {
    understands: true,
    complete(request, { onText }) {
      const reply = request.answer?.name === VERDICT ? undefined : left.shift();
      if (!reply) return Promise.reject(unscripted(request));
      const answer = replyTo(request, reply, (count += 1));
      if (answer.text !== '') onText?.(answer.text);
      return Promise.resolve(answer);
    },
  };
  return {
    portsFor: ({ ports }) => ({ ...ports, model: () => model }),
    beforeTurn(turn) {
      left = [...turn.model];
    },
    afterTurn() {
      const [unused] = left;
      if (unused)
        throw new TestFault('The bot never asked the model for this reply.', { span: unused.span });
    },
  };
}

function replyTo(
  { answer }: ModelRequest,
  { text, calls }: ScriptedReply,
  count: number,
): ModelReply {
  const json = answer && calls.length === 0 ? parseJson(text) : undefined;
  return {
    text: answer && isJsonObject(json) ? JSON.stringify(completed(json, answer)) : text,
    calls: calls.map(({ tool, args }, at) => ({
      id: `call_${count}_${at + 1}`,
      name: tool,
      arguments: JSON.stringify(args),
    })),
    outcome: 'done',
    model: 'script',
    usage: { input: 0, output: 0, cached: 0 },
  };
}

const EMPTY_VALUES = new Map<Json | undefined, Json>([
  ['array', []],
  ['string', ''],
  ['boolean', false],
]);

/** Fills in the fields that a scripted `meaning` may leave out, and turns its args into a list. */
function completed(
  given: JsonObject,
  { name, schema }: NonNullable<ModelRequest['answer']>,
): JsonObject {
  if (name !== 'meaning' || !isJsonObject(schema.properties)) return given;
  const blanks = Object.entries(schema.properties).flatMap(([key, property]): [string, Json][] => {
    const blank = isJsonObject(property) ? EMPTY_VALUES.get(property.type) : undefined;
    return blank === undefined ? [] : [[key, blank]];
  });
  const args =
    isJsonObject(given.args) &&
    Object.entries(given.args).map(([name, value]) => ({ name, value }));
  return { ...Object.fromEntries(blanks), ...given, ...(args && { args }) };
}

function unscripted({ answer, messages }: ModelRequest): TestFault {
  if (answer?.name === VERDICT) {
    return new TestFault(
      'A scripted test has no model to "judge" it. Expect its words, or drop the script and record it.',
    );
  }
  const last = messages.at(-1)?.text ?? '';
  const keys = isJsonObject(answer?.schema.properties) ? Object.keys(answer.schema.properties) : [];
  const wanted = answer ? `an "answer" with ${keys.join(', ')}` : 'text or "calls"';
  return new TestFault(
    `The bot asks the model once more than the turn's "model" has replies. Add ${wanted}. The request ends:\n${last.slice(-400)}`,
  );
}
