import type { TurnEvent } from '../../engine/events.ts';
import type { Vault } from '../../engine/ports.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import { patternsFor } from '../../json/scrub.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { hidesInput } from '../../program/hidden.ts';
import type { Failure } from '../fault.ts';
import type { Move } from '../format/test.ts';

/* A test's file holds what its user types. Nothing that a run of it writes may. */

/** The vault, with each value that it seals added to `secrets`. */
export function noting(vault: Vault, secrets: Json[]): Vault {
  return {
    open: (sealed) => vault.open(sealed),
    seal(value) {
      secrets.push(value);
      return vault.seal(value);
    },
  };
}

/** The move with the message as the bot kept it. It is the same object if nothing was hidden. */
export function shownMove(
  bot: CompiledBot,
  { move, events }: { move: Move; events: TurnEvent[] },
): Move {
  if (move.kind !== 'user' || !hidesInput(bot)) return move;
  // Without the event, the turn failed before the bot could tell what to hide.
  const text = events.find((event) => event.type === 'input')?.text ?? '…';
  return text === move.text ? move : { kind: 'user', text };
}

/** The length stays, so that a span still points at its place. */
export function masked(text: string, secrets: Json[]): string {
  return secrets
    .toSorted((one, other) => JSON.stringify(other).length - JSON.stringify(one).length)
    .flatMap(patternsFor)
    .reduce<string>(
      (rest, pattern) => rest.replaceAll(pattern, (found) => found.replace(/./g, '•')),
      text,
    );
}

export function withoutSecrets(failure: Failure, secrets: Json[]): Failure {
  const { message, difference } = failure;
  return {
    ...failure,
    message: masked(message, secrets),
    ...(difference && {
      difference: {
        expected: masked(difference.expected, secrets),
        actual: masked(difference.actual, secrets),
      },
    }),
  };
}

/** A call's arguments without those that come from the session. */
export function withoutSession({ session }: CompiledBot, args: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(args).filter(([name]) => !session.has(name)));
}
