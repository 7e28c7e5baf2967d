import type { Agent } from '../../spec/bot.ts';
import { readerFor } from '../calls/model.ts';
import type { Turn } from '../turn.ts';
import { understandByModel } from './by-model.ts';
import type { Candidate } from './candidates.ts';
import { withVectors } from './embedding.ts';
import { understandExactly } from './exactly.ts';
import { understandOffline } from './offline.ts';
import { openingsAtStart } from './openings.ts';
import type { Meaning, Option, Situation, Task } from './situation.ts';
import { userWords } from '../state.ts';

interface Scope {
  task?: Task;
  candidates: Candidate[];
  fallback?: string;
}

/** What the current message means, at the cost of one model call or none. */
export async function understand(turn: Turn, agent: Agent, scope: Scope): Promise<Meaning> {
  const { state } = turn;
  const text = userWords(state);
  const situation: Situation = {
    state,
    reader: turn.reader,
    text,
    isClick: state.message?.click !== undefined,
    task: scope.task,
    options: await Promise.all(scope.candidates.map((each) => optionOf(turn, each, text))),
    fallback: scope.fallback,
  };

  const certain = await withVectors(turn, (vectors) =>
    understandExactly({ ...situation, vectors }),
  );
  if (certain) return certain;
  const caller = readerFor(turn, agent);
  const proposed = caller && (await understandByModel(turn, caller, situation));
  return proposed ?? withVectors(turn, (vectors) => understandOffline({ ...situation, vectors }));
}

async function optionOf(turn: Turn, candidate: Candidate, text: string): Promise<Option> {
  const { agent } = candidate;
  return {
    ...candidate,
    openings: openingsAtStart(turn.bot, turn.state, agent),
    passages: agent.type === 'kb' ? await turn.ports.knowledge.search(agent, { text }, turn) : [],
  };
}
