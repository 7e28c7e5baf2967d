import type { Agent, CompiledBot } from '../bot.ts';
import type { Instruction } from '../instruction.ts';
import type { Declared, Scope } from '../scope.ts';
import type { Parameter } from '../tool.ts';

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
export function offerAsTool({ name, kind, description }: Declared, { toolbox }: Scope): boolean {
  if (kind.type !== 'kb') return false;
  const known = toolbox.tools.get(name);
  if (known) return known.origin.kind === 'agent';
  toolbox.tools.set(name, {
    name,
    description: `Searches a knowledge base. ${description}`.trim(),
    parameters: KB_PARAMETERS,
    takesMore: false,
    origin: { kind: 'agent' },
  });
  return true;
}

/** The agents that an instruction turns to without giving them the conversation. */
export function agentsConsultedBy(
  step: Instruction,
  agent: Agent,
  tools: CompiledBot['tools'],
): string[] {
  const isAgent = (name: string): boolean => tools.get(name)?.origin.kind === 'agent';
  if (step.op === 'callTool') return [step.tool].filter(isAgent);
  if (step.op !== 'converse' || agent.type !== 'llm') return [];
  return [...agent.uses.map(({ tool }) => tool).filter(isAgent), ...agent.knowledge];
}
