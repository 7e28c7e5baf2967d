import type { ModelCall, ModelReply, ModelRequest } from '../engine/ports.ts';
import type { Json } from '../json/json.ts';

/** One provider's API. */
export interface Adapter {
  /** Tried in order when the server refuses a request. */
  concessions: Concession[];
  /** Sends one request, as the concessions in `made` would have it. Throws what its SDK throws. */
  send(request: ModelRequest, made: ReadonlySet<string>, call: ModelCall): Promise<RawReply>;
}

/** A way to ask for less, for a server that refused the full request. */
export interface Concession {
  name: string;
  /** What the refusal says. */
  when: RegExp;
  /** The fault lay in that one request, so the next asks for everything again. */
  once?: true;
  /** For the author, who would otherwise think that a setting had taken effect. */
  warning?: string;
}

/** A reply with the provider's own names and ids. */
export interface RawReply extends Pick<ModelReply, 'text' | 'calls' | 'outcome' | 'usage'> {
  opaque?: Json;
}

const SCHEMA_REFUSED =
  /invalid schema|schema.*(too (complex|many|large)|compil)|grammar|format\.schema/is;

/** Both APIs may refuse one schema, or schemas altogether. The prompt then carries it. */
export const SCHEMA_CONCESSIONS: Concession[] = [
  { name: 'no-schema', when: SCHEMA_REFUSED, once: true },
  { name: 'no-schema', when: /response.format|json.schema|output_config|structured output/i },
];
