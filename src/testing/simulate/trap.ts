import { quote } from '../../diagnostics/report.ts';
import { placeOf } from '../../engine/place.ts';
import { userWaitOf, type State } from '../../engine/state.ts';
import { instructionAt } from '../../program/bot.ts';
import type { Move, TestTurn } from '../format/test.ts';
import { observe } from '../observe.ts';
import { properAnswers, saying } from './answers.ts';
import { endingIn, type Symptom } from './finding.ts';
import { replay, type SimulationContext } from './replay.ts';

/** The most questions that one round of a loop may have. */
const MAX_LOOP_QUESTIONS = 5;

interface MoveResult {
  turns: TestTurn[];
  state: State;
  position: string;
  reply: string;
}

/** Where a conversation stands, less what the user has said: equal when nothing has been gained. */
export function positionOf({ stack, values }: State): string {
  return JSON.stringify([
    stack.map((frame) => {
      const { agent, at, returns, tries, loops } = frame;
      const wait = userWaitOf(frame);
      return [agent, at, returns, tries, loops, wait?.for === 'value' && wait.invalidAnswers];
    }),
    Object.entries(values).filter(([, { from, value }]) => from === 'bot' && value !== null),
  ]);
}

/**
 * Whether these turns lead into a trap: every proper answer is tried, and all of them come round
 * to the same words again. It is a loop, or a dead end if "cancel" is no way out either.
 */
export async function trapAfter(
  context: SimulationContext,
  turns: TestTurn[],
): Promise<Symptom | undefined> {
  const played = await replay(context, turns);
  const frame = played?.state.stack.at(-1);
  if (!played || played.symptom || !frame) return undefined;
  const { bot, state } = played;
  const { agent, index } = placeOf(bot, frame);
  if (agent.type !== 'flow') return undefined;

  const start: MoveResult = { turns, state, position: positionOf(state), reply: '' };
  const round: MoveResult[] = [];
  for (let here = start; round.at(-1)?.position !== start.position; round.push(here)) {
    if (round.length === MAX_LOOP_QUESTIONS) return undefined;
    const outcomes = await outcomesOf(context, here, properAnswers(bot, here.state));
    const [first] = outcomes;
    if (!first || outcomes.some(({ position }) => position !== first.position)) return undefined;
    // A menu comes round too, but it has something to say to each answer.
    if (first.position === start.position && outcomes.some(({ reply }) => reply !== first.reply))
      return undefined;
    here = first;
  }

  const last = round.at(-1) ?? start;
  const question = userWaitOf(last.state.stack.at(-1))?.question?.text ?? last.reply;
  const [cancelled] = await outcomesOf(context, start, [saying('cancel')]);
  const positions = round.map(({ position }) => position);
  const isDeadEnd = cancelled !== undefined && positions.includes(cancelled.position);
  const places = round.map(
    ({ state: { stack } }) => `${stack.at(-1)?.agent ?? ''} ${stack.at(-1)?.at ?? ''}`,
  );
  return {
    kind: isDeadEnd ? 'dead-end' : 'loop',
    key: `trap ${places.sort().join()}`,
    message: isDeadEnd
      ? `No answer gets the user past ${quote(question)}, nor does "cancel".`
      : `Every proper answer leads back to ${quote(question)}.`,
    span: instructionAt(agent, index).span,
    turns: endingIn(last.turns, { kind: 'never_contains', text: question }),
    always: [],
  };
}

/** Empty if any of the moves gets something done, or can't be tried without a model. */
async function outcomesOf(
  context: SimulationContext,
  from: MoveResult,
  moves: Move[],
): Promise<MoveResult[]> {
  const outcomes: MoveResult[] = [];
  for (const move of moves) {
    const turns = [...from.turns, { move, model: [], expectations: [] }];
    const played = await replay(context, turns);
    if (!played || played.symptom) return [];
    const { calls, messages } = observe(played.exchanges.at(-1)?.events ?? []);
    const { state } = played;
    const isInFlow = played.bot.agents.get(state.stack.at(-1)?.agent ?? '')?.type === 'flow';
    if (calls.length > 0 || !isInFlow) return [];
    outcomes.push({ turns, state, position: positionOf(state), reply: messages.join('\n') });
  }
  return outcomes;
}
