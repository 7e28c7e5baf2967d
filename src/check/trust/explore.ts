import { memo } from '../../collections.ts';
import type { PathStep, Span } from '../../diagnostics/diagnostic.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Json } from '../../json/json.ts';
import { otherwiseAgentOf, type Agent, type CompiledBot } from '../../program/bot.ts';
import { agentsConsultedBy, agentsStartedBy } from '../../program/control-flow.ts';
import { effectsOf, successorsOf, type CallEffect } from '../../program/effects.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';
import { toolCallsOf, type ToolCall } from './calls.ts';
import { outcomeOf, sessionSubject, testsIn } from './conditions.ts';
import { calleeOf } from './inflow.ts';
import { conditionFor, holdsIn, isRefused, worldsAfter, type World } from './worlds.ts';

/*
 * Follows every path through a bot for some values of its session, as the scheduler would. An agent
 * or subflow is followed once for each world that it starts in, and its endings go to all who wait.
 */

export interface Exploration {
  /** The calls of steps and scripts that can be refused, each with its shortest way there. */
  refusals: Map<ToolCall, { world: World; path: PathStep[] }>;
  /** Each world that a `set` can leave. */
  writes: { step: Instruction; world: World }[];
  /** The agents that were about to start, and whose `requires` did not hold. */
  stopped: Set<Agent>;
  /** False if there were too many paths to follow. */
  isComplete: boolean;
}

/** A path, from its last step backwards. */
interface Trail extends PathStep {
  before?: Trail;
  isWrite?: true;
}

interface Point {
  world: World;
  trail?: Trail;
  /** The call that ended last, which a branch may test. */
  ended?: { name: string; isSuccess: boolean };
}

interface Ending extends Point {
  isSuccess: boolean;
}

interface Run {
  id: number;
  agent: Agent;
  /** The agents whose `requires` are tested before each step. */
  guards: Agent[];
  /** Of a subflow: the run of its agent. */
  root?: Run;
  endings: Map<string, Ending>;
  waiting: ((ending: Ending) => void)[];
}

const MAX_POINTS = 200_000;

const stepCallsOf = memo(
  (bot: CompiledBot) =>
    new Map(toolCallsOf(bot).flatMap((call) => (call.by === 'model' ? [] : [[call.step, call]]))),
);
const keyOf = memo((world: World) =>
  JSON.stringify([...world.values()].map((value) => ({ value }))),
);

/** `interrupters` may start at any time, so each of them starts in these worlds too. */
export function explore(
  bot: CompiledBot,
  start: Agent,
  worlds: World[],
  interrupters: string[] = [],
): Exploration {
  return new Explorer(bot).from(start, worlds, interrupters);
}

