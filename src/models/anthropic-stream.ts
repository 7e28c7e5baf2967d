import type Anthropic from '@anthropic-ai/sdk';
import type { ModelCall, ModelReply, ToolRequest } from '../engine/ports.ts';
import type { RawReply } from './adapter.ts';
import { BrokenStream } from './failure.ts';

type Thought = Record<'thinking' | 'signature', string> | Record<'data', string>;

type Counts = Partial<
  Record<
    'input_tokens' | 'output_tokens' | 'cache_creation_input_tokens' | 'cache_read_input_tokens',
    number | null
  >
>;

export async function readEvents(
  events: AsyncIterable<Anthropic.RawMessageStreamEvent>,
  onText: ModelCall['onText'],
): Promise<RawReply> {
  const calls = new Map<number, ToolRequest>();
  const thoughts = new Map<number, Thought>();
  const counts: Counts[] = [];
  let text = '';
  let stop: Anthropic.StopReason | null = null;

  for await (const event of events) {
    if (event.type === 'message_start') counts.push(event.message.usage);
    if (event.type === 'message_delta') {
      counts.push(event.usage);
      stop = event.delta.stop_reason;
    }
    if (event.type === 'content_block_start') {
      const { index, content_block: block } = event;
      if (block.type === 'thinking') thoughts.set(index, { thinking: '', signature: '' });
      if (block.type === 'redacted_thinking') thoughts.set(index, { data: block.data });
      if (block.type === 'tool_use')
        calls.set(index, { id: block.id, name: block.name, arguments: '' });
    }
    if (event.type === 'content_block_delta') {
      const { index, delta } = event;
      const call = calls.get(index);
      const thought = thoughts.get(index);
      if (delta.type === 'text_delta') {
        text += delta.text;
        onText?.(delta.text);
      }
      if (call && delta.type === 'input_json_delta') call.arguments += delta.partial_json;
      if (thought && 'thinking' in thought) {
        if (delta.type === 'thinking_delta') thought.thinking += delta.thinking;
        if (delta.type === 'signature_delta') thought.signature += delta.signature;
      }
    }
  }
  if (!stop) throw new BrokenStream('cut');

  // Counts are cumulative, and a later event may leave one out.
  const count = (name: keyof Counts): number => Math.max(0, ...counts.map((it) => it[name] ?? 0));
  const cached = count('cache_read_input_tokens');
  const input = count('input_tokens') + count('cache_creation_input_tokens') + cached;
  const usage = { input, output: count('output_tokens'), cached };
  // With nothing to validate, the caller asks again as it does after any invalid answer.
  if (stop === 'schema_enforcement_failed') return { text: '', calls: [], outcome: 'done', usage };
  const opaque = thoughts.size > 0 ? [...thoughts.values()] : undefined;
  return { text, calls: [...calls.values()], outcome: outcomeOf(stop), usage, opaque };
}

function outcomeOf(stop: Anthropic.StopReason): ModelReply['outcome'] {
  switch (stop) {
    case 'refusal':
      return 'refused';
    case 'max_tokens':
    case 'model_context_window_exceeded':
    case 'pause_turn':
      return 'too-long';
    default:
      return 'done';
  }
}
