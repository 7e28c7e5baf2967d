const MAX_QUERY_LENGTH = 2000;
/** UTF-8 takes up to three bytes for a UTF-16 unit. The rest is for titles and URLs. */
const BYTES_PER_CHARACTER = 4;

export function checkInteger(name: string, value: number, least: number, most: number): void {
  if (Number.isInteger(value) && value >= least && value <= most) return;
  const range = most === Infinity ? `${least} or more` : `from ${least} to ${most}`;
  throw new Error(`${name} must be a whole number, ${range}, and is ${value}.`);
}

export function checkedQuery(query: string): string {
  const words = oneLine(query);
  if (!words) throw new Error('The query is empty. Give some words to search for.');
  if (words.length > MAX_QUERY_LENGTH) {
    throw new Error(`The query is over ${MAX_QUERY_LENGTH} characters. Give a few keywords.`);
  }
  return words;
}

/** How many characters a result can hold, within the bot's limit on output. */
export function maxTextLength(wanted: number): number {
  const bytes = Number(process.env.TROUPE_OUTPUT_KB ?? Infinity) * 1024;
  return Math.min(wanted, Math.floor(bytes / BYTES_PER_CHARACTER));
}

/** The start of a text, never ending on half a character. */
export function cut(text: string, length: number): string {
  return text.slice(0, length).replace(/[\uD800-\uDBFF]$/, '');
}

export function oneLine(text: string): string {
  return text.replace(/[\s\p{Cc}]+/gu, ' ').trim();
}
