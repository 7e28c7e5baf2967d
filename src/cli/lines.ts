import type { TextDecoder } from 'node:util';
import { decoderFor } from './encoding.ts';

/** Each line that is not blank, trimmed, as soon as it is whole. */
export async function* linesOf(input: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let unfinished = '';
  for await (const bytes of input) {
    decoder ??= decoderFor(bytes);
    const [first = '', ...others] = decoder.decode(bytes, { stream: true }).split(/[\r\n]/);
    const lines = [unfinished + first, ...others];
    unfinished = lines.pop() ?? '';
    yield* filled(lines);
  }
  yield* filled([unfinished + (decoder?.decode() ?? '')]);
}

function filled(lines: string[]): string[] {
  return lines.map((line) => line.trim()).filter((line) => line !== '');
}
