import { flatten, type Expression } from '../../spec/expression.ts';
import type { InstructionOf } from '../../spec/instruction.ts';
import { answerTo, askToConfirm, DECLINED, questionBefore } from '../calls/confirm.ts';
import { prepareCall, recordResult, runTool } from '../calls/tool.ts';
import { evaluate } from '../evaluate.ts';
import { advance, instructionAt, type Place } from '../place.ts';
import { awaitUser, sayPhrase } from '../speech.ts';
import { CANCELLED, comeBack, finish } from '../stack.ts';
import type { Progress, Turn } from '../turn.ts';
import { candidatesOf } from '../understanding/candidates.ts';
import { openingsAhead, type Openings } from '../understanding/openings.ts';
import { verdicts, type Meaning } from '../understanding/situation.ts';
import { understand } from '../understanding/understand.ts';
import { askWhich, interruptWith, queueForLater, takeIn } from './dispatch.ts';
import { fallBack, fallbackTextFor } from './fallback.ts';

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

  const openings = openingsAhead(turn.bot, turn.state, index + 1);
  const meaning = await readAnswer(turn, place, openings);
  if (meaning.intent === 'continue') {
    takeIn(turn, meaning.heard);
    queueForLater(turn, meaning.requests);
    return advance(place);
  }
  if (meaning.intent === 'none' && stepsTakeAnything(turn, place, openings)) {
    if (turn.state.message) turn.state.message.claims = verdicts(openings, []);
    turn.state.misses += 1;
    return advance(place);
  }
  return leaveScript(turn, place, meaning);
}

/** Whether the steps ahead can go on from a message that settles nothing. */
function stepsTakeAnything(
  turn: Turn,
  { frame, agent, index }: Place,
  openings: Openings,
): boolean {
  if (openings.hasElse) return true;
  if (agent.type === 'flow' && agent.fallback) return false;
  if (openings.claims.length === 0) return openings.args.length === 0;

  let next = instructionAt(agent, index + 1);
  while (next.op === 'branch') next = instructionAt(agent, next.otherwise);
  const wouldJustEnd = next.op === 'return' && next.implied && frame.returns.length === 0;
  // Words that fit no branch may be a no, so the user is asked again only once.
  return !wouldJustEnd || turn.state.misses > 0;
}

export async function callTool(
  turn: Turn,
  place: Place,
  instruction: InstructionOf<'callTool'>,
): Promise<Progress> {
  const { frame, agent } = place;
  const { state } = turn;
  // An answer to a confirmation is not the message that the steps are about.
  const message = frame.confirming?.message ?? state.message;
  const given = instruction.args.map(
    ({ name, value }) => [name, evaluate({ ...state, message }, value)] as const,
  );
  const call = prepareCall(turn, instruction.tool, Object.fromEntries(given));
  const question = questionBefore(turn, call, instruction.confirm);
  const answer = question === undefined ? 'yes' : answerTo(turn, frame, call);
  if (answer === undefined) return askToConfirm(turn, frame, call, question ?? '');

  if (answer === 'other') {
    const meaning = await readAnswer(turn, place, openingsAhead(turn.bot, state, place.index));
    if (meaning.intent !== 'continue' && meaning.intent !== 'none') {
      return leaveScript(turn, place, meaning);
    }
  }
  if (message) state.message = message;
  if (answer === 'yes') {
    const { ending } = await runTool(turn, agent, call);
    if (turn.signal.aborted && ending.status === 'error') finish(turn, CANCELLED);
    else comeBack(turn, place, ending);
  } else if (answer === 'no' && instruction.testsDeclined) {
    recordResult(turn, call.tool.name, DECLINED);
    advance(place);
  } else if (answer === 'no') {
    recordResult(turn, call.tool.name, DECLINED);
    sayPhrase(turn, agent.name, 'cancelled');
    finish(turn, CANCELLED);
  }
  return 'go-on';
}

/** Reads the message for claims that no reading foresaw, such as those after an llm agent's call. */
export async function settleClaims(turn: Turn, place: Place, condition: Expression): Promise<void> {
  const { message } = turn.state;
  const isOpen = (part: Expression): boolean =>
    part.kind === 'claims' && message?.claims[part.claim.id] === undefined;
  if (!message || !flatten(condition).some(isOpen)) return;

  const openings = { ...openingsAhead(turn.bot, turn.state, place.index), args: [] };
  const task = { agent: place.agent, openings };
  const meaning = await understand(turn, place.agent, { task, candidates: [] });
  const settled = meaning.intent === 'continue' ? meaning.heard.claims : verdicts(openings, []);
  message.claims = { ...settled, ...message.claims };
}

function readAnswer(turn: Turn, { frame, agent }: Place, openings: Openings): Promise<Meaning> {
  return understand(turn, agent, {
    task: { agent, openings, question: frame.question?.text ?? turn.lastSaid?.text ?? '' },
    candidates: candidatesOf(turn.bot, turn.state.stack),
    fallback: fallbackTextFor(turn),
  });
}

async function leaveScript(
  turn: Turn,
  { frame, agent }: Place,
  meaning: Exclude<Meaning, { intent: 'continue' }>,
): Promise<Progress> {
  switch (meaning.intent) {
    case 'route':
      interruptWith(turn, frame, meaning.requests);
      return 'go-on';
    case 'ambiguous':
      return askWhich(turn, frame, meaning.requests);
    case 'cancel':
      sayPhrase(turn, agent.name, 'cancelled');
      queueForLater(turn, meaning.requests);
      finish(turn, CANCELLED);
      return 'go-on';
    case 'none':
      frame.interrupted = true;
      await fallBack(turn, agent, meaning.reply);
      return 'go-on';
  }
}
