import type { TurnEvent } from '../../engine/events.ts';
import type { Ports, Tools } from '../../engine/ports.ts';
import type { State } from '../../engine/state.ts';
import { own } from '../../json/json.ts';
import { MemoryBackend } from '../../runtime/memory-backend.ts';
import { playMove } from '../conversation.ts';
import type { AgentStandIn, Move, Setup, ToolStandIn } from '../format/test.ts';
import { outcomeOf, withAgentStandIns, withVerdictStandIns } from '../stand-ins.ts';
import type { SearchSpace } from './search-space.ts';

/** A conversation so far, with the stand-ins that it has used. It is never changed, so it can fork. */
export interface SearchPath {
  setup: Setup;
  moves: Move[];
  state: State;
  now: number;
  /** The events of its last move. */
  events: TurnEvent[];
}

export interface SearchContext {
  space: SearchSpace;
  /** Offline ports. Their tools are never called. */
  ports: Ports;
  signal: AbortSignal;
}

/** Which stand-in to take at each point of a turn where there is a choice. */
interface Choices {
  calls: number[];
  agents: Record<string, number>;
}

const MAX_VARIED_CALLS = 8;

/** Yields each way that a move can go, for each result of the tools and agents that it calls. */
export async function* advance(
  from: SearchPath,
  move: Move,
  context: SearchContext,
): AsyncGenerator<SearchPath> {
  const queue: Choices[] = [{ calls: [], agents: {} }];
  for (const choices of queue) {
    const { path, called, entered } = await play(from, move, choices, context);
    yield path;
    const { tools, agents } = context.space;
    for (const [at, tool] of called.slice(0, MAX_VARIED_CALLS).entries()) {
      if (at < choices.calls.length) continue;
      const before = Array.from({ length: at }, (_, each) => choices.calls[each] ?? 0);
      for (const other of othersOf(tools.get(tool))) {
        queue.push({ ...choices, calls: [...before, other] });
      }
    }
    for (const agent of entered.filter((name) => own(choices.agents, name) === undefined)) {
      for (const other of othersOf(agents.get(agent))) {
        queue.push({ ...choices, agents: { ...choices.agents, [agent]: other } });
      }
    }
  }
}

function othersOf(options: unknown[] = []): number[] {
  return [...options.keys()].slice(1);
}

async function play(
  from: SearchPath,
  move: Move,
  choices: Choices,
  { space, ports, signal }: SearchContext,
): Promise<{ path: SearchPath; called: string[]; entered: string[] }> {
  const called: string[] = [];
  const given = new Map(Object.entries(from.setup.tools));
  const tools: Tools = {
    isTrusted: (tool, args) => ports.tools.isTrusted(tool, args),
    call(tool) {
      const choice = choices.calls[called.push(tool) - 1] ?? 0;
      const standIn: ToolStandIn = space.tools.get(tool)?.[choice] ?? { returns: 'ok' };
      const earlier = given.get(tool);
      given.set(tool, [...(Array.isArray(earlier) ? earlier : []), standIn]);
      return Promise.resolve(outcomeOf(standIn));
    },
  };
  const standIns = [...space.agents].map(([name, options]): [string, AgentStandIn] => [
    name,
    own(from.setup.agents, name) ?? options[own(choices.agents, name) ?? 0] ?? { args: {} },
  ]);

  const events: TurnEvent[] = [];
  const clock = { now: from.now };
  const loaded = {
    bot: withAgentStandIns(space.bot, Object.fromEntries(standIns)),
    ports: { ...ports, model: withVerdictStandIns(ports), tools, now: () => clock.now },
    closed: signal,
  };
  const backend = new MemoryBackend(loaded, from.state, { trace: true });
  await playMove(backend, clock, move, events);

  const fresh = standIns.filter(
    ([name]) =>
      !own(from.setup.agents, name) &&
      events.some((event) => event.type === 'step' && event.agent === name),
  );
  const agents = { ...from.setup.agents, ...Object.fromEntries(fresh) };
  const setup = { ...from.setup, tools: Object.fromEntries(given), agents };
  const path = {
    setup,
    moves: [...from.moves, move],
    state: backend.state,
    now: clock.now,
    events,
  };
  return { path, called, entered: fresh.map(([name]) => name) };
}
