import { append } from '../../collections.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { agentsFrom, stepsFor } from '../analysis/events.ts';
import { all, any } from '../trust/conditions.ts';
import type { Audit, Trigger } from './format.ts';
import type { Ways } from './ways.ts';
import { named, widening, type Weakening, type Widening } from './widening.ts';

/* What sets an agent going outside the order of the bot's steps: events, and `escalation`. */

export function triggersIn(bot: CompiledBot, ways: Ways): Map<Agent, Trigger[]> {
  const triggers = new Map<Agent, Trigger[]>();
  const add = (trigger: Trigger, names: string[]): void => {
    for (const agent of agentsFrom(names, bot)) append(triggers, agent, trigger);
  };
  for (const name of bot.events) {
    const waiting = stepsFor(bot, 'awaitEvent', name).map(({ agent }) => agent.name);
    add({ by: 'event', name, when: all([]) }, [name]);
    // A `schedule` also lets a user past a `wait` that only the host could end before.
    for (const { agent, step } of stepsFor(bot, 'schedule', name)) {
      const when = ways.toCall(agent, step);
      add({ by: 'schedule', name, agent: agent.name, when }, [name, ...waiting]);
    }
  }
  const name = bot.escalation?.agent;
  if (name !== undefined) add({ by: 'escalation', name, when: all([]) }, [name]);
  return triggers;
}

export function triggerAsText({ by, name, agent = '' }: Trigger): string {
  if (by === 'escalation') return 'a request for a person';
  return by === 'event'
    ? `the event ${quote(name)}`
    : `a schedule of ${quote(name)} by ${quote(agent)}`;
}

export function ofTriggers(before: Audit, now: Audit, weakening: Weakening): Widening[] {
  return now.agents.flatMap(({ name, triggers = [] }) => {
    const earlier = named(before.agents, name);
    const powers = powersOf(name, now);
    // A new agent's tools and writes are reported by themselves.
    if (!earlier || powers.length === 0) return [];
    return triggers.flatMap((trigger) => {
      const text = triggerAsText(trigger);
      const same = (earlier.triggers ?? []).filter((each) => triggerAsText(each) === text);
      if (same.length === 0) {
        const message = `${text} can now lead to ${quote(name)}, which ${powers.join(', ')}`;
        return widening('new-trigger', message);
      }
      const change = weakening(trigger.when, any(same.map(({ when }) => when)));
      return change ? widening('weaker-condition', `${text} ${change}`) : [];
    });
  });
}

function powersOf(name: string, { tools, session, agents }: Audit): string[] {
  const isIt = ({ agent }: { agent?: string }): boolean => agent === name;
  const scheduled = agents.flatMap(({ triggers = [] }) => triggers.filter(isIt));
  return [
    ...tools.flatMap((tool) => (tool.callers.some(isIt) ? `calls ${quote(tool.name)}` : [])),
    ...session.flatMap((value) => (value.writers.some(isIt) ? `sets "session.${value.name}"` : [])),
    ...new Set(scheduled.map((each) => `schedules ${quote(each.name)}`)),
  ];
}
