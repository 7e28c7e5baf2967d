import { append, closure } from '../../collections.ts';
import type { Agent, CompiledBot, Use } from '../../program/bot.ts';
import { withSubflow } from '../../program/control-flow.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';

/** Each step in a `for` whose items run side by side, with that loop and its index. */
export function* concurrentStepsOf({
  program,
}: Agent): Iterable<{ step: Instruction; loop: InstructionOf<'each'>; start: number }> {
  for (const [start, loop] of program.entries()) {
    if (loop.op !== 'each' || loop.concurrency === 1) continue;
    for (const step of program.slice(start + 1, loop.end)) yield { step, loop, start };
  }
}

/** The tools that an agent does its own work with. */
export function toolsOf(agent: Agent): string[] {
  if (agent.type === 'script') return [agent.run];
  return agent.type === 'llm' ? agent.uses.map(({ tool }) => tool) : [];
}

/**
 * Tells whether an instruction of an agent may wait for the user, by itself or in what it calls.
 * Only a script's code knows whether it keeps the floor, so `scriptsWait` says what to assume.
 */
export function waitingIn(
  bot: CompiledBot,
  { scriptsWait = true } = {},
): (agent: Agent, instruction: Instruction) => boolean {
  const asks = ({ tool, confirm }: Use): boolean =>
    (confirm ?? bot.tools.get(tool)?.confirm) !== undefined ||
    bot.agents.get(tool)?.program.some(({ op }) => op === 'ask' || op === 'wait') === true;
  // A function agent talks to no one, unless what it uses does.
  const silent = new Set(
    [...bot.agents.values()].flatMap((agent) =>
      (agent.type === 'llm' && agent.returns && !agent.uses.some(asks)) ||
      (agent.type === 'script' && !scriptsWait)
        ? agent.program.filter(({ op }) => op === 'work')
        : [],
    ),
  );
  const waitsItself = (instruction: Instruction): boolean =>
    instruction.op === 'callTool'
      ? (instruction.confirm ?? bot.tools.get(instruction.tool)?.confirm) !== undefined
      : effectsOf(instruction).wait !== undefined && !silent.has(instruction);

  // An agent that is missing has errors, and may do anything.
  const callsMissing = (step: Instruction): boolean =>
    step.op === 'callAgent' && !bot.agents.has(step.agent);

  const callers = new Map<string, string[]>();
  for (const agent of bot.agents.values()) {
    const { name, program } = agent;
    for (const call of program) if (call.op === 'callAgent') append(callers, call.agent, name);
    for (const { tool } of agent.type === 'llm' ? agent.uses : []) {
      if (bot.agents.get(tool)?.type !== 'kb') append(callers, tool, name);
    }
  }
  const waiting = closure(
    [...bot.agents.values()]
      .filter(({ program }) => program.some(waitsItself) || program.some(callsMissing))
      .map(({ name }) => name),
    (name) => callers.get(name) ?? [],
  );
  const waits = (instruction: Instruction): boolean =>
    instruction.op === 'callAgent'
      ? waiting.has(instruction.agent) || callsMissing(instruction)
      : waitsItself(instruction);

  return (agent, instruction) => withSubflow(agent, instruction).some(waits);
}
