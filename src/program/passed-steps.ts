import { closure, memo, shortHash } from '../collections.ts';
import type { Agent, CompiledBot } from './bot.ts';
import { withSubflow } from './control-flow.ts';
import { calleesOf, successorsOf } from './effects.ts';
import type { Instruction } from './instruction.ts';
import { isActing, kindOf, subflowOf } from './step-ids.ts';

/* What a user has been through, so that no edit can add a step there unnoticed. */

/**
 * The steps above these places, those that every way to them leads through, and the subflows that
 * those steps call.
 */
export function stepsBehind(agent: Agent, places: number[]): Instruction[] {
  const { program } = agent;
  const reachedWithout = (closed: number): Set<number> =>
    closure([0], (at) => {
      const step = program[at];
      return step && at !== closed ? successorsOf(step, at) : [];
    });
  const reached = reachedWithout(-1);
  const behind = program.filter((step, at) => {
    if (places.includes(at)) return false;
    let stillReached: Set<number> | undefined;
    return places.some((place) =>
      subflowOf(step.id) === subflowOf(program[place]?.id ?? '')
        ? at < place
        : reached.has(place) && !(stillReached ??= reachedWithout(at)).has(place),
    );
  });
  return behind.flatMap((call) =>
    withSubflow(agent, call).filter(
      (step) => step === call || subflowOf(step.id) !== subflowOf(call.id),
    ),
  );
}

/** A mark for each step, but `bot` steps, of the agents that these steps call. Rewording changes none. */
export function stepsCalledBy({ agents }: CompiledBot, steps: Instruction[]): string[] {
  const calledBy = (some: Instruction[]): Agent[] =>
    calleesOf(some, 'agent').flatMap((name) => agents.get(name) ?? []);
  return [...closure(calledBy(steps), ({ program }) => calledBy(program))].flatMap(marksOf);
}

const marksOf = memo(({ name, program }: Agent): string[] => {
  const counts = new Map<string, number>();
  return program.filter(isActing).map(({ id }) => {
    const count = (counts.get(kindOf(id)) ?? 0) + 1;
    counts.set(kindOf(id), count);
    return shortHash(`${name}/${kindOf(id)}#${count}`);
  });
});

/** What a frame keeps of its callees. Undefined if it calls no agent. */
export const calledStepsOf = memo((bot: CompiledBot) =>
  memo(({ program }: Agent): string | undefined =>
    calleesOf(program, 'agent').length > 0 ? stepsCalledBy(bot, program).join(' ') : undefined,
  ),
);
