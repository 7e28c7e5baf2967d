import { setImmediate } from 'node:timers/promises';
import { holds } from '../../engine/evaluate.ts';
import type { TurnEvent } from '../../engine/events.ts';
import type { Vault } from '../../engine/ports.ts';
import type { State, Value } from '../../engine/state.ts';
import { effectsOf } from '../../program/effects.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { initialState } from '../../runtime/initial-state.ts';
import { keysReachedBy, pointsOf } from '../coverage/coverage.ts';
import type { Move, Setup } from '../format/test.ts';
import { distinct } from '../samples/reads.ts';
import { advance, type SearchContext, type SearchPath } from './advance.ts';
import { deskMovesAt, movesAt } from './moves.ts';

/** What the searches of one bot share. */
export interface SearchProgress {
  /** The keys of the points that no path has reached yet. */
  wanted: Set<string>;
  /** Each was the first to reach some point. */
  paths: SearchPath[];
  /** The first failed turn at each agent. */
  errors: Map<string, Extract<TurnEvent, { type: 'error' }>>;
}

export interface Search {
  setups: Setup[];
  /** It stops once these are reached. */
  keys: string[];
  /** Whether values that no condition tells apart yet still make two states differ. */
  isFine: boolean;
  /** The budget, in turns. A long turn counts as several. */
  work: number;
}

const MAX_MOVES = 40;
const MAX_FORKS = 200;
const EVENTS_PER_TURN = 200;
const MAX_STATES_PER_PLACE = { coarse: 12, fine: 100 };

/** Goes breadth first, so the first path to a point is a shortest one. Returns the work done. */
export async function search(
  { setups, keys, isFine, work }: Search,
  progress: SearchProgress,
  context: SearchContext,
): Promise<number> {
  const { bot } = context.space;
  const tests = [...bot.agents.values()].flatMap(({ program }) => program.flatMap(testsIn));
  const seen = new Map<string, Set<string>>();
  const queue = setups.map((setup): SearchPath => {
    const state = { ...initialState(bot, setup, context.ports.vault), id: 'test' };
    return { setup, moves: [], state, now: setup.now ?? 0, events: [] };
  });

  function isNew({ state: sealed, setup }: SearchPath): boolean {
    const place = placeIn(sealed) + JSON.stringify([setup.args, sealed.session]);
    const states = seen.get(place) ?? new Set();
    const count = states.size;
    if (count >= MAX_STATES_PER_PLACE[isFine ? 'fine' : 'coarse']) return false;
    const state = unsealed(sealed, context.ports.vault);
    const values = Object.entries(state.values).map(([key, { value }]) => [key, value]);
    const outlook = isFine
      ? [values.sort(), Object.entries(state.results).sort(), setup.agents]
      : tests.map((test) => Number(holds({ bot: context.space.bot, state }, test)));
    seen.set(place, states.add(JSON.stringify(outlook)));
    return states.size > count;
  }

  // A reminder is sent as an event only once no conversation has been found that schedules it.
  const scheduled = [...bot.agents.values()].flatMap(({ program }) =>
    program.flatMap((step) => effectsOf(step).schedules?.event ?? []),
  );
  const sendable = bot.events.filter((name) => isFine || !scheduled.includes(name));
  const ofHandlers = pointsOf(bot).filter(({ agent }) => sendable.includes(agent));

  function movesFrom({ state, now }: SearchPath): Move[] {
    const open = ofHandlers.filter(({ key }) => progress.wanted.has(key));
    const events = [...new Set(open.map(({ agent }) => agent))];
    const others = deskMovesAt(state, now, context.space, events);
    return state.escalation ? others : distinct([...others, ...movesAt(state, now, context.space)]);
  }

  let done = 0;
  for (const from of queue) {
    // Yields to the event loop, so that Ctrl-C is handled. No turn here does any I/O.
    await setImmediate();
    for (const move of movesFrom(from)) {
      if (done >= work || !keys.some((key) => progress.wanted.has(key))) return done;
      let forks = 0;
      for await (const path of advance(from, move, context)) {
        context.signal.throwIfAborted();
        done += Math.ceil(path.events.length / EVENTS_PER_TURN);
        const outcome = note(path, progress, context);
        const goesOn = outcome !== 'failed' && (isNew(path) || outcome === 'found');
        if (goesOn && path.moves.length < MAX_MOVES) queue.push(path);
        forks += 1;
        if (forks >= MAX_FORKS || done >= work) break;
      }
    }
  }
  return done;
}

function note(
  path: SearchPath,
  progress: SearchProgress,
  { space }: SearchContext,
): 'failed' | 'found' | 'known' {
  const error = path.events.find((event) => event.type === 'error');
  if (error) {
    const before = path.events.slice(0, path.events.indexOf(error));
    const agent = before.findLast((event) => event.type === 'step')?.agent ?? '';
    if (!progress.errors.has(agent)) progress.errors.set(agent, error);
    return 'failed';
  }
  const keys = path.events.flatMap((event) => keysReachedBy(space.bot, event));
  if (keys.filter((key) => progress.wanted.delete(key)).length === 0) return 'known';
  progress.paths.push(path);
  return 'found';
}

/** Every value of a sensitive arg has the same placeholder, and a condition can tell them apart. */
function unsealed(state: State, vault: Vault): State {
  const values = Object.entries(state.values).map(([key, held]): [string, Value] => [
    key,
    held.sealed === undefined ? held : { ...held, value: vault.open(held.sealed) ?? null },
  ]);
  return { ...state, values: Object.fromEntries(values) };
}

function placeIn({ stack, misses, timer, escalation, events }: State): string {
  const frames = stack.map(({ agent, at, returns, tries, loops, wait }) => {
    const itemsDone = loops.map(({ results }) => results.length);
    const page = wait?.for === 'value' ? wait.page : undefined;
    return [agent, at, returns, tries, itemsDone, wait?.for === 'confirmation', page];
  });
  const desk = [escalation && escalation.person !== undefined, events?.map(({ name }) => name)];
  return JSON.stringify([frames, misses > 0, timer?.fired, desk]);
}

/** The parts of a step's condition that outlast the message. */
function testsIn(step: Instruction): Expression[] {
  const { condition } = effectsOf(step);
  const isLasting = (part: Expression): boolean =>
    flatten(part).every(({ kind }) => kind !== 'claims' && kind !== 'clicks' && kind !== 'input');
  return condition ? flatten(condition).filter(isLasting) : [];
}
