import { dueAt } from '../../engine/alarms.ts';
import type { TurnEvent } from '../../engine/events.ts';
import type { State } from '../../engine/state.ts';
import type { Input } from '../../engine/turn.ts';
import { timerRequest, type TurnRequest } from '../../runtime/driver.ts';
import type { ExportedConversation } from '../../runtime/durable/reader.ts';
import { UsageError } from '../../runtime/errors.ts';
import type { AnsweredTurn } from '../../store/store.ts';
import { TestFault } from '../fault.ts';
import { compare, deedsIn, endOf } from './compare.ts';
import { describe, inputsFor } from './inputs.ts';
import { modelsPartsOf, ONE_READING, type ModelsPart } from './recorded-model.ts';
import type { Played, Stage } from './stage.ts';
import { startOf } from './start.ts';

/** A timer may have been this late, or have been set this much after its turn began. */
const TIMER_SLACK_MS = 120_000;
const MIN_OVERLAP = 0.5;
/** How often a conversation is replayed with other guesses at its sensitive values. */
const MAX_RUNS = 3;

export interface Difference {
  turn: number;
  /** What came in, as it is kept. */
  input: string;
  before: string[];
  now: string[];
}

export interface Replayed {
  id: string;
  /** `reworded`: only the bot's words differ. `unsure`: it could not be followed to its end. */
  verdict: 'same' | 'reworded' | 'different' | 'unsure';
  /** The first turn that differs. Then, if only its words do, the first that goes another way. */
  differences: Difference[];
  /** For `unsure`. */
  reason?: string;
}

export interface Followed {
  result: Replayed;
  /** The turns that did what they had done, as they were played now. */
  path: (Played & { turn: AnsweredTurn })[];
}

interface Attempt extends Played {
  gap: ReturnType<typeof compare>;
  difference: Difference;
}

/**
 * Plays a stored conversation's inputs to the stage's bot, until it goes another way. `version` is
 * that bot's, unless its models are live.
 */
export async function replay(
  stage: Stage,
  stored: ExportedConversation,
  version: string | undefined,
): Promise<Replayed> {
  const { result } = await follow(stage, stored);
  const turn = result.differences.at(-1)?.turn;
  if (turn === undefined || version === undefined) return result;
  const ends = stored.turns.flatMap((each) => (each.turn <= turn && endOf(each.events)) || []);
  // The same version differs only if a model is taken to have answered as it did not.
  if (ends.some((end) => end.version !== version) || !ends.some((end) => end.modelCalls > 0))
    return result;
  const reason = `this version answered it, but a model's answer by turn ${turn} can't be worked out`;
  return { id: result.id, verdict: 'unsure', differences: [], reason };
}

export async function follow(stage: Stage, stored: ExportedConversation): Promise<Followed> {
  const reach = ({ result: { verdict, differences } }: Followed): number =>
    verdict === 'different' ? (differences.at(-1)?.turn ?? 0) : Infinity;
  const first = new Run(stage, stored, 0);
  let best = await first.play();
  // A later step may test a sensitive value, and so show that the guess was wrong.
  for (let run = 1; run < Math.min(first.guesses, MAX_RUNS) && reach(best) < Infinity; run += 1) {
    const other = await new Run(stage, stored, run).play();
    if (reach(other) > reach(best)) best = other;
  }
  return best;
}

class Run {
  /** The most values that an answer could have been. */
  guesses = 0;
  readonly #stage: Stage;
  readonly #stored: ExportedConversation;
  readonly #firstGuess: number;
  readonly #hadModel: boolean;
  readonly #differences: Difference[] = [];
  readonly #path: Followed['path'] = [];

  constructor(stage: Stage, stored: ExportedConversation, firstGuess: number) {
    this.#stage = stage;
    this.#stored = stored;
    this.#firstGuess = firstGuess;
    this.#hadModel = stored.turns.some(({ events }) => endOf(events)?.modelCalls);
  }

  async play(): Promise<Followed> {
    const { turns } = this.#stored;
    const start = startOf(this.#stage.bot, this.#stored, this.#stage.vault);
    if (typeof start === 'string') return this.#result('unsure', start);
    const parts = modelsPartsOf(turns, this.#stored.state);
    let { state } = start;
    let question: string | undefined;
    for (const [at, turn] of turns.entries()) {
      const [end, part] = [endOf(turn.events), parts[at]];
      if (at < start.from || !end || !part || wasNotTaken(turn)) continue;
      if (wasCutShort(turn)) return this.#result('unsure', `turn ${turn.turn} was cut short then`);
      try {
        const early = await this.#fireEarlyTimer(state, turn, part);
        const attempt =
          early?.gap === 'acts'
            ? early
            : await this.#bestAttempt(early?.state ?? state, turn, part, question);
        const isFirst = attempt.gap === 'words' && this.#differences.length === 0;
        if (attempt.gap === 'acts' || isFirst) this.#differences.push(attempt.difference);
        if (attempt.gap === 'acts') return this.#result('different');
        this.#path.push({ ...attempt, turn });
        ({ state } = attempt);
        ({ question } = end);
      } catch (error) {
        if (!(error instanceof TestFault)) throw error;
        return this.#result('unsure', `in turn ${turn.turn}, ${error.message}`);
      }
    }
    return this.#result(this.#differences.length > 0 ? 'reworded' : 'same');
  }

  #result(verdict: Replayed['verdict'], reason?: string): Followed {
    const { id } = this.#stored;
    const result = { id, verdict, differences: this.#differences, ...(reason && { reason }) };
    return { result, path: this.#path };
  }

  /** A timer that would now be due well before this turn. It differs only if the user would notice. */
  async #fireEarlyTimer(
    state: State,
    turn: AnsweredTurn,
    part: ModelsPart,
  ): Promise<Attempt | undefined> {
    const due = dueAt(state);
    // A recorded timer may have waited for a server that was down.
    if (due === undefined || (turn.message.due ?? turn.acceptedAt) < due + TIMER_SLACK_MS)
      return undefined;
    const silent = { ...part, events: [], replies: new Map() };
    const played = await this.#stage.play(state, timerRequest(due), {
      now: due,
      part: silent,
      reading: 0,
      hadModel: false,
    });
    const now = deedsIn(played.events, false).map(({ line }) => line);
    const difference = { turn: turn.turn, input: 'a timer, before this turn', before: [], now };
    return { ...played, gap: now.length > 0 ? 'acts' : 'same', difference };
  }

