import type { Agent, CompiledBot } from '../../spec/bot.ts';
import { successorsOf, type Instruction } from '../../spec/instruction.ts';
import { delegatesOf } from '../../spec/agents/delegates.ts';

/** A step, or an agent, which stands for the moment that it ends. */
export type Point = Instruction | Agent;

/** For each point, those that can come right after it. */
export type Paths<Node = Point> = Map<Node, Node[]>;

/** The agents that can start while this step is the agent's current one. */
export function agentsStartedBy(instruction: Instruction, agent: Agent): string[] {
  const { op } = instruction;
  const called = op === 'callAgent' ? [instruction.agent] : [];
  const listens = op === 'route' || op === 'ask' || (op === 'wait' && !instruction.leavesMessage);
  if (!listens && op !== 'callAgent') return [];
  return [...called, ...delegatesOf(agent)];
}

/** The paths through one run of an agent, into its subflows and back. */
export function pathsWithin({ program }: Agent): Paths<Instruction> {
  const paths: Paths<Instruction> = new Map();
  const stepsAt = (indexes: number[]): Instruction[] => indexes.flatMap((at) => program[at] ?? []);
  const comebacks: Paths<number> = new Map();
  for (const [index, step] of program.entries()) {
    const repeats = step.op === 'converse' || step.op === 'route';
    paths.set(step, repeats ? [step] : stepsAt(successorsOf(step, index)));
    if (step.op === 'callSubflow') link(comebacks, step.to, index + 1);
  }
  for (const [start, afterCalls] of comebacks) {
    const reached = new Set([start]);
    for (const at of reached) {
      const step = program[at];
      if (!step || (step.op === 'jump' && step.leavesSubflows && !step.tries)) continue;
      if (step.op === 'return') for (const next of stepsAt(afterCalls)) link(paths, step, next);
      for (const next of step.op === 'callSubflow' ? [at + 1] : successorsOf(step, at)) {
        reached.add(next);
      }
    }
  }
  return paths;
}

/** The paths through a whole conversation. */
export function pathsAcross(bot: CompiledBot): Paths {
  const paths: Paths = new Map();
  for (const agent of bot.agents.values()) {
    for (const [step, following] of pathsWithin(agent)) {
      for (const next of following) link(paths, step, next);
      const canEnd = !['say', 'set', 'branch', 'jump'].includes(step.op);
      if (canEnd) link(paths, step, agent);
      for (const name of agentsStartedBy(step, agent)) {
        const started = bot.agents.get(name);
        if (!started?.program[0]) continue;
        link(paths, step, started.program[0]);
        const isCallee = step.op === 'callAgent' && step.agent === name;
        for (const next of isCallee ? [...following, agent] : [step]) link(paths, started, next);
      }
    }
  }
  return paths;
}

export function reversed<Node>(paths: Paths<Node>): Paths<Node> {
  const back: Paths<Node> = new Map();
  for (const [from, following] of paths) for (const to of following) link(back, to, from);
  return back;
}

/** The steps that follow `from`, up to and including the first that `stops` on each path. */
export function stepsUntil(
  paths: Paths<Instruction>,
  from: Instruction,
  stops: (step: Instruction) => boolean,
): Instruction[] {
  const reached = new Set(paths.get(from));
  for (const step of reached) {
    if (!stops(step)) for (const next of paths.get(step) ?? []) reached.add(next);
  }
  return [...reached];
}

function link<Node>(paths: Paths<Node>, from: Node, to: Node): void {
  const following = paths.get(from);
  if (following) following.push(to);
  else paths.set(from, [to]);
}
