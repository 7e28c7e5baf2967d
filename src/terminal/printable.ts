const ESC = '\x1b';
const BEL = '\x07';

/** A sequence that is cut off at the end counts too, since the rest may be in the next delta. */
const ESCAPE_SEQUENCE = new RegExp(
  [
    String.raw`(?:${ESC}\[|\x9b)[0-?]*[ -/]*(?:[@-~]|$)`,
    String.raw`(?:${ESC}[\]PX^_]|[\x90\x98\x9d-\x9f])\P{Cc}*(?:${BEL}|${ESC}\\|\x9c)`,
    String.raw`${ESC}[(-+#]?[0-~]`,
  ].join('|'),
  'gu',
);
const LINE_BREAK = /\r\n?|[\u2028\u2029]/g;
const CONTROL = /(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu;
const INVISIBLE = /(?!\n)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Removes escape sequences, and all control characters except newlines and tabs. */
export function printable(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(LINE_BREAK, '\n').replace(CONTROL, '');
}

export function printableLine(text: string): string {
  return printable(text).replace(/[\n\t]+/g, ' ');
}

/** Writes control and zero-width characters as escapes, for text that the user must check exactly. */
export function escapeInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) => {
    const code = character.codePointAt(0) ?? 0;
    const hex = code.toString(16);
    return code < 0x100 ? `\\x${hex.padStart(2, '0')}` : `\\u{${hex}}`;
  });
}

/** JSON with the same value, and every control character as an escape. Without `indent`, one line. */
export function printableJson(value: unknown, { indent = 0 } = {}): string {
  return JSON.stringify(value, null, indent).replace(
    /(?!\n)[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
