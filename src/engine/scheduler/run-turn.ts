import { memo } from '../../collections.ts';
import { loadReader } from '../../language/reader.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { startAlone } from '../agents/dispatch.ts';
import { onSilence } from '../agents/exit.ts';
import { resetArgs } from '../args.ts';
import { BOUNDS } from '../bounds.ts';
import { ModelError, TurnError } from '../errors.ts';
import { interpret } from '../interpret.ts';
import { callerFor } from '../model/call.ts';
import { receive } from '../receive.ts';
import { restartLostTasks } from '../restart.ts';
import { acknowledge } from '../speech.ts';
import { enter } from '../stack.ts';
import { draftOf, type State } from '../state.ts';
import { newTurn, type Turn, type TurnContext } from '../turn.ts';

export const OFFLINE_WARNING =
  'No model is set, so the bot is offline: it goes by examples and descriptions, and llm agents are out. Set OPENAI_API_KEY, ANTHROPIC_API_KEY or OPENROUTER_API_KEY for more.';

export type Input =
  | { kind: 'start'; listen: boolean }
  | { kind: 'message'; text: string; images: string[] }
  /** The time in `state.timer` has come. */
  | { kind: 'timer' };

const schemasOf = memo(({ variables }: CompiledBot) => {
  const schemas = [...variables.values()].flatMap(({ schema }) => (schema ? [schema] : []));
  return [...new Map(schemas.map((schema) => [JSON.stringify(schema), schema])).values()];
});

/** The whole engine: a conversation and one input go in, events and the next conversation come out. */
export async function runTurn(before: State, input: Input, setting: TurnContext): Promise<State> {
  const began = setting.ports.now();
  const { locale, timeZone } = setting.bot;
  const reader = await loadReader(schemasOf(setting.bot), { locale, timeZone, now: began });
  const turn = newTurn(setting, draftOf(before), reader);
  turn.state.turns += 1;

  let stopped: 'interrupted' | 'failed' | undefined;
  try {
    await play(turn, input);
  } catch (error) {
    stopped = report(turn, error);
  }

  const after = stopped && !turn.hasActed ? before : turn.state;

  turn.emit({
    type: 'end',
    status: stopped ?? (turn.failed ? 'failed' : after.stack.length > 0 ? 'waiting' : 'ended'),
    modelCalls: turn.counts.modelCalls,
    tokens: turn.counts.tokens,
    ms: setting.ports.now() - began,
  });
  return after;
}

async function play(turn: Turn, input: Input): Promise<void> {
  const { state } = turn;
  turn.signal.throwIfAborted();
  if (input.kind === 'message' && input.text.length > BOUNDS.messageCharacters) {
    throw new TurnError(
      `The message has ${input.text.length} characters, and the limit is ${BOUNDS.messageCharacters}. Send a shorter one.`,
      'input',
    );
  }
  if (state.turns === 1 && isOffline(turn)) {
    turn.warn(OFFLINE_WARNING);
  }
  const restarted = restartLostTasks(turn);

  switch (input.kind) {
    case 'timer':
      await onSilence(turn);
      break;
    case 'start':
      if (state.stack.length > 0 && !restarted) return;
      turn.listens = input.listen;
      delete state.message;
      if (state.stack.length > 0) break;
      resetArgs(turn);
      enter(turn, state.alone ?? turn.bot.start, 'called');
      break;
    case 'message':
      receive(turn, input.text, input.images);
      // It answered a question that is gone.
      if (restarted) turn.unread = false;
      if (state.stack.length > 0) break;
      resetArgs(turn);
      if (state.alone === undefined) enter(turn, turn.bot.start, 'called');
      else await startAlone(turn, state.alone);
  }
  await interpret(turn);
  turn.signal.throwIfAborted();
  // Only a flow that has understood the message and waits for another may stay silent.
  if (turn.owesReply && (state.misses > 0 || state.stack.length === 0)) {
    acknowledge(turn, state.stack.at(-1)?.agent ?? turn.bot.start);
  }
}

function isOffline(turn: Turn): boolean {
  const agents = [...turn.bot.agents.values()];
  const listens = agents.some(
    ({ type, program }) =>
      type !== 'flow' || program.some(({ op }) => op === 'wait' || op === 'ask'),
  );
  return listens && agents.every((agent) => !callerFor(turn, agent));
}

function report(turn: Turn, error: unknown): 'interrupted' | 'failed' {
  if (turn.signal.aborted) return 'interrupted';
  if (error instanceof ModelError) {
    turn.emit({ type: 'error', fault: 'model', text: error.message });
  } else if (error instanceof TurnError) {
    turn.emit({ type: 'error', fault: error.fault, text: error.message });
  } else {
    throw error;
  }
  return 'failed';
}
