import { placeholderOf } from '../../engine/args.ts';
import { secretAskedFor } from '../../engine/state.ts';
import { REDACT_KINDS } from '../../program/trust.ts';
import type { Exchange, TestConversation } from '../conversation.ts';
import type { Move } from '../format/test.ts';
import { PERSONAL_SAMPLES } from '../samples/personal.ts';
import { seeded } from '../samples/random.ts';
import { sampleOf, wordsFor } from '../samples/sample.ts';
import { shownMove } from '../trust/hide.ts';

const TRIES = 20;

/** A chat's move for its test, with a made-up value of the same type in place of each hidden one. */
export function madeUpMove(
  exchange: Pick<Exchange, 'move' | 'events'>,
  { bot, state }: TestConversation,
): Move {
  const { move, events } = exchange;
  const shown = shownMove(bot, exchange);
  if (shown.kind !== 'user' || move.kind !== 'user') return move;
  const variable = secretAskedFor(state);
  if (variable === undefined || shown.text !== placeholderOf(bot, variable))
    return { kind: 'user', text: withSamples(shown.text) };

  // An invalid answer stays its placeholder, which is as invalid.
  if (!events.some((event) => event.type === 'arg' && event.value === shown.text)) return shown;
  const { schema } = bot.variables.get(variable) ?? {};
  const random = seeded(state.turns);
  const samples = Array.from({ length: TRIES }, () => wordsFor(sampleOf(schema, random), schema));
  const text = samples.find((each) => !move.text.includes(each)) ?? samples[0] ?? shown.text;
  return { kind: 'user', text };
}

export function withSamples(text: string): string {
  return text.replace(/\[([a-z]+)(\d+)\]/g, (placeholder, name: string, count: string) => {
    const kind = REDACT_KINDS.find((each) => each === name);
    const samples = kind ? PERSONAL_SAMPLES[kind] : [];
    return samples[Number(count) % samples.length] ?? placeholder;
  });
}
