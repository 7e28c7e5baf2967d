import { closure, memo } from '../../collections.ts';
import type { Agent, Arg, CompiledBot } from '../../program/bot.ts';
import { agentsUsedBy } from '../../program/control-flow.ts';
import { isSensitive } from '../../program/hidden.ts';
import type { Instruction, InstructionOf } from '../../program/instruction.ts';

type EventStep = InstructionOf<'awaitEvent' | 'schedule' | 'unschedule'>;

export function isEventStep(step: Instruction): step is EventStep {
  return 'event' in step;
}

const eventStepsOf = memo(({ agents }: CompiledBot) =>
  [...agents.values()].flatMap((agent) =>
    agent.program.filter(isEventStep).map((step) => ({ agent, step })),
  ),
);

/** The steps that wait for this event, schedule it or unschedule it. */
export function stepsFor(
  bot: CompiledBot,
  op: EventStep['op'],
  event: string,
): { agent: Agent; step: EventStep }[] {
  return eventStepsOf(bot).filter(({ step }) => step.op === op && step.event === event);
}

export function handlersOf({ agents, events }: CompiledBot): Agent[] {
  return events.flatMap((name) => agents.get(name) ?? []);
}

/** The args that an event can bring, even those that a `set` computes. */
export function argsBroughtTo(handler: Agent, bot: CompiledBot): Arg[] {
  return handler.args.filter(({ variable }) => !isSensitive(bot, variable));
}

/** These agents, and all that they can lead to. */
export function agentsFrom(names: string[], { agents, tools }: CompiledBot): Agent[] {
  const reached = closure(names, (name) => {
    const agent = agents.get(name);
    return agent ? agentsUsedBy(agent, tools) : [];
  });
  return [...reached].flatMap((name) => agents.get(name) ?? []);
}