class Explorer {
  readonly #bot: CompiledBot;
  readonly #found: Omit<Exploration, 'isComplete'> = {
    refusals: new Map(),
    writes: [],
    stopped: new Set(),
  };
  readonly #runs = new Map<string, Run>();
  readonly #seen = new Set<string>();
  readonly #queue: (() => void)[] = [];

  constructor(bot: CompiledBot) {
    this.#bot = bot;
  }

  from(start: Agent, worlds: World[], interrupters: string[]): Exploration {
    for (const world of worlds) this.#enter(start.name, [], { world });
    for (const { name, span } of interrupters.flatMap((each) => this.#bot.agents.get(each) ?? [])) {
      const trail = after(undefined, span, `${quote(name)} can start at any time`);
      for (const world of worlds) this.#enter(name, [], { world, trail });
    }
    for (const task of this.#queue) task();
    return { ...this.#found, isComplete: this.#seen.size < MAX_POINTS };
  }

  #enter(name: string, outer: Agent[], point: Point): Run | undefined {
    const agent = this.#bot.agents.get(name);
    if (!agent) return undefined;
    const guards = agent.guard && !outer.includes(agent) ? [...outer, agent] : outer;
    const key = JSON.stringify([name, guards.map((each) => each.name).sort(), keyOf(point.world)]);
    return this.#runFor(key, { agent, guards }, (run) => this.#admit(run, point));
  }

  #runFor(key: string, of: Pick<Run, 'agent' | 'guards' | 'root'>, begin: (run: Run) => void): Run {
    const known = this.#runs.get(key);
    if (known) return known;
    const run: Run = { ...of, id: this.#runs.size, endings: new Map(), waiting: [] };
    this.#runs.set(key, run);
    this.#queue.push(() => begin(run));
    return run;
  }

  #admit(run: Run, { world, trail }: Point): void {
    const { agent } = run;
    const { guard } = agent;
    const holds = !guard || holdsIn(world, guard.requires);
    if (holds !== false) this.#visit(run, 0, { world, trail });
    if (!guard || holds) return;
    if (holds === false) this.#found.stopped.add(agent);
    this.#end(run, { world, trail }, false);
    const other = otherwiseAgentOf(agent);
    if (other === undefined) return;
    const note = `the "requires" of ${quote(agent.name)} does not hold, so ${quote(other)} runs`;
    const first = { world, trail: after(trail, guard.requires.span, note) };
    this.#await(run, this.#enter(other, [], first), first, (point) => this.#visit(run, 0, point));
  }

  /** Goes on with each ending of the callee after which the caller's guards still hold. */
  #await(run: Run, callee: Run | undefined, from: Point, then: (ending: Ending) => void): void {
    const isSubflow = callee?.root !== undefined;
    const resume = ({ world, trail, isSuccess }: Ending): void => {
      const isBarred = ({ guard }: Agent): boolean =>
        guard !== undefined && holdsIn(world, guard.requires) === false;
      if (!isSubflow && run.guards.some(isBarred)) return;
      // The callee's own trail begins with the first caller's.
      let write = keyOf(world) === keyOf(from.world) ? undefined : trail;
      while (write && !write.isWrite) write = write.before;
      then({ world, isSuccess, trail: write ? { ...write, before: from.trail } : from.trail });
    };
    callee?.waiting.push(resume);
    for (const ending of callee?.endings.values() ?? []) resume(ending);
  }

  #end(run: Run, point: Point, isSuccess: boolean): void {
    const key = `${keyOf(point.world)} ${isSuccess}`;
    if (run.endings.has(key)) return;
    const ending = { ...point, isSuccess };
    run.endings.set(key, ending);
    for (const resume of run.waiting) this.#queue.push(() => resume(ending));
  }

  #visit(run: Run, index: number, point: Point): void {
    const step = run.agent.program[index];
    const key = JSON.stringify([run.id, index, keyOf(point.world), point.ended]);
    if (!step || this.#seen.has(key) || this.#seen.size >= MAX_POINTS) return;
    this.#seen.add(key);
    this.#queue.push(() => this.#step(run, index, step, point));
  }

  #step(run: Run, index: number, step: Instruction, point: Point): void {
    const { world, trail } = point;
    const { call, canEnd, schedules } = effectsOf(step);
    this.#digress(run, index, step, point);
    if (schedules) this.#handle(schedules.event, step, point);
    if (canEnd && step.op !== 'return' && (!call || call.kind === 'tool'))
      this.#end(run, point, false);

    const toolCall = stepCallsOf(this.#bot).get(step);
    if (toolCall && isRefused(toolCall, world, this.#bot)) {
      const { refusals } = this.#found;
      if (!refusals.has(toolCall)) refusals.set(toolCall, { world, path: pathOf(trail) });
      if (call) this.#afterCall(run, index, call, { ...point, isSuccess: false });
    } else if (call?.kind === 'person' || call?.kind === 'event') {
      if (call.hasTimeLimit) this.#afterCall(run, index, call, { ...point, isSuccess: false });
      const goOn = (last: Point): void =>
        this.#afterCall(run, index, call, { ...last, isSuccess: true });
      if (call.kind === 'person') goOn(point);
      else this.#await(run, this.#handle(call.name, step, point), point, goOn);
    } else if (call && call.kind !== 'tool') {
      this.#call(
        run,
        index,
        call,
        { world, trail: after(trail, step.span, calling(run, call)) },
        point,
      );
    } else if (step.op === 'branch') {
      this.#branch(run, index, step, point);
    } else if (step.op === 'setSession') {
      const names = step.values.map(({ name }) => quote(sessionSubject(name))).join(', ');
      const set: Trail = { ...after(trail, step.span, `this sets ${names}`), isWrite: true };
      for (const next of worldsAfter(step.values, world, run.agent, this.#bot)) {
        this.#found.writes.push({ step, world: next });
        this.#visit(run, index + 1, { ...point, world: next, trail: set });
      }
    } else if (step.op === 'return' || step.op === 'work') {
      this.#end(run, point, step.op === 'work' || step.status === 'success');
    } else {
      const isAgain = call && point.ended?.name === call.name;
      for (const to of successorsOf(step, index)) {
        const leaves = step.op === 'jump' && step.leavesSubflows && to === step.to;
        this.#visit((leaves && run.root) || run, to, isAgain ? { world, trail } : point);
      }
    }
  }

  /** Members, fallbacks and agents that are used as tools. Each comes back to the same step. */
  #digress(run: Run, index: number, step: Instruction, point: Point): void {
    const { agent, guards } = run;
    const { call } = effectsOf(step);
    const names = [
      ...agentsStartedBy(step, agent),
      ...agentsConsultedBy(step, agent, this.#bot.tools),
    ].filter((name) => call?.kind !== 'agent' || name !== call.name);
    for (const name of names) {
      const member = 'members' in agent && agent.members.find((each) => each.agent === name);
      const note = `${quote(agent.name)} can start ${quote(name)}`;
      const trail = after(point.trail, member ? member.span : step.span, note);
      this.#await(run, this.#enter(name, guards, { world: point.world, trail }), point, (ending) =>
        this.#visit(run, index, { ...point, world: ending.world, trail: ending.trail }),
      );
    }
  }

  /** A handler is under no guard of the agent that waits for its event, or has scheduled it. */
  #handle(event: string, { span }: Instruction, { world, trail }: Point): Run | undefined {
    return this.#enter(event, [], { world, trail: after(trail, span, `${quote(event)} comes`) });
  }

  #call(run: Run, index: number, call: CallEffect, first: Point, from: Point): void {
    const { agent, guards, root = run } = run;
    const callee =
      call.kind === 'subflow'
        ? this.#runFor(
            `${root.id} ${call.start} ${keyOf(first.world)}`,
            { agent, guards, root },
            (sub) => this.#visit(sub, call.start, first),
          )
        : this.#enter(call.name, guards, first);
    this.#await(run, callee, from, (ending) => this.#afterCall(run, index, call, ending));
  }

  #afterCall(run: Run, index: number, call: CallEffect, { world, trail, isSuccess }: Ending): void {
    const ended = { name: calleeOf(call.result), isSuccess };
    if (isSuccess || call.tested) this.#visit(run, index + 1, { world, trail, ended });
    else this.#end(run, { world, trail }, false);
  }

  #branch(run: Run, index: number, step: InstructionOf<'branch'>, point: Point): void {
    const condition = conditionFor(step.condition);
    const outcome = outcomeOf(condition, (subject) => valueAt(point, subject));
    const bears = testsIn(condition).some(({ subject }) => valueAt(point, subject) !== undefined);
    const go = (to: number, note: string): void =>
      this.#visit(
        run,
        to,
        bears ? { ...point, trail: after(point.trail, step.span, note) } : point,
      );
    if (outcome !== false) go(index + 1, 'this condition holds');
    if (outcome !== true || step.tries) go(step.otherwise, 'this condition does not hold');
  }
}

function valueAt({ world, ended }: Point, subject: string): Json | undefined {
  if (world.has(subject) || !ended) return world.get(subject);
  const { name, isSuccess } = ended;
  if (subject === `${name}.success`) return isSuccess;
  if (subject === `${name}.error`) return isSuccess ? false : 'error';
  return subject === `${name}.result` && !isSuccess ? null : undefined;
}

function calling({ agent }: Run, { name }: CallEffect): string {
  return `${quote(agent.name)} calls ${quote(name)}`;
}

function after(before: Trail | undefined, span: Span, note: string): Trail {
  return { span, note, before };
}

function pathOf(last: Trail | undefined): PathStep[] {
  const path: PathStep[] = [];
  for (let at = last; at; at = at.before) path.push({ span: at.span, note: at.note });
  return path.reverse();
}
