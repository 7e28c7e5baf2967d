import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Agent, Arg, Member } from '../../program/bot.ts';
import type { BotScope, Declared, Scope } from '../scope.ts';
import { modelIn } from '../settings/model.ts';
import { compileProgram } from '../steps/program.ts';
import type { Section, Sections } from '../steps/sections.ts';
import { field, stringsOf, type Mapping } from '../yaml/node.ts';

/** A kind of agent. To add one, write its file, list it in `declare.ts`, and define it in the schema. */
export interface AgentKind {
  /** `llm` for `type: llm agent`, which the schema defines as `llmAgent`. */
  type: Agent['type'];
  /** Keys that give this kind away when its `type` is missing or wrong. */
  telltales: string[];
  compile: (common: Common, declaration: Declaration, scope: Scope) => Agent;
}

/** What every kind of agent has. */
export type Common = Omit<Pick<Agent, keyof Agent>, 'type'>;

/** An agent whose own names are known, before anything that it names is resolved. */
export interface Declaration extends Declared {
  kind: AgentKind;
  span: Span;
  node: Mapping;
  args: Map<string, Arg>;
  steps: Sections;
  subflows: Map<string, Section>;
  members: Member[];
}

export function compileAgent(declaration: Declaration, botScope: BotScope): Agent {
  const { name, span, node, kind, description } = declaration;
  let claims = 0;
  const scope: Scope = {
    ...botScope,
    agent: declaration,
    nextClaimId: () => `${name}#${++claims}`,
  };
  const common: Common = {
    name,
    span,
    description,
    examples: stringsOf(field(node, 'examples')),
    args: [...declaration.args.values()],
    ...modelIn(node),
    program: compileProgram(declaration, kind.type, scope),
  };
  return kind.compile(common, declaration, scope);
}
