import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Agent, Arg, Member } from '../../program/bot.ts';
import type { BotScope, DeclaredAgent, Scope } from '../scope.ts';
import { modelIn } from '../settings/model.ts';
import { compileProgram } from '../steps/program.ts';
import type { StepSection, StepSections } from '../steps/sections.ts';
import { guardIn } from '../trust/guards.ts';
import { field, textOf, textsOf, type Mapping } from '../yaml/node.ts';

/** A kind of agent. To add one, write its file, list it in `declare.ts`, and define it in the schema. */
export interface AgentKind {
  /** `llm` for `type: llm agent`, which the schema defines as `llmAgent`. */
  type: Agent['type'];
  /** Keys that identify this kind when its `type` is missing or wrong. */
  distinctiveKeys: string[];
  compile: (common: CommonFields, declaration: AgentDeclaration, scope: Scope) => Agent;
}

/** What every kind of agent has. */
export type CommonFields = Omit<Pick<Agent, keyof Agent>, 'type'>;

/** An agent whose own names are known, before anything that it names is resolved. */
export interface AgentDeclaration extends DeclaredAgent {
  kind: AgentKind;
  span: Span;
  node: Mapping;
  args: Map<string, Arg>;
  steps: StepSections;
  subflows: Map<string, StepSection>;
  members: Member[];
}

export function compileAgent(declaration: AgentDeclaration, botScope: BotScope): Agent {
  const { name, span, node, kind } = declaration;
  let claims = 0;
  const scope: Scope = {
    ...botScope,
    agent: declaration,
    nextClaimId: () => `${name}#${++claims}`,
  };
  const { translator } = scope;
  const textAt = (key: string): string => {
    const written = textOf(field(node, key));
    return written ? translator.text(written).trim() : '';
  };
  const common: CommonFields = {
    name,
    span,
    title: textAt('title'),
    description: textAt('description'),
    examples: translator.examples(textsOf(field(node, 'examples'))),
    args: [...declaration.args.values()],
    ...modelIn(node),
    ...guardIn(declaration, scope),
    program: compileProgram(declaration, kind.type, scope),
  };
  return kind.compile(common, declaration, scope);
}
