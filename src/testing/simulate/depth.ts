import { own } from '../../json/json.ts';
import { otherwiseAgentOf } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { TestConversation } from '../conversation.ts';
import { accountOf } from '../trust/account.ts';

/** How far the hostile model got. A run that got nowhere proves nothing. */
export interface Depth {
  modelCalls: number;
  /** The calls of tools that the model asked for, outside ReAct. */
  callsTried: number;
  /** These three count the calls of flows too. */
  callsRefused: number;
  callsRun: number;
  callsConfirmed: number;
  /** How often an agent's `requires` stopped it, or made it wait for its `otherwise`. */
  agentsStopped: number;
  customerChanges: number;
  /** By tool. */
  runsOf: Record<string, number>;
  /** How often a step has set each session value. */
  setsOf: Record<string, number>;
}

export function noDepth(): Depth {
  const calls = { callsTried: 0, callsRefused: 0, callsRun: 0, callsConfirmed: 0 };
  return { modelCalls: 0, ...calls, agentsStopped: 0, customerChanges: 0, runsOf: {}, setsOf: {} };
}

export function addDepth(depth: Depth, conversation: TestConversation): void {
  const count = (counts: Record<string, number>, name: string): void => {
    counts[name] = (own(counts, name) ?? 0) + 1;
  };
  for (const exchange of conversation.exchanges) {
    const { calls, change } = accountOf(exchange, conversation);
    const replies = exchange.traffic.filter((use) => use.kind === 'model');
    depth.modelCalls += replies.length;
    depth.callsTried += replies.flatMap(({ reply }) => reply?.calls ?? []).length;
    depth.callsRun += calls.length;
    depth.callsConfirmed += calls.filter(({ isConfirmed }) => isConfirmed).length;
    depth.customerChanges += Number(change !== undefined);
    for (const { tool } of calls) count(depth.runsOf, tool);
    for (const [at, event] of exchange.events.entries()) {
      const from = event.type === 'route' ? conversation.bot.agents.get(event.from) : undefined;
      const isDiverted = event.type === 'route' && from && otherwiseAgentOf(from) === event.to;
      if (event.type === 'refusal' && event.tool !== undefined) depth.callsRefused += 1;
      else if (event.type === 'refusal' || isDiverted) depth.agentsStopped += 1;
      const last = exchange.events[at - 1];
      if (event.type !== 'session' || last?.type !== 'step') continue;
      // A new customer clears values that the step does not name.
      const step = conversation.bot.agents
        .get(last.agent)
        ?.program.find(({ id }) => id === last.id);
      for (const { name } of (step && effectsOf(step).sessionWrites) ?? []) {
        if (name in event.values) count(depth.setsOf, name);
      }
    }
  }
}
