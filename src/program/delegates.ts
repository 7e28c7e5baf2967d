import type { Agent } from './bot.ts';

/** The agents that get a user's message from this one, without a `call`. */
export function delegatesOf(agent: Agent): string[] {
  const policies = ['fallback' in agent && agent.fallback, 'exit' in agent && agent.exit];
  return [
    ...(agent.type === 'ensemble' ? agent.members.map((member) => member.agent) : []),
    ...policies.flatMap((policy) => (policy && policy.kind === 'agent' ? policy.agent : [])),
  ];
}
