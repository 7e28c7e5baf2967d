import type { JsonSchema } from '../json/json.ts';
import type { DialogueActs } from './dialogue-acts.ts';
import type { PHRASES } from './en/phrases.ts';
import type { Words } from './words.ts';

/** A language pack: all that the runtime knows about understanding and speaking one language. */
export interface Language extends Words, DialogueActs {
  /** The stock phrases. Every pack has the same names and placeholders as English. */
  phrases: typeof PHRASES;
  /** What an arg accepts, as a user is told it: "a whole number from 1 to 9". */
  describeType: (schema: JsonSchema) => string | undefined;
  /** The zero-based choice that a whole message, such as "the second one", makes among buttons. */
  positionIn: (text: string, count: number) => number | undefined;
}
