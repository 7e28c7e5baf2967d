import { append } from '../../collections.ts';
import { quote } from '../../diagnostics/report.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { agentsFrom, stepsFor } from '../analysis/events.ts';
import { all, any } from '../trust/conditions.ts';
import type { Origins } from '../trust/origins.ts';
import type { Audit, Trigger } from './format.ts';
import { waysIn, type Ways } from './ways.ts';
import { named, widening, type Weakening, type Widening } from './widening.ts';

/* What sets an agent going outside the order of the bot's steps: events, and `escalation`. */

export function triggersIn(bot: CompiledBot, origins: Origins, ways: Ways): Map<Agent, Trigger[]> {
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
  if (triggers.size === 0) return triggers;

  // A handler's way needs nothing, which would hide any change to a user's way to the same agent.
  const ordinary = waysIn({ ...bot, events: [], escalation: undefined }, origins);
  for (const agent of agentsFrom([bot.start], bot))
    triggers.get(agent)?.push({ by: 'start', name: bot.start, when: ordinary.toAgent(agent) });
  return triggers;
}

export function triggerAsText({ by, name, agent = '' }: Trigger): string {
  if (by === 'start') return 'an ordinary conversation';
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
      if (trigger.by === 'start' && !earlier.triggers) return [];
      const text = triggerAsText(trigger);
      const same = (earlier.triggers ?? []).filter((each) => triggerAsText(each) === text);
      if (same.length === 0) {
        const message = `${text} can now lead to ${quote(name)}, which ${powers.join(', ')}`;
        return widening('new-trigger', message);
      }
      const change = weakening(trigger.when, any(same.map(({ when }) => when)));
      const way = trigger.by === 'start' ? `the ordinary way to ${quote(name)}` : text;
      return change ? widening('weaker-condition', `${way} ${change}`) : [];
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
