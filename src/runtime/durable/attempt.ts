import { messageOfError } from '../../diagnostics/thrown.ts';
import type { TurnEvent } from '../../engine/events.ts';
import { runTurn } from '../../engine/scheduler/run-turn.ts';
import type { State } from '../../engine/state.ts';
import type { Lease, TurnCommit } from '../../store/store.ts';
import type { LoadedBot } from '../ports.ts';
import { summarisersOf } from '../summariser.ts';
import type { Journal } from './journal.ts';
import { journaled } from './journaled.ts';

/** A turn that has outlived so many processes may be what kills them. */
const MOST_ATTEMPTS = 20;

export interface AttemptSetting {
  hosted: LoadedBot;
  journal: Journal;
  trace: boolean;
  /** Hears every event but `end`, which is true only once it is committed. */
  emit: (event: TurnEvent) => void;
  /** The process is giving the turn up. */
  stopping: AbortSignal;
  /** That, or its sender has interrupted it. */
  signal: AbortSignal;
}

/** Runs a claimed turn over its journal. Rejects if the claim is lost or the process is stopping. */
export async function attempt(
  claim: Lease,
  stored: State,
  setting: AttemptSetting,
): Promise<TurnCommit> {
  const { hosted, journal, trace, stopping, signal } = setting;
  const { input, system, due, asOf } = claim.message;
  if (input.kind === 'timer' && stored.timer?.at !== due) return { state: stored, events: [] };
  if (asOf !== undefined && asOf !== stored.turns) return { state: stored, events: [] };

  const events: TurnEvent[] = [];
  const emit = (event: TurnEvent): void => {
    if (isKept(event)) events.push(event);
    if (event.type !== 'end') setting.emit(event);
  };
  const ports = journaled(hosted, { journal, acceptedAt: claim.acceptedAt, stopping });
  let state = withSummariesOfFirstAttempt(stored, journal, hosted);
  try {
    if (claim.attempts > MOST_ATTEMPTS) throw new Error(`It was cut short ${MOST_ATTEMPTS} times.`);
    state = await runTurn(state, input, { bot: hosted.bot, ports, system, trace, signal, emit });
  } catch (error) {
    stopping.throwIfAborted();
    // If the journal is at fault, this rejects too.
    await journal.flush();
    const cause = messageOfError(error);
    emit({ type: 'error', fault: 'bot', text: `The turn could not be finished. ${cause}` });
    const tokens = { input: 0, output: 0, cached: 0 };
    emit({
      type: 'end',
      status: 'failed',
      modelCalls: 0,
      tokens,
      ms: Date.now() - claim.acceptedAt,
    });
  }
  stopping.throwIfAborted();

  const end = events.splice(-1);
  for (const tool of new Set(journal.toolsAhead())) {
    const text = `${tool} was called before a crash, but the turn then went another way. Check what that call did.`;
    emit({ type: 'warning', text });
  }
  // A turn that was taken back counts too, so that no idempotency key is ever used for two calls.
  return { state: { ...state, turns: stored.turns + 1 }, events: [...events, ...end] };
}

/** A summary that has landed since then would change the prompts, and so the turn. */
function withSummariesOfFirstAttempt(state: State, journal: Journal, { bot }: LoadedBot): State {
  if (summarisersOf(bot).length === 0) return state;
  const note = journal.take('summaries');
  if (note?.kind === 'summaries') return { ...state, summaries: note.summaries };
  journal.add('summaries', { kind: 'summaries', summaries: state.summaries ?? {} });
  return state;
}

/** The rest are of no use once the turn is over. */
export function isKept({ type }: TurnEvent): boolean {
  return type !== 'delta' && type !== 'progress';
}
