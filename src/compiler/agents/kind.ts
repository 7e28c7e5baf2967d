import type { Span } from '../../diagnostics/diagnostic.ts';
import type { Agent, Arg, Member } from '../../program/bot.ts';
import type { Declared, Scope } from '../scope.ts';
import type { Section, Sections } from '../steps/sections.ts';
import type { Mapping } from '../yaml/node.ts';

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
