import { listed, quote, type Problem, type Report } from '../../diagnostics/report.ts';
import { didYouMean } from '../../diagnostics/suggest.ts';
import { interruptersOf, type Agent, type CompiledBot } from '../../program/bot.ts';
import { agentsUsedBy } from '../../program/control-flow.ts';
import { guardrailsOf } from '../../program/trust.ts';

/** `main`, or else the one agent that no other contains or calls. */
export function findStart(
  bot: Pick<CompiledBot, 'agents' | 'tools' | 'guardrails' | 'events' | 'escalation'>,
  first: Agent,
): string | Problem {
  const { agents, tools } = bot;
  if (agents.has('main')) return 'main';
  const named = new Set(
    [...agents.values()].flatMap((agent) =>
      agentsUsedBy(agent, tools).filter((name) => name !== agent.name),
    ),
  );
  for (const { name } of guardrailsOf(bot)) named.add(name);
  for (const name of interruptersOf(bot)) named.add(name);
  const free = [...agents.values()].filter(({ name }) => !named.has(name));
  const [only] = free;
  if (only && free.length === 1) return only.name;

  const remedy = `add one:\nmain:\n  steps:\n    - call: ${(only ?? first).name}`;
  const misspelt = free.find(
    ({ name, span }) => didYouMean({ text: name, span }, ['main'], '').fix,
  );
  const names = listed(
    free.map(({ name }) => quote(name)),
    'or',
  );
  return {
    code: 'no-start',
    message: only
      ? `there is no "main", and a conversation could start at ${names}`
      : 'there is no "main", and each agent is contained or called by another',
    span: (misspelt ?? only ?? first).span,
    ...(misspelt
      ? didYouMean({ text: misspelt.name, span: misspelt.span }, ['main'], remedy)
      : { remedy }),
  };
}

/** Reports each ensemble that is among its own members, at any depth: routing would never end. */
export function reportEnsembleCycles(agents: ReadonlyMap<string, Agent>, report: Report): void {
  const states = new Map<string, 'open' | 'done'>();
  // A stack of our own, since a long chain of ensembles would overflow the language's.
  const stack = [...agents.keys()].reverse().map((name) => ({ name, isLeaving: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { name, isLeaving } = top;
    const agent = agents.get(name);
    if (isLeaving) states.set(name, 'done');
    if (states.has(name) || agent?.type !== 'ensemble') continue;
    states.set(name, 'open');
    stack.push({ name, isLeaving: true });
    for (const { agent: member, span } of agent.members) {
      if (states.get(member) !== 'open') {
        stack.push({ name: member, isLeaving: false });
        continue;
      }
      report.error({
        code: 'circular-ensemble',
        message: `this makes ${quote(member)} a member of itself`,
        span,
        remedy: `remove it from the "contains" of ${quote(name)}`,
      });
    }
  }
}
