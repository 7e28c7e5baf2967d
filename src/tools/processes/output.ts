import { StringDecoder } from 'node:string_decoder';
import type { Json } from '../../json/json.ts';
import { parseReply } from '../protocol.ts';

export type RequestStatus =
  | { kind: 'returned'; value: Json }
  | { kind: 'threw'; error: string; place: string; causes: string }
  | { kind: 'over-limit'; limit: 'time' | 'memory' | 'output' }
  | { kind: 'crashed'; how: string }
  | { kind: 'interrupted' };

/** The bytes of a reply around its result, which don't count against the limit. */
const REPLY_OVERHEAD_BYTES = '{"value":}\n'.length;
/** Output that exceeds the limit is cut to this length, because it goes on to a model. */
const KEPT_OVER_LIMIT = 2048;

/** Gathers what a host prints and replies for one request, up to a limit on the two together. */
export class OutputCollector {
  readonly mark: string;
  readonly #streams = { print: textStream(), reply: textStream() };
  #bytesLeft: number;
  #tail = '';
  #marked = false;
  #replied = false;

  constructor(mark: string, maxBytes: number) {
    this.mark = mark;
    this.#bytesLeft = maxBytes + mark.length + REPLY_OVERHEAD_BYTES;
  }

  /** Returns the request's status, once it has ended. */
  add(name: 'print' | 'reply', chunk: Buffer): RequestStatus | undefined {
    if (this.#bytesLeft < 0 || (name === 'print' && this.#marked)) return undefined;
    const stream = this.#streams[name];
    const text = stream.decoder.write(chunk);
    stream.text += text;
    this.#bytesLeft -= chunk.length;
    if (this.#bytesLeft < 0) return { kind: 'over-limit', limit: 'output' };

    if (name === 'reply') {
      this.#replied ||= text.includes('\n');
    } else {
      this.#tail = this.#tail.slice(-this.mark.length) + text;
      this.#marked = this.#tail.includes(this.mark);
    }
    if (!this.#marked || !this.#replied) return undefined;
    const reply = parseReply(this.#streams.reply.text);
    if (!reply) return { kind: 'crashed', how: "it wrote to the runtime's own channel" };
    return 'value' in reply ? { kind: 'returned', ...reply } : { kind: 'threw', ...reply };
  }

  printed(): string {
    const [text = ''] = this.#streams.print.text.split(this.mark, 1);
    return this.#bytesLeft < 0 ? text.slice(0, KEPT_OVER_LIMIT) : text;
  }
}

function textStream(): { decoder: StringDecoder; text: string } {
  return { decoder: new StringDecoder('utf8'), text: '' };
}
