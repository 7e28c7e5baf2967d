import type { ModelCall, ToolRequest, Usage } from '../engine/ports.ts';
import { parseJson, type Json, type JsonObject } from '../json/json.ts';
import type { RawReply } from './adapter.ts';
import { BrokenStream } from './failure.ts';
import { afterThinking } from './thinking.ts';

/** A chunk as compatible servers really send it: with more than the SDK's type, and with less. */
interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null }[] | null;
  usage?: {
    prompt_tokens?: number;
    completion_tokens?: number;
    prompt_tokens_details?: { cached_tokens?: number } | null;
  } | null;
}

interface Delta {
  content?: string | { text?: string }[] | null;
  refusal?: string | null;
  tool_calls?: CallDelta[] | null;
  reasoning_content?: string | null;
  reasoning_details?: JsonObject[] | null;
}

interface CallDelta {
  index?: number | null;
  id?: string | null;
  function?: { name?: string | null; arguments?: Json };
  extra_content?: Json;
}

interface PartialCall extends ToolRequest {
  index: number | undefined;
  extra: Json;
}

export async function readChunks(
  chunks: AsyncIterable<Chunk | null>,
  onText: ModelCall['onText'],
): Promise<RawReply> {
  const visible = afterThinking();
  const calls: PartialCall[] = [];
  const details: JsonObject[] = [];
  let text = '';
  let reasoning = '';
  let refused = false;
  let finish: string | undefined;
  let usage: Usage = { input: 0, output: 0, cached: 0 };
  const say = (piece: string): void => {
    text += piece;
    if (piece) onText?.(piece);
  };

  for await (const chunk of chunks) {
    const choice = chunk?.choices?.[0];
    const delta = choice?.delta ?? choice?.message ?? {};
    const { content } = delta;
    say(
      visible.next(
        Array.isArray(content) ? content.map((it) => it.text ?? '').join('') : (content ?? ''),
      ),
    );
    say(delta.refusal ?? '');
    if (delta.refusal) refused = true;
    reasoning += delta.reasoning_content ?? '';
    for (const detail of delta.reasoning_details ?? []) addDetail(details, detail);
    for (const piece of delta.tool_calls ?? []) addToCall(calls, piece);
    if (choice?.finish_reason) finish = choice.finish_reason;
    if (chunk?.usage) {
      const { prompt_tokens = 0, completion_tokens = 0, prompt_tokens_details } = chunk.usage;
      const cached = prompt_tokens_details?.cached_tokens ?? 0;
      usage = { input: prompt_tokens, output: completion_tokens, cached };
    }
  }
  if (finish === undefined || finish === 'error') throw new BrokenStream('cut');
  say(visible.rest());

  const opaque: JsonObject = {};
  if (reasoning) opaque.reasoning_content = reasoning;
  if (details.length > 0) opaque.reasoning_details = details;
  if (calls.some((call) => call.extra)) opaque.extras = calls.map((call) => call.extra);
  if (finish === 'content_filter') refused = true;
  return {
    text,
    calls,
    outcome: refused ? 'refused' : finish === 'length' ? 'too-long' : 'done',
    usage,
    opaque: Object.keys(opaque).length > 0 ? opaque : undefined,
  };
}

/** Servers leave out or repeat both `index` and `id`, so a new call shows in more than one way. */
function addToCall(calls: PartialCall[], piece: CallDelta): void {
  const index = piece.index ?? undefined;
  const name = piece.function?.name ?? '';
  const given = piece.function?.arguments ?? '';
  const args = typeof given === 'string' ? given : JSON.stringify(given);
  let call = calls.findLast((it) => index === undefined || it.index === index);
  if (!call || isAnother(call, { id: piece.id ?? '', name, arguments: args })) {
    call = { index, id: '', name: '', arguments: '', extra: null };
    calls.push(call);
  }
  call.id ||= piece.id ?? '';
  call.name ||= name;
  call.arguments += args;
  call.extra ??= piece.extra_content ?? null;
}

function isAnother(call: ToolRequest, piece: ToolRequest): boolean {
  if (!call.name || !piece.name) return false;
  if (piece.name !== call.name || (piece.id && piece.id !== call.id)) return true;
  return piece.arguments.startsWith('{') && parseJson(call.arguments) !== undefined;
}

/** OpenRouter streams a block of reasoning in pieces, and wants it back whole. */
function addDetail(details: JsonObject[], piece: JsonObject): void {
  const last = details.at(-1);
  const field = piece.type === 'reasoning.summary' ? 'summary' : 'text';
  if (!last || last.type !== piece.type || last.index !== piece.index || 'data' in piece) {
    details.push({ ...piece });
    return;
  }
  const whole = [last[field], piece[field]].filter((part) => typeof part === 'string').join('');
  for (const [key, value] of Object.entries(piece)) if (value) last[key] = value;
  last[field] = whole;
}
