import type { Json, JsonSchema } from '../../json/json.ts';
import { show } from '../../json/show.ts';
import type { LlmAgent } from '../../program/bot.ts';
import { objectOf, seekAnswer, type Caller } from '../model/call.ts';
import type { Place } from '../place.ts';
import { apologise, say } from '../speech.ts';
import { finish } from '../stack.ts';
import type { Progress, Turn } from '../turn.ts';
import { addNote, notePassages, NOTES, requestFor } from './llm-prompt.ts';
import { openRound, roundsOf } from './llm-round.ts';

/** A function agent's own work: one model call, which gives its result or asks for tools. */
export async function compute(
  turn: Turn,
  place: Place<LlmAgent>,
  caller: Caller,
  { returns, hasMessage }: { returns: JsonSchema; hasMessage: boolean },
): Promise<Progress> {
  const { frame, agent } = place;
  const { rounds, isOutOfSteps } = roundsOf(turn, place);
  const text = turn.state.message?.text;
  // Its input is its args, and the user's message if that was given to it or it has nothing else.
  if (rounds === 0 && text !== undefined) {
    const isCalled = frame.entry === 'called' && turn.state.stack.length > 1;
    if (agent.args.length === 0 || (hasMessage && !isCalled))
      addNote(turn, agent, 'turn', NOTES.input(text));
    await notePassages(turn, agent);
  }
  if (isOutOfSteps) {
    addNote(turn, agent, 'turn', NOTES.outOfSteps);
    turn.warn(`"${agent.name}" used its ${rounds} tool rounds, and answers with what it has.`);
  }
  const { system, messages, tools } = requestFor(turn, agent, false);
  const { answer, reply } = await seekAnswer(turn, caller, {
    name: 'result',
    system,
    messages,
    tools: isOutOfSteps ? [] : tools,
    // Providers want an object at the root.
    schema: objectOf({ result: returns }),
  });

  if (reply && !isOutOfSteps) return openRound(turn, frame, reply);
  // With no caller to read it, the result is the reply.
  const isForUser = frame.entry !== 'called' || turn.state.stack.length === 1;
  if (answer) {
    const { result = null } = answer;
    if (isForUser) say(turn, agent.name, asText(result));
    finish(turn, { status: 'success', message: '', fields: { result } });
  } else {
    if (isForUser) apologise(turn, agent.name, 'failed');
    turn.failed ||= isForUser;
    finish(turn, {
      status: 'error',
      message: `"${agent.name}" gave no result that fits its "returns".`,
    });
  }
  return 'go-on';
}

function asText(result: Json): string {
  return typeof result === 'object' ? JSON.stringify(result) : show(result);
}
