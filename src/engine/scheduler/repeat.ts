import { instructionAt } from '../../program/bot.ts';
import { placeOf } from '../place.ts';
import { say, sayAside } from '../speech.ts';
import { userWaitOf, type State, type TranscriptEntry } from '../state.ts';
import type { Input, Turn } from '../turn.ts';
import { candidatesOf } from '../understanding/candidates.ts';
import { lookaheadFrom } from '../understanding/lookahead.ts';
import { addUserEntry } from './messages.ts';
import type { Progress, ScheduledTurn } from './scheduled-turn.ts';
import { schedule } from './scheduler.ts';
import { interrupt, runningAgent } from './stack.ts';

/* Saying the last reply again, for a user who asks for it or has clicked an old button. */

/** An old button, or "say that again", changes nothing. Returns whether the message was one of those. */
export async function repeatReply(
  turn: ScheduledTurn,
  { text, question }: Extract<Input, { kind: 'message' }>,
): Promise<boolean> {
  const { state } = turn;
  const isStale = question !== undefined && question !== state.question;
  if (!isStale && !isRepeatRequest(turn, text)) return false;
  const reply = lastReply(state);
  if (isStale) sayAside(turn, runningAgent(turn), 'old_button');
  else addUserEntry(state, text, []);
  if (isStale && state.question === undefined) return true;
  if (repeat(turn, isStale ? reply.slice(-1) : reply) === 'running') await schedule(turn);
  return true;
}

/** An agent that talks freely does this itself, and so does a branch that the author wrote for it. */
function isRepeatRequest(turn: Turn, text: string): boolean {
  const { bot, state, reader } = turn;
  const { isAskingToRepeat, isSameWording, wordsOf } = reader.language;
  const frame = state.stack.at(-1);
  if (!frame || !isAskingToRepeat(text) || lastReply(state).length === 0) return false;
  if (frame.wait?.for === 'confirmation') return true;
  // "Repeat" answers "A new or a repeat prescription?".
  const question = wordsOf(userWaitOf(frame)?.question?.text ?? '');
  if (wordsOf(text).every((word) => question.includes(word))) return false;

  const { agent, index } = placeOf(bot, frame);
  const { op } = instructionAt(agent, index);
  if (op === 'work' && agent.type !== 'ensemble') return false;
  const claims = op === 'wait' ? lookaheadFrom(bot, state, index + 1).claims : [];
  const examples = [...claims, ...candidatesOf(bot, state.stack).map((each) => each.agent)];
  return (
    !examples.some((each) => each.examples.some(isAskingToRepeat)) &&
    !state.buttons.some(({ title }) => isSameWording(title, text))
  );
}

/**
 * Says these entries again. A step's question is left to the step, so it has today's wording.
 * Returns whether the scheduler must run for that.
 */
function repeat(turn: Turn, entries: BotEntry[]): Progress {
  const { bot, state } = turn;
  const frame = state.stack.at(-1);
  const wait = frame?.wait?.for === 'digression' ? undefined : frame?.wait;
  const place = frame && placeOf(bot, frame);
  const isOwnWork = place && instructionAt(place.agent, place.index).op === 'work';
  const isAskedByStep = wait?.question && (wait.for === 'confirmation' || !isOwnWork);
  const { buttons } = state;

  for (const { agent, text, literal } of entries.slice(0, -1)) say(turn, agent, text, { literal });
  if (frame && isAskedByStep) {
    interrupt(turn, frame);
    return 'running';
  }
  const last = entries.at(-1);
  const titles = buttons.map(({ title }) => title);
  if (last) say(turn, last.agent, last.text, { buttons: titles, literal: last.literal });
  state.buttons = buttons;
  return 'waiting';
}

type BotEntry = Extract<TranscriptEntry, { kind: 'bot' }>;

/** All that the bot has said since the user last spoke, without the runtime's asides. */
function lastReply({ transcript }: State): BotEntry[] {
  const since = transcript.findLastIndex(({ kind }) => kind === 'user');
  return transcript
    .slice(since + 1)
    .filter((entry) => entry.kind === 'bot')
    .filter(({ isAside }) => !isAside);
}
