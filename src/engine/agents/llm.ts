import type { LlmAgent } from '../../program/bot.ts';
import { callerFor, callModel } from '../model/call.ts';
import type { Place } from '../place.ts';
import { apologise, awaitUser, say, sayPhrase, speak } from '../speech.ts';
import { finish } from '../stack.ts';
import type { Progress, Turn } from '../turn.ts';
import { compute } from './function.ts';
import { addNote, notePassages, NOTES, requestFor } from './llm-prompt.ts';
import { openRound, playRound, roundsOf } from './llm-round.ts';

/** An llm agent's own work. Each pass is one model call, or the tool calls that it asked for. */
export async function converse(turn: Turn, place: Place<LlmAgent>): Promise<Progress> {
  const { frame, agent } = place;
  if (frame.round) return playRound(turn, place, frame.round);
  const hasMessage = turn.unread !== false;
  if (!turn.unread && !agent.returns && waitsForUser(turn, place)) return awaitUser(turn, frame);
  const wasRouted = turn.unread === 'routed';
  turn.unread = false;
  delete frame.interrupted;

  const caller = callerFor(turn, agent);
  if (!caller) return giveUpOffline(turn, agent);

  if (agent.returns) return compute(turn, place, caller, { returns: agent.returns, hasMessage });
  const { rounds, isOutOfSteps } = roundsOf(turn, place);
  if (rounds === 0 && turn.state.message) await notePassages(turn, agent);
  if (isOutOfSteps) addNote(turn, agent, 'turn', NOTES.outOfSteps);
  const reply = await callModel(turn, caller, requestFor(turn, agent, wasRouted), (text) =>
    turn.emit({ type: 'delta', agent: agent.name, text }),
  );

  if (reply.calls.length > 0 && !isOutOfSteps) {
    say(turn, agent.name, reply.text, { roundOf: agent.name });
    return openRound(turn, frame, reply);
  }
  if (isOutOfSteps) {
    turn.warn(`"${agent.name}" used its ${rounds} tool rounds. Raise "max_steps" for more.`);
  }
  if (reply.outcome === 'too-long') {
    turn.warn(
      `The answer of "${agent.name}" was cut off at the model's limit. Raise "max_tokens".`,
    );
  }
  if (reply.text.trim() !== '') speak(turn, agent.name, { text: reply.text, buttons: [] });
  else if (isOutOfSteps) sayPhrase(turn, agent.name, 'out_of_steps');
  else if (reply.outcome === 'refused') sayPhrase(turn, agent.name, 'refused');
  else if (turn.owesReply) sayPhrase(turn, agent.name, rounds > 0 ? 'done' : 'fallback');
  if (isOutOfSteps && reply.text.trim() !== '') sayPhrase(turn, agent.name, 'best_so_far');
  return awaitUser(turn, frame);
}

/** With no message to answer, it still speaks, unless that would talk over a greeting or a question. */
function waitsForUser(turn: Turn, { frame, agent }: Place<LlmAgent>): boolean {
  if (frame.interrupted) return frame.question !== undefined;
  if (turn.state.message) return false;
  const last = turn.state.transcript.at(-1);
  return (
    turn.listens ||
    (last?.kind === 'bot' && last.agent === agent.name && !turn.counts.rounds.has(frame))
  );
}

function giveUpOffline(turn: Turn, agent: LlmAgent): Progress {
  const message = `"${agent.name}" is an llm agent, and there is no model. Set OPENAI_API_KEY, ANTHROPIC_API_KEY or OPENROUTER_API_KEY, or name a model.`;
  turn.failed = true;
  turn.emit({ type: 'error', fault: 'model', text: message });
  apologise(turn, agent.name, 'needs_model');
  finish(turn, { status: 'error', message });
  return 'go-on';
}
