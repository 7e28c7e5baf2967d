import { strToU8, zipSync } from 'fflate';

export function zipOf(files: Record<string, string | Uint8Array>) {
  const entries = Object.entries(files).map(([name, content]): [string, Uint8Array] => [
    name,
    typeof content === 'string' ? strToU8(content) : content,
  ]);
  return Buffer.from(zipSync(Object.fromEntries(entries)));
}
