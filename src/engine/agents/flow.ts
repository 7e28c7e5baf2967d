import { instructionAt } from '../../program/bot.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { InstructionOf } from '../../program/instruction.ts';
import { applyExtraction } from '../hear.ts';
import { advance, type Place } from '../place.ts';
import { awaitUser } from '../speech.ts';
import type { Progress, Turn } from '../turn.ts';
import { lookaheadFrom, type Lookahead } from '../understanding/lookahead.ts';
import { verdicts } from '../understanding/situation.ts';
import { understand } from '../understanding/understand.ts';
import { queueForLater } from './dispatch.ts';
import { leaveScript, readAnswer } from './repair.ts';

/** The `user` step. */
export async function wait(
  turn: Turn,
  place: Place,
  { leavesMessage }: InstructionOf<'wait'>,
): Promise<Progress> {
  const { frame, index } = place;
  if (!turn.unread || turn.lastSaid) return awaitUser(turn, frame);
  if (leavesMessage) return advance(place);
  const isRead = turn.unread === 'routed';
  turn.unread = false;
  if (isRead) return advance(place);

  const lookahead = lookaheadFrom(turn.bot, turn.state, index + 1);
  const meaning = await readAnswer(turn, place, { lookahead });
  if (meaning.intent === 'continue') {
    queueForLater(turn, meaning.requests);
    return applyExtraction(turn, meaning.heard) ? 'go-on' : advance(place);
  }
  if (meaning.intent === 'none' && stepsTakeAnything(turn, place, lookahead)) {
    if (turn.state.message) turn.state.message.claims = verdicts(lookahead, []);
    turn.state.misses += 1;
    return advance(place);
  }
  return leaveScript(turn, place, meaning);
}

/** Whether the steps ahead can go on from a message that settles nothing. */
function stepsTakeAnything(
  turn: Turn,
  { frame, agent, index }: Place,
  lookahead: Lookahead,
): boolean {
  if (lookahead.hasElse) return true;
  if (agent.type === 'flow' && agent.fallback) return false;
  if (lookahead.claims.length === 0) return lookahead.args.length === 0;

  let next = instructionAt(agent, index + 1);
  while (next.op === 'branch') next = instructionAt(agent, next.otherwise);
  const wouldJustEnd = next.op === 'return' && next.implied && frame.returns.length === 0;
  // Words that fit no branch may be a no, so the user is asked again only once.
  return !wouldJustEnd || turn.state.misses > 0;
}

/** Reads the message for claims that no reading foresaw, such as those after an llm agent's call. */
export async function settleClaims(turn: Turn, place: Place, condition: Expression): Promise<void> {
  const { message } = turn.state;
  const isOpen = (part: Expression): boolean =>
    part.kind === 'claims' && message?.claims[part.claim.id] === undefined;
  if (!message || !flatten(condition).some(isOpen)) return;

  const lookahead = { ...lookaheadFrom(turn.bot, turn.state, place.index), args: [] };
  const task = { agent: place.agent, lookahead };
  const meaning = await understand(turn, place.agent, { task, candidates: [] });
  const settled = meaning.intent === 'continue' ? meaning.heard.claims : verdicts(lookahead, []);
  message.claims = { ...settled, ...message.claims };
}
