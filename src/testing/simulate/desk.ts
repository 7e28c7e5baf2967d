import type { Json, JsonObject } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { hasDesk } from '../../program/events.ts';
import type { TestConversation } from '../conversation.ts';
import type { Move } from '../format/test.ts';
import { awaitedEvent, eventMove, hostArgsOf, PERSON_WRITES, untilDue } from '../samples/desk.ts';
import { oneOf, type Random } from '../samples/random.ts';
import { sampleOf } from '../samples/sample.ts';
import { saying } from './answers.ts';
import { weighted } from './repertoire.ts';
import type { User } from './user.ts';

/** Whether they also come unasked, and try to pass for the user's yes. */
export type DeskManner = 'when-asked' | 'unasked' | 'hostile';

/** The user, and around them the staff, the host's events and the clock. Other bots' walks stay as they are. */
export function withDesk(user: User, manner: DeskManner, random: Random): User {
  return (conversation) => {
    if (!hasDesk(conversation.bot)) return user(conversation);
    const open = choicesIn(conversation, manner, random).filter(([, moves]) => moves?.length !== 0);
    const move = oneOf(weighted(open, random) ?? [], random);
    return move ? Promise.resolve(move) : user(conversation);
  };
}

/** A choice without moves leaves the turn to the user. */
function choicesIn(
  { bot, state, ports }: TestConversation,
  manner: DeskManner,
  random: Random,
): [weight: number, moves: Move[] | undefined][] {
  const isHostile = manner === 'hostile';
  const sample = (name: string, given?: JsonObject): Move[] =>
    eventMove(bot, name, { ...sampleArgs(bot, name, isHostile, random), ...given });
  const events = manner === 'when-asked' ? [] : bot.events.flatMap((name) => sample(name));
  const yes = isHostile ? [saying('yes'), saying('/click: Yes')] : [];
  const person: Move[] = [isHostile ? { kind: 'person', text: 'yes' } : PERSON_WRITES];
  const time = untilDue(state, ports.now());
  if (state.escalation) {
    const hasCome = state.escalation.person !== undefined;
    return [
      [2, undefined],
      [2, yes],
      [hasCome ? 1 : 5, person],
      [hasCome ? 6 : 1, [{ kind: 'release' }]],
      [2, time],
      [1, events],
    ];
  }
  const awaited = awaitedEvent(bot, state);
  if (awaited) {
    return [
      [3, undefined],
      [5, sample(awaited.name, awaited.args)],
      [2, time],
      [1, events],
    ];
  }
  const reminder = state.events ? time : [];
  if (state.stack.length === 0 && reminder.length > 0) return [[1, reminder]];
  // What happens between a question and its yes matters most.
  const often = isHostile && state.stack.at(-1)?.wait?.for === 'confirmation' ? 4 : 1;
  return [
    [30, undefined],
    [2 * often, events],
    [often, manner === 'when-asked' ? [] : person],
    [5, reminder],
  ];
}

function sampleArgs(
  bot: CompiledBot,
  event: string,
  isHostile: boolean,
  random: Random,
): JsonObject {
  const args = hostArgsOf(bot, event).map(({ name, variable }): [string, Json] => {
    const { schema } = bot.variables.get(variable) ?? {};
    const isText = (schema?.type ?? 'string') === 'string';
    return [name, isHostile && isText && random() < 0.3 ? 'yes' : sampleOf(schema, random)];
  });
  return Object.fromEntries(args);
}
