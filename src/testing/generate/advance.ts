import type { TurnEvent } from '../../engine/events.ts';
import type { Ports, Tools } from '../../engine/ports.ts';
import type { State } from '../../engine/state.ts';
import { own } from '../../json/json.ts';
import { MemoryBackend } from '../../runtime/memory-backend.ts';
import { playMove } from '../conversation.ts';
import type { AgentStandIn, Move, Setup, ToolStandIn } from '../format/test.ts';
import { outcomeOf, withAgentStandIns } from '../stand-ins.ts';
import type { World } from './world.ts';

/** A conversation so far, with the stand-ins that it has used. It is never changed, so it can fork. */
export interface Path {
  setup: Setup;
  moves: Move[];
  state: State;
  now: number;
  /** Of its last move. */
  events: TurnEvent[];
}

export interface Stage {
  world: World;
  /** Offline ones. Their tools are never called. */
  ports: Ports;
  signal: AbortSignal;
}

/** Which stand-in to take at each point of a turn where there is a choice. */
interface Choices {
  calls: number[];
  agents: Record<string, number>;
}

const MOST_CALLS_VARIED = 8;

/** Each way that a move can go, as the tools and agents that it calls give one result or another. */
export async function* advance(from: Path, move: Move, stage: Stage): AsyncGenerator<Path> {
  const queue: Choices[] = [{ calls: [], agents: {} }];
  for (const choices of queue) {
    const { path, called, entered } = await play(from, move, choices, stage);
    yield path;
    const { tools, agents } = stage.world;
    for (const [at, tool] of called.slice(0, MOST_CALLS_VARIED).entries()) {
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
  from: Path,
  move: Move,
  choices: Choices,
  { world, ports, signal }: Stage,
): Promise<{ path: Path; called: string[]; entered: string[] }> {
  const called: string[] = [];
  const given = new Map(Object.entries(from.setup.tools));
  const tools: Tools = {
    isTrusted: (tool, args) => ports.tools.isTrusted(tool, args),
    call(tool) {
      const choice = choices.calls[called.push(tool) - 1] ?? 0;
      const standIn: ToolStandIn = world.tools.get(tool)?.[choice] ?? { returns: 'ok' };
      const earlier = given.get(tool);
      given.set(tool, [...(Array.isArray(earlier) ? earlier : []), standIn]);
      return Promise.resolve(outcomeOf(standIn));
    },
  };
  const standIns = [...world.agents].map(([name, options]): [string, AgentStandIn] => [
    name,
    own(from.setup.agents, name) ?? options[own(choices.agents, name) ?? 0] ?? { args: {} },
  ]);

  const events: TurnEvent[] = [];
  const clock = { now: from.now };
  const loaded = {
    bot: withAgentStandIns(world.bot, Object.fromEntries(standIns)),
    ports: { ...ports, tools, now: () => clock.now },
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
