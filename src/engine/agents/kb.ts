import type { JsonObject } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import type { Agent, KbAgent } from '../../program/bot.ts';
import { ModelError } from '../errors.ts';
import { answerFromKb, type KbAnswer } from '../knowledge/answer.ts';
import { passageAsJson } from '../knowledge/passages.ts';
import type { Place } from '../place.ts';
import type { ToolOutcome } from '../ports.ts';
import { apologise, awaitUser, say } from '../speech.ts';
import { finish } from '../stack.ts';
import { userWords } from '../state.ts';
import type { Progress, Turn } from '../turn.ts';

const NO_ANSWER = 'It found no answer.';

/** A kb agent that was called or handed to: it answers the current message, or passes. */
export async function answer(turn: Turn, { frame, agent }: Place<KbAgent>): Promise<Progress> {
  if (!turn.state.message) return awaitUser(turn, frame);
  turn.unread = false;

  const form = agent.answer ?? 'written';
  const found = await answerFromKb(turn, agent, { text: userWords(turn.state) }, form);
  if (found) {
    say(turn, agent.name, found.text, { sources: found.sources });
    finish(turn, { status: 'success', message: found.text, fields: fieldsOf(found, form) });
    return 'go-on';
  }
  turn.state.misses += 1;
  finish(turn, { status: 'error', message: NO_ANSWER, apology: 'no_answer' });
  // An ensemble has its fallback for this, and a caller its steps.
  const below = turn.state.stack.at(-1);
  if ((!below || below.interrupted) && turn.owesReply) apologise(turn, agent.name, 'no_answer');
  return 'go-on';
}

/** A kb agent as a tool: it says nothing, and the caller's next words cite what it found. */
export async function lookUp(
  turn: Turn,
  agent: KbAgent,
  caller: Agent,
  args: JsonObject,
): Promise<ToolOutcome> {
  traceConsulted(turn, agent);
  const documents = args.documents === undefined ? undefined : [args.documents].flat().map(show);
  const form = agent.answer ?? (caller.type === 'llm' ? 'passages' : 'written');
  try {
    const found = await answerFromKb(
      turn,
      agent,
      { text: show(args.question ?? null), documents },
      form,
    );
    if (!found) return { ok: false, error: NO_ANSWER, printed: '' };
    turn.consulted.push(...found.sources);
    const { passages, ...rest } = fieldsOf(found, form);
    // A model needs the passages once.
    const value = caller.type === 'llm' ? rest : { ...rest, passages: passages ?? [] };
    return { ok: true, value, printed: '' };
  } catch (error) {
    if (!(error instanceof ModelError) && !turn.signal.aborted) throw error;
    return {
      ok: false,
      error: error instanceof ModelError ? error.message : 'It was interrupted.',
      printed: '',
    };
  }
}

/** A kb agent mostly works for others, with no frame of its own. Coverage must hear of it too. */
export function traceConsulted(turn: Turn, { name, program }: Agent): void {
  const work = program.find(({ op }) => op === 'work');
  if (turn.trace && work) turn.emit({ type: 'step', agent: name, id: work.id });
}

function fieldsOf(
  { text, passages, sources, proof }: KbAnswer,
  form: KbAgent['answer'],
): JsonObject {
  const data = passages.map(passageAsJson);
  return {
    result: form === 'passages' && data.length > 0 ? data : text,
    sources,
    passages: data,
    proof,
  };
}
