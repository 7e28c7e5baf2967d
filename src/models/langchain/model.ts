import { messageOfError } from '../../diagnostics/thrown.ts';
import { ModelError } from '../../engine/errors.ts';
import type { Model, ModelCall } from '../../engine/ports.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import { abortable } from '../abortable.ts';
import { answerIn } from '../answer.ts';
import { fromWire, toWire } from '../wire.ts';
import { messagesFor, replyIn, textIn, toolsFor } from './messages.ts';

/** Gives a Runnable its input, wherever it lives, and returns its output. */
export type Invoke = (
  input: { messages: JsonObject[]; tools: JsonObject[] },
  call: ModelCall & { onContent?: (content: Json) => void },
) => Promise<Json>;

export function langChainModel(label: string, invoke: Invoke): Model {
  return {
    understands: true,
    async complete(request, call) {
      const wire = toWire(request, label);
      const input = { messages: messagesFor(wire.request), tools: toolsFor(wire.request) };
      const onContent = (content: Json): void => {
        const text = textIn(content);
        if (text && !call.signal.aborted) call.onText?.(text);
      };
      const output = await abortable(call.signal, (signal) =>
        invoke(input, { ...call, signal, ...(call.onText && { onContent }) }).catch(
          (error: unknown) => {
            const cause = messageOfError(error);
            throw new ModelError(`${label} failed: ${cause.replace(/\s+/g, ' ').trim()}`);
          },
        ),
      );
      const { calls, opaque, ...reply } = replyIn(output);
      const acts = reply.outcome === 'done' && calls.length > 0;
      return {
        ...reply,
        text: answerIn(reply.text, request),
        calls: acts ? fromWire(calls, wire.names) : [],
        model: label,
        ...(acts && opaque !== undefined && { opaque: { provider: label, data: opaque } }),
      };
    },
  };
}
