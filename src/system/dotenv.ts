import { parse } from 'dotenv';
import { decode } from './decode.ts';

/** The variables in a `.env` file. */
export function parseDotEnv(bytes: Buffer): Record<string, string> {
  // The default parser is a regular expression, which takes quadratic time over blank lines.
  const variables = Object.entries(parse(decode(bytes).text, { fast: true }));
  // Troupe has never read `\r` in double quotes as an escape, and "C:\repos" must stay a path.
  return Object.fromEntries(variables.map(([name, text]) => [name, text.replaceAll('\r', '\\r')]));
}
