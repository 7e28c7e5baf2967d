import { append } from '../../collections.ts';
import type { PathStep } from '../../diagnostics/diagnostic.ts';
import { listed, quote, type Problem } from '../../diagnostics/report.ts';
import { delegatesOf, interruptersOf, type Agent, type CompiledBot } from '../../program/bot.ts';
import { effectsOf, partsOf } from '../../program/effects.ts';
import { stepsFor } from '../analysis/events.ts';
import { formatValue } from '../analysis/values.ts';
import type { Rule } from '../rule.ts';
import { toolCallsOf, type ToolCall } from '../trust/calls.ts';
import { all, conditionAsText, isAlways, outcomeOf, subjectOf } from '../trust/conditions.ts';
import { explore } from '../trust/explore.ts';
import {
  isLikelyStart,
  isRefused,
  requirementsOf,
  sessionSubjectsIn,
  subjectsWorthFollowing,
  worldsOf,
  type World,
} from '../trust/worlds.ts';

/** A step that can come to a call which the runtime will refuse. A model is simply told so. */
export const refusedCall: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    const start = bot.agents.get(bot.start);
    if (!start || bot.session.size + bot.policies.size === 0) return;
    const followed = subjectsWorthFollowing(bot);
    const groups = new Map<string, ToolCall[]>();
    for (const call of toolCallsOf(bot)) {
      if (call.by === 'model' || isAlways(requirementsOf(call, bot)) || expectsRefusal(call))
        continue;
      append(groups, (followed ?? subjectsOf(call, bot)).join(), call);
    }
    for (const [subjects, calls] of groups) {
      const worlds = worldsOf(subjects.split(',').filter(Boolean), bot);
      const { refusals } = explore(
        bot,
        start,
        worlds.filter((world) => isLikelyStart(world, bot)),
        unpromptedIn(bot),
      );
      for (const call of calls) {
        const refusal = refusals.get(call);
        if (refusal) report.warning(problemOf(call, refusal, bot));
      }
    }
  },
};

/** An event that a step waits for or schedules is followed from that step, and a guarded member from its ensemble. */
function unpromptedIn(bot: CompiledBot): string[] {
  const isPrompted = (name: string): boolean =>
    [...stepsFor(bot, 'schedule', name), ...stepsFor(bot, 'awaitEvent', name)].length > 0 ||
    [...bot.agents.values()].some((agent) => agent.guard && delegatesOf(agent).includes(name));
  return interruptersOf(bot).filter((name) => !isPrompted(name));
}

function subjectsOf(call: ToolCall, bot: CompiledBot): string[] {
  return sessionSubjectsIn(requirementsOf(call, bot), bot);
}

function expectsRefusal({ agent, tool }: ToolCall): boolean {
  const parts = agent.program.flatMap(partsOf);
  return parts.some((part) => part.kind === 'index' && subjectOf(part) === `${tool.name}.refused`);
}

function problemOf(
  call: ToolCall,
  { world, path }: { world: World; path: PathStep[] },
  bot: CompiledBot,
): Problem {
  const { tool, agent, span } = call;
  const name = quote(tool.name);
  const { requires } = bot.policies.get(tool.name) ?? {};
  const requirements = requirementsOf(call, bot);
  const parts = 'all' in requirements ? requirements.all : [requirements];
  const unmet = all(parts.filter((part) => outcomeOf(part, (each) => world.get(each)) === false));
  const worlds = worldsOf(subjectsOf(call, bot), bot);
  const isCertain = isAlways(unmet) || worlds.every((each) => isRefused(call, each, bot));
  const lacking = tool.parameters.find(
    (each) => each.required && world.get(`session.${each.name}`) === null,
  );
  const cause: PathStep =
    requires && (isCertain || !lacking)
      ? { span: requires.span, note: `the policy of ${name} refuses it` }
      : { span, note: `${name} does not run without ${quote(`session.${lacking?.name ?? ''}`)}` };
  const steps = [...path, { span, note: `${quote(agent.name)} calls ${name}` }, cause];
  if (isCertain) {
    return {
      code: 'refused-call',
      message: `the policy of ${name} refuses the arguments of this call`,
      span,
      path: steps,
      remedy: 'change the arguments, or the policy',
    };
  }
  const values = sessionSubjectsIn(unmet, bot).map((subject) => {
    const value = world.get(subject) ?? null;
    const isNamed = value === null || typeof value === 'boolean';
    return `${quote(subject)} ${isNamed ? `is ${formatValue(value)}` : 'has another value'}`;
  });
  return {
    code: 'refused-call',
    message: `${name} is refused if this is reached while ${listed(values, 'and')}`,
    span,
    path: steps,
    remedy:
      lacking && signsIn(agent, lacking.name)
        ? `${quote(agent.name)} is to set that value, so rename the parameter ${quote(lacking.name)}, or call ${name} after the "set"`
        : bot.events.includes(agent.name)
          ? `put the call under this step:\nif: ${conditionAsText(unmet)}`
          : `put the call under an "if", or give ${quote(agent.name)} an "otherwise" and this guard:\nrequires: ${conditionAsText(unmet)}`,
  };
}

function signsIn({ program }: Agent, value: string): boolean {
  return program.some((step) => effectsOf(step).sessionWrites?.some(({ name }) => name === value));
}
