import { TextDecoder } from 'node:util';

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

/** A decoder for text that starts with these bytes. It drops the byte order mark. */
function decoderFor([first, second]: Uint8Array): TextDecoder {
  if (first === 0xff && second === 0xfe) return new TextDecoder('utf-16le');
  if (first === 0xfe && second === 0xff) return new TextDecoder('utf-16be');
  return new TextDecoder();
}
