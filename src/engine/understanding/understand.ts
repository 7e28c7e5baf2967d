import type { Agent } from '../../program/bot.ts';
import { readerFor } from '../model/call.ts';
import { userWords } from '../state.ts';
import type { Turn } from '../turn.ts';
import { understandByModel } from './by-model.ts';
import type { Candidate } from './candidates.ts';
import { withVectors } from './embedding.ts';
import { exactAnswer, exactRequest } from './exact-match.ts';
import { lookaheadAtStart } from './lookahead.ts';
import { understandOffline } from './offline.ts';
import { shortlist } from './shortlist.ts';
import type { Meaning, Option, Situation, Task } from './situation.ts';

interface Scope {
  task?: Task;
  candidates: Candidate[];
  fallback?: string;
  /** More words to shortlist the candidates by. */
  hint?: string;
  /** False when other words may be said before a kb agent's answer. */
  mayStream?: boolean;
}

/** What the current message means, at the cost of one model call or none. */
export async function understand(turn: Turn, agent: Agent, scope: Scope): Promise<Meaning> {
  const { bot, state, reader } = turn;
  const { task, fallback, hint = '', mayStream } = scope;
  const text = userWords(state);
  const caller = readerFor(turn, agent);
  const candidates = caller
    ? await shortlist(turn, scope.candidates, `${text} ${hint}`.trim())
    : scope.candidates;
  const options = candidates.map((candidate): Option => ({
    ...candidate,
    lookahead: lookaheadAtStart(bot, state, candidate.agent),
    passages: [],
  }));
  const isClick = state.message?.click !== undefined;
  const situation: Situation = { state, reader, text, isClick, task, options, fallback };
  const read = <T>(reading: (situation: Situation) => T): Promise<T> =>
    withVectors(turn, (vectors) => reading({ ...situation, vectors }));

  const answer = await read(exactAnswer);
  if (answer) return answer;
  await findPassages(turn, options, text);
  return (
    (await read(exactRequest)) ??
    (caller && (await understandByModel(turn, caller, situation, { mayStream }))) ??
    read(understandOffline)
  );
}

async function findPassages(turn: Turn, options: Option[], text: string): Promise<void> {
  await Promise.all(
    options.map(async (option) => {
      if (option.agent.type !== 'kb') return;
      option.passages = await turn.ports.knowledge.search(option.agent, { text }, turn);
    }),
  );
}
