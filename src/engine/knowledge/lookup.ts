import type { JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import type { Agent, KbAgent } from '../../program/bot.ts';
import { ModelError } from '../errors.ts';
import type { ToolOutcome } from '../ports.ts';
import { addSources } from '../speech.ts';
import { traceStep, type Turn } from '../turn.ts';
import { answerFromKb, type KbAnswer } from './answer.ts';
import { passageAsJson } from './passages.ts';

export const NO_ANSWER = 'It found no answer.';

/** A kb agent as a tool: it says nothing, and the caller's next words cite what it found. */
export async function lookUp(
  turn: Turn,
  agent: KbAgent,
  caller: Agent,
  args: JsonObject,
): Promise<ToolOutcome> {
  traceLookup(turn, agent);
  const documents = args.documents === undefined ? undefined : [args.documents].flat().map(show);
  const query = { text: show(args.question ?? null), documents };
  const form = agent.answer ?? (caller.type === 'llm' ? 'passages' : 'written');
  try {
    const found = await answerFromKb(turn, agent, query, form);
    if (!found) return { ok: false, error: NO_ANSWER, printed: '' };
    addSources(turn, found);
    const { passages = [], ...rest } = fieldsOfAnswer(found, form);
    // A model already has the passages in `result`.
    return { ok: true, value: caller.type === 'llm' ? rest : { ...rest, passages }, printed: '' };
  } catch (error) {
    if (error instanceof ModelError) return { ok: false, error: error.message, printed: '' };
    if (turn.signal.aborted) return { ok: false, error: 'It was interrupted.', printed: '' };
    throw error;
  }
}

/** A kb agent mostly works for others, with no frame of its own. Coverage must count that too. */
export function traceLookup(turn: Turn, agent: Agent): void {
  const work = agent.program.at(-1);
  if (agent.type === 'kb' && work) traceStep(turn, agent, work);
}

/** What the steps can read from a kb agent's answer. */
export function fieldsOfAnswer(answer: KbAnswer, form: KbAgent['answer']): JsonObject {
  const { text, sources, proof } = answer;
  const passages = answer.passages.map(passageAsJson);
  const result = form === 'passages' && passages.length > 0 ? passages : text;
  return { result, sources, passages, proof };
}