  /** Tries each value that a hidden answer, and each way that a model's reading, could have been. */
  async #bestAttempt(
    state: State,
    turn: AnsweredTurn,
    part: ModelsPart,
    question: string | undefined,
  ): Promise<Attempt> {
    const { inputs, isTested } = inputsFor(this.#stage, this.#stored.turns, {
      state,
      turn,
      question,
    });
    if (isTested) this.guesses = Math.max(this.guesses, inputs.length);
    const skipped = this.#firstGuess % inputs.length;
    const [input = turn.message.input, ...others] = [
      ...inputs.slice(skipped),
      ...inputs.slice(0, skipped),
    ];
    const first = await this.#attempt(state, turn, input, part, 0);
    const { count, branches } = first.readings;
    const tries = [
      ...Array.from({ length: count }, (_, reading) => ({ input, reading })).slice(1),
      ...others.map((other) => ({ input: other, reading: 0 })),
    ];
    let best = first;
    let rival = first.gap === 'acts' && branches > 1 ? first : undefined;
    for (const { input: tried, reading } of tries) {
      if (best.gap === 'same') break;
      const attempt = await this.#attempt(state, turn, tried, part, reading).catch(ignoreFault);
      if (attempt?.gap === 'acts' && reading > 0 && reading < branches) rival ??= attempt;
      if (attempt && closenessOf(attempt) > closenessOf(best)) best = attempt;
    }
    // Quite other words may be another branch's, while the one that was taken has changed.
    return best.gap === 'words' && rival && overlapOf(best.difference) < MIN_OVERLAP ? rival : best;
  }

  async #attempt(
    state: State,
    turn: AnsweredTurn,
    input: Input,
    part: ModelsPart,
    reading: number,
  ): Promise<Attempt> {
    const { system, maxSteps, args, session, due: recordedDue = turn.acceptedAt } = turn.message;
    const due = dueAt(state);
    const isDue = due !== undefined && due < recordedDue + TIMER_SLACK_MS;
    const request: TurnRequest = { input, system, maxSteps, args, session, ...(isDue && { due }) };
    const now = turn.acceptedAt;
    const unplayed: Played = { state, request, events: [], replies: [], readings: ONE_READING };
    const played =
      input.kind === 'timer' && !isDue
        ? unplayed
        : await this.#stage
            .play(state, request, { now, part, reading, hadModel: this.#hadModel })
            .catch((error: unknown): Played => {
              // The new version takes no such arg.
              if (!(error instanceof UsageError)) throw error;
              return {
                ...unplayed,
                events: [{ type: 'error', fault: 'input', text: error.message }],
              };
            });

    const withSteps = endOf(turn.events)?.version !== undefined && played.events.length > 0;
    const isHosts = (event: TurnEvent, at: number): boolean =>
      event.type === 'session' && session !== undefined && at === 0;
    const [before = [], after = []] = [turn.events, played.events].map((events) =>
      deedsIn(
        events.filter((event, at) => !isHosts(event, at)),
        withSteps,
      ),
    );
    const usedModel = [turn.events, played.events].some((events) => endOf(events)?.modelCalls);
    const gap = compare(before, after, (agent) => usedModel && this.#stage.writesFreely(agent));
    const difference = {
      turn: turn.turn,
      input: describe(turn.message.input),
      before: before.map(({ line }) => line),
      now: after.map(({ line }) => line),
    };
    return { ...played, gap, difference };
  }
}

/** Of attempts that all differ, the one that shares most with the record is shown. */
function closenessOf({ gap, difference }: Attempt): number {
  return { same: 4, words: 2, acts: 0 }[gap] + overlapOf(difference);
}

/** The share of the recorded words that are still there. */
function overlapOf({ before, now }: Difference): number {
  const [was = [], is = []] = [before, now].map((lines) =>
    lines.flatMap((line) =>
      line
        .toLowerCase()
        .split(/[^\p{L}\p{N}]+/u)
        .slice(1)
        .filter(Boolean),
    ),
  );
  return was.filter((word) => is.includes(word)).length / Math.max(was.length, 1);
}

function ignoreFault(error: unknown): undefined {
  if (!(error instanceof TestFault)) throw error;
  return undefined;
}

/** It left the conversation as it was, for a reason that lies outside the bot's steps. */
function wasNotTaken({ events }: AnsweredTurn): boolean {
  return events.some(
    (event) =>
      (event.type === 'end' && event.dropped === true) ||
      (event.type === 'guardrail' && event.on === 'input' && event.verdict === 'block'),
  );
}

function wasCutShort({ events }: AnsweredTurn): boolean {
  return events.some(
    (event) =>
      (event.type === 'end' && event.status === 'interrupted') ||
      (event.type === 'error' && event.fault === 'model' && (endOf(events)?.modelCalls ?? 0) > 0),
  );
}
