import type { Usage } from '../../engine/ports.ts';
import type { ServerEvent } from '../http/sse.ts';
import type { Refusal } from '../refusals.ts';
import type { Piece } from './answer.ts';

export interface Head {
  id: string;
  created: number;
  model: string;
}

const CODES: Record<string, string> = {
  unknown_bot: 'model_not_found',
  unauthorized: 'invalid_api_key',
  rate_limited: 'rate_limit_exceeded',
};

export function errorOf({ status, code, message }: Refusal): object {
  const ofCaller = status === 429 ? 'rate_limit_error' : 'invalid_request_error';
  const type = status >= 500 ? 'server_error' : ofCaller;
  return { error: { message, type, param: null, code: CODES[code] ?? code } };
}

export async function completionOf(head: Head, pieces: AsyncIterable<Piece>): Promise<object> {
  const message = { role: 'assistant', content: '', refusal: null };
  let usage: object | undefined;
  for await (const piece of pieces) {
    if (piece.kind === 'text') message.content += piece.text;
    else usage = usageOf(piece.tokens);
  }
  const choices = [{ index: 0, message, logprobs: null, finish_reason: 'stop' }];
  return { ...head, object: 'chat.completion', choices, usage };
}

/** A failure comes as an event, since the status has been sent by then. */
export async function* chunksOf(
  head: Head,
  pieces: AsyncIterable<Piece>,
  { withUsage, refusalFor }: { withUsage: boolean; refusalFor: (error: unknown) => Refusal },
): AsyncGenerator<ServerEvent> {
  const chunk = (choices: object[], usage: object | null = null): ServerEvent => {
    const object = 'chat.completion.chunk';
    return { data: JSON.stringify({ ...head, object, choices, ...(withUsage && { usage }) }) };
  };
  const change = (delta: object, reason: 'stop' | null = null): ServerEvent =>
    chunk([{ index: 0, delta, logprobs: null, finish_reason: reason }]);

  yield change({ role: 'assistant', content: '' });
  try {
    for await (const piece of pieces) {
      yield piece.kind === 'text' ? change({ content: piece.text }) : change({}, 'stop');
      if (piece.kind === 'end' && withUsage) yield chunk([], usageOf(piece.tokens));
    }
    yield { data: '[DONE]' };
  } catch (error) {
    yield { data: JSON.stringify(errorOf(refusalFor(error))) };
  }
}

function usageOf({ input, output, cached }: Usage): object {
  return {
    prompt_tokens: input,
    completion_tokens: output,
    total_tokens: input + output,
    prompt_tokens_details: { cached_tokens: cached },
  };
}
