import type { CompiledBot } from '../../program/bot.ts';
import { hasStepThatListens } from '../../program/effects.ts';
import type { Parameter } from '../../program/tool.ts';
import type { DeclaredAgent, Scope } from '../scope.ts';

const KB_PARAMETERS: Parameter[] = [
  {
    name: 'question',
    schema: { type: 'string', description: 'Whole, and clear by itself.' },
    required: true,
  },
  {
    name: 'documents',
    schema: {
      type: ['array', 'string'],
      items: { type: 'string' },
      description: 'Search only the documents of these names.',
    },
    required: false,
  },
];

/** Makes an agent one of the bot's tools, if it is of a kind that can be. Returns whether it is. */
export function offerAsTool(agent: DeclaredAgent, { toolbox }: Scope): boolean {
  const { name, kind, description, isFunction } = agent;
  if (kind.type !== 'kb' && kind.type !== 'flow' && !isFunction) return false;
  const known = toolbox.tools.get(name);
  if (known) return known.origin.kind === 'agent';
  toolbox.tools.set(name, {
    name,
    description:
      kind.type === 'kb' ? `Searches a knowledge base. ${description}`.trim() : description,
    parameters: kind.type === 'kb' ? KB_PARAMETERS : [],
    takesMore: false,
    origin: { kind: 'agent' },
  });
  return true;
}

/** An agent's parameters are the args that it doesn't compute, which is known once all is compiled. */
export function addParameters({
  agents,
  tools,
  variables,
}: Pick<CompiledBot, 'agents' | 'tools' | 'variables'>): void {
  for (const tool of tools.values()) {
    const agent = tool.origin.kind === 'agent' ? agents.get(tool.name) : undefined;
    if (!agent || agent.type === 'kb') continue;
    const canAsk = hasStepThatListens(agent);
    tool.parameters = agent.args.flatMap(({ name, variable, isSensitive }) => {
      const { computed, schema = {}, args = [] } = variables.get(variable) ?? {};
      const required = !canAsk && !isSensitive && schema.default === undefined && args.length === 1;
      return computed ? [] : { name, schema, required };
    });
  }
}
