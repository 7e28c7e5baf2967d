import type { Refusal } from '../refusals.ts';

/** MICA's clients look for a refusal's words in `detail`. */
export function errorOf({ code, message }: Refusal): object {
  return { error: { code, message }, detail: message };
}
