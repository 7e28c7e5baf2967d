import { instructionAt } from '../../program/bot.ts';
import type { Place } from '../place.ts';
import type { TaskRequest } from '../request.ts';
import { keepWaiting, NEXT, type Outcome, type StepContext } from '../step.ts';
import type { Turn } from '../turn.ts';
import { gateOf } from '../understanding/candidates.ts';
import { lookaheadFrom, type Lookahead } from '../understanding/lookahead.ts';
import { verdicts, type Meaning } from '../understanding/situation.ts';
import { readAnswer } from '../understanding/understand.ts';

/** The `user` step: it waits for a message that the steps ahead can go on from. */
export function runUser(turn: Turn, context: StepContext): Outcome {
  const { input } = context;
  if (input.kind === 'message' || input.kind === 'answer') return NEXT;
  if (input.kind !== 'unmatched') return keepWaiting(turn, context);

  const { state } = turn;
  const lookahead = lookaheadFrom(turn.bot, state, context.index + 1);
  if (!acceptsAnything(turn, context, lookahead)) return { kind: 'fallback', reply: input.reply };
  if (state.message) state.message.claims = verdicts(lookahead, []);
  state.misses += 1;
  return NEXT;
}

export async function readForUser(turn: Turn, place: Place): Promise<Meaning> {
  const lookahead = lookaheadFrom(turn.bot, turn.state, place.index + 1);
  const meaning = await readAnswer(turn, place, { lookahead });
  // In an ensemble's steps, a request is the answer to "How can I help?", and is done after them.
  const isOpenQuestion = [lookahead.args, lookahead.claims, lookahead.clicks].flat().length === 0;
  const isHeld = meaning.intent === 'route' && meaning.requests.every((each) => gateOf(turn, each));
  if (!isOpenQuestion || !isHeld) return meaning;
  const requests = meaning.requests.map((request): TaskRequest => ({ ...request, isHeld: true }));
  return { intent: 'continue', extracted: { args: {}, claims: {} }, requests };
}

/** Whether the steps ahead can go on from a message that matches none of their claims or args. */
function acceptsAnything(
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
  // Words that match no branch may be a no, so the user is asked again only once.
  return !wouldJustEnd || turn.state.misses > 0;
}
