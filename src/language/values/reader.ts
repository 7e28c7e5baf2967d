import type { Json, JsonSchema } from '../../json/json.ts';

/** Where and when the user is writing. */
export interface Setting {
  locale: string;
  timeZone?: string;
  now: number;
}

/** Finds typed values in what people write. */
export interface ValueReader {
  /** In the order written. Bounds are not checked: "-5" is found even for a positive amount. */
  find(text: string, schema: JsonSchema): Found[];
}

export interface Found {
  /** The stretch of the text, with any currency or unit that belongs to it. */
  start: number;
  end: number;
  /** More than one when the words are ambiguous. Each title reads back as just its value. */
  readings: { value: Json; title: string }[];
}
