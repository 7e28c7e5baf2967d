import type { TurnEvent } from '../../engine/events.ts';
import type { ModelMessage, ToolRequest } from '../../engine/ports.ts';
import type { Input } from '../../engine/scheduler/run-turn.ts';
import { parseJson, type Json, type JsonObject } from '../../json/json.ts';

/** The attributes that the conventions make opt-in, in their shapes. Images are left out. */
export type Content = Record<string, Json>;

type Call = NonNullable<Extract<TurnEvent, { type: 'usage' }>['call']>;

const FINISH_REASONS = { done: 'stop', 'too-long': 'length', refused: 'content_filter' };

export function contentOfTurn(input: Input, said: string[], status: string): Content {
  const heard = input.kind === 'message' ? [{ role: 'user', parts: partsOf(input.text) }] : [];
  const parts = said.flatMap((text) => partsOf(text));
  const reason = status === 'waiting' || status === 'ended' ? 'stop' : 'error';
  return {
    'gen_ai.input.messages': heard,
    'gen_ai.output.messages': [{ role: 'assistant', parts, finish_reason: reason }],
  };
}

export function contentOfCall({ request, reply }: Call): Content {
  const parts = partsOf(reply.text, reply.calls);
  const reason = reply.calls.length > 0 ? 'tool_call' : FINISH_REASONS[reply.outcome];
  return {
    'gen_ai.system_instructions': partsOf(request.system),
    'gen_ai.input.messages': request.messages.map(messageOf),
    'gen_ai.output.messages': [{ role: 'assistant', parts, finish_reason: reason }],
  };
}

function messageOf(message: ModelMessage): JsonObject {
  const { role, text } = message;
  if (role === 'tool') {
    return { role, parts: [{ type: 'tool_call_response', id: message.callId, response: text }] };
  }
  return { role, parts: partsOf(text, role === 'assistant' ? message.calls : []) };
}

function partsOf(text: string, calls: ToolRequest[] = []): JsonObject[] {
  const parts: JsonObject[] = text === '' ? [] : [{ type: 'text', content: text }];
  for (const { id, name, arguments: args } of calls) {
    parts.push({ type: 'tool_call', id, name, arguments: parseJson(args) ?? args });
  }
  return parts;
}
