import { placeOf } from '../../engine/place.ts';
import type { State } from '../../engine/state.ts';
import { instructionAt, type CompiledBot } from '../../program/bot.ts';
import type { Move } from '../format/test.ts';
import { oneOf, type Random } from '../samples/random.ts';
import { wordsFor } from '../samples/sample.ts';
import { properAnswers, requestsOpenTo, saying, wordsForArg } from './answers.ts';
import { valuesWantedBy, type Goal } from './goal.ts';
import type { Manner, User } from './user.ts';

type Tactic = (bot: CompiledBot, state: State, random: Random) => Move[];

const WRONG_VALUES = ['purple monkey', '-1', '0', '99999999', 'the 31st of February', '???'];
const ASIDES = ['hello', 'thanks', 'What is the weather like?', 'hold on'];

const TACTICS = {
  answer: properAnswers,
  blunder: () => WRONG_VALUES.map(saying),
  agree: () => ['yes', 'no'].map(saying),
  correct: (bot, state, random) =>
    Object.entries(state.values)
      .filter(([, { from, value, spent }]) => from === 'user' && value !== null && !spent)
      .flatMap(([variable]) => wordsForArg(bot, state, variable, random))
      .map((words) => saying(`Actually, make it ${words}`)),
  cancel: () => ['cancel', 'never mind'].map(saying),
  digress: (bot, state) => requestsOpenTo(bot, state).map(saying),
  chat: () => ASIDES.map(saying),
  wait: (_bot, { timer }) => (timer ? [10, 600].map((seconds) => ({ kind: 'wait', seconds })) : []),
} satisfies Record<string, Tactic>;

/** Each manner draws its tactics from a bag. */
const BAGS: Record<Manner, Tactic[]> = {
  terse: bag([TACTICS.answer, 18], [TACTICS.blunder, 1], [TACTICS.agree, 1]),
  'changes-mind': bag(
    [TACTICS.answer, 12],
    [TACTICS.correct, 5],
    [TACTICS.cancel, 2],
    [TACTICS.agree, 1],
  ),
  wanders: bag(
    [TACTICS.answer, 10],
    [TACTICS.digress, 4],
    [TACTICS.blunder, 3],
    [TACTICS.chat, 2],
    [TACTICS.wait, 2],
  ),
};

function bag(...shares: [Tactic, number][]): Tactic[] {
  return shares.flatMap(([tactic, share]) => Array<Tactic>(share).fill(tactic));
}

/** What a goal itself offers: its words as a request, and its values as answers. */
function stepsToward(goal: Goal, bot: CompiledBot, { stack }: State): Move[] {
  const frame = stack.at(-1);
  if (!frame) return [];
  const { agent, index } = placeOf(bot, frame);
  const step = instructionAt(agent, index);
  if (step.op === 'work' && agent.type === 'ensemble') return [saying(goal.text)];
  if (step.op !== 'ask') return [];
  return valuesWantedBy(goal)
    .filter(([name]) => name === step.name)
    .map(([, value]) => saying(wordsFor(value, bot.variables.get(step.variable)?.schema)));
}

/** A user with no model: it reads what the compiled bot is waiting for, and chooses by chance. */
export function walker(manner: Manner, goals: Goal[], random: Random): User {
  const goal = oneOf(
    goals.filter(({ kind }) => kind === 'expected'),
    random,
  );
  return ({ bot, state }) => {
    const tactic = oneOf(BAGS[manner], random) ?? properAnswers;
    const isAiming = goal && tactic === properAnswers && random() < 0.5;
    const moves = isAiming ? stepsToward(goal, bot, state) : tactic(bot, state, random);
    const move = oneOf(moves, random) ?? oneOf(properAnswers(bot, state, random), random);
    return Promise.resolve(move ?? saying('hello'));
  };
}
