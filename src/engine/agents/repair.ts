import { applyExtraction } from '../hear.ts';
import type { Place } from '../place.ts';
import { sayPhrase } from '../speech.ts';
import { CANCELLED, finish } from '../stack.ts';
import type { Progress, Turn } from '../turn.ts';
import { candidatesOf } from '../understanding/candidates.ts';
import type { Meaning, Task } from '../understanding/situation.ts';
import { understand } from '../understanding/understand.ts';
import { askWhich, interruptWith, queueForLater } from './dispatch.ts';
import { fallBack, fallbackTextFor } from './fallback.ts';

/** What the message means, given to a flow that has asked something. */
export function readAnswer(
  turn: Turn,
  { frame, agent }: Place,
  task: Omit<Task, 'agent' | 'question'>,
): Promise<Meaning> {
  return understand(turn, agent, {
    task: { ...task, agent, question: frame.question?.text ?? '' },
    candidates: candidatesOf(turn.bot, turn.state.stack),
    fallback: fallbackTextFor(turn),
  });
}

/** Handles a message that is not for the flow's steps. */
export async function leaveScript(
  turn: Turn,
  { frame, agent }: Place,
  meaning: Exclude<Meaning, { intent: 'continue' }>,
): Promise<Progress> {
  switch (meaning.intent) {
    case 'route':
      if (meaning.heard) applyExtraction(turn, meaning.heard);
      interruptWith(turn, turn.state.stack.at(-1) ?? frame, meaning.requests);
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
