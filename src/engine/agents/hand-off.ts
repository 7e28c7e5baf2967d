import type { JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import { agentNamed } from '../../program/bot.ts';
import { BOUNDS } from '../bounds.ts';
import { unwindTo } from '../stack.ts';
import type { Frame, TaskRequest } from '../state.ts';
import type { Turn } from '../turn.ts';
import { candidatesOf, titleOf, type Candidate } from '../understanding/candidates.ts';
import { MOST_CANDIDATES } from '../understanding/shortlist.ts';
import { understand } from '../understanding/understand.ts';
import { interruptWith } from './dispatch.ts';

/** Who is to have the message after a `hand_off`, or what the model is told if no one is. */
export async function takersOf(turn: Turn, args: JsonObject): Promise<TaskRequest[] | string> {
  if (turn.counts.handOffs >= BOUNDS.handOffs)
    return 'No more hand-offs in this turn. Answer the user.';
  const candidates = candidatesOf(turn.bot, turn.state.stack);
  if (candidates.length > MOST_CANDIDATES)
    return takersByNeed(turn, candidates, show(args.need ?? null));
  const next = candidates.find((candidate) => candidate.agent.name === args.agent);
  return next
    ? [{ path: next.path, text: turn.state.message?.text ?? '' }]
    : `There is no agent ${JSON.stringify(args.agent ?? '')} to hand to.`;
}

export function handOff(turn: Turn, frame: Frame, requests: TaskRequest[], resumes: boolean): void {
  turn.counts.handOffs += 1;
  // Whoever started this task: an ensemble, or a task that it interrupted.
  const host = turn.state.stack.findLast(
    (below) => below.interrupted === true || turn.bot.agents.get(below.agent)?.type === 'ensemble',
  );
  if (resumes || !host) {
    interruptWith(turn, frame, requests);
  } else {
    unwindTo(turn, host);
    host.queue.unshift(...requests);
  }
}

/** They were too many to list, so the model has said only what the user needs. */
async function takersByNeed(
  turn: Turn,
  candidates: Candidate[],
  need: string,
): Promise<TaskRequest[] | string> {
  const ensemble = agentNamed(turn.bot, candidates[0]?.path[0] ?? '');
  const meaning = await understand(turn, ensemble, { candidates, hint: need, mayStream: false });
  if (meaning.intent === 'route') return meaning.requests;
  if (meaning.intent !== 'ambiguous') return 'No other agent does that. Answer the user.';
  const titles = meaning.requests.map(({ path }) =>
    titleOf(agentNamed(turn.bot, path.at(-1) ?? '')),
  );
  return `Ask the user which of these is meant: ${JSON.stringify(titles)}`;
}
