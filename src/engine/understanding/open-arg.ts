import { isFindable } from '../../language/reader.ts';
import { termsOf } from '../../language/terms.ts';
import type { OpenArg } from './lookahead.ts';
import type { Reading } from './situation.ts';

export function isTyped(arg: OpenArg): boolean {
  return isFindable(arg.schema);
}

/** A default is no answer of the user's. */
export function isEmpty({ state }: Reading, { variable }: OpenArg): boolean {
  const held = state.values[variable];
  return !held || held.value === null || held.spent === true || held.from === 'bot';
}

export function isNamedIn(text: string, { name }: OpenArg): boolean {
  const said = termsOf(text);
  return termsOf(name).some((term) => said.includes(term));
}
