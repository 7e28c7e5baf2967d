import type { Span } from '../diagnostics/diagnostic.ts';
import type { Located } from '../diagnostics/positions.ts';
import { listed, quote, type Problem, type Report } from '../diagnostics/report.ts';
import { didYouMean } from '../diagnostics/suggest.ts';
import { isCurrencyCode } from '../language/values/currencies.ts';
import type { Language } from '../language/language.ts';
import type { Agent, Arg, Variable } from '../program/bot.ts';
import type { Expression, ResultKey } from '../program/expression.ts';
import type { Trust } from '../program/trust.ts';
import type { Partials } from './files/partials.ts';
import type { Project } from './files/project.ts';
import { misplacedEnvReference } from './settings/environment.ts';
import { hasTool, type ToolScope } from './tools/toolbox.ts';

/** The names that an agent declares. All are known before any step is compiled. */
export interface DeclaredAgent {
  name: string;
  kind: { type: Agent['type'] };
  description: string;
  /** It has `returns`. */
  isFunction: boolean;
  /** It is declared under `events`. */
  isEvent?: true;
  args: ReadonlyMap<string, Arg>;
  subflows: ReadonlyMap<string, unknown>;
}

/** What all the agents of a bot can name. */
export interface BotScope {
  agents: ReadonlyMap<string, DeclaredAgent>;
  variables: ReadonlyMap<string, Variable>;
  session: Trust['session'];
  toolbox: ToolScope;
  partials: Partials;
  project: Project;
  /** The language that the author writes the bot's texts in. */
  language: Language;
  translator: Translator;
  report: Report;
  /** Names that are called but unknown. Reading their results is not reported again. */
  unknownCallees: Set<string>;
}

/** Every text that a user sees, or that a message is compared with, is compiled through this. */
export interface Translator {
  template: (written: Located, scope: Scope) => Expression;
  /** Text that is never filled in. */
  text: (written: WrittenName) => string;
  examples: (written: WrittenName[]) => string[];
  /** The titles that `the user clicks` waits for. */
  clicks: (titles: string[]) => string[];
}

/** What one agent can name. */
export interface Scope extends BotScope {
  agent: DeclaredAgent;
  /** The tool whose `confirm` is being compiled. It hides an agent of the same name. */
  confirming?: string;
  /** The text is a policy of that tool, so a bare name is an argument of the call. */
  isPolicy?: true;
  nextClaimId: () => string;
}

export interface WrittenName {
  text: string;
  span: Span;
}

export const INPUT = '_user_input';
export const SESSION = 'session';
export const ESCALATE = 'escalate';
const ESCALATE_FIELDS = ['success', 'error', 'message', 'author'];
const RESULT_FIELDS = ['success', 'error', 'message', 'result'];

const KB_RESULT_FIELDS = ['sources', 'passages', 'proof'];

/** The value that a name stands for by itself. */
export function resolveName({ text, span }: WrittenName, scope: Scope): Expression | undefined {
  const arg = scope.agent.args.get(text);
  if (arg && scope.isPolicy) {
    return indexExpression({ kind: 'result', of: `tool:${scope.agent.name}`, span }, text, span);
  }
  if (arg) return { kind: 'arg', variable: arg.variable, span };
  return text === INPUT ? { kind: 'input', span } : undefined;
}

/** What `call` runs under this name. An agent that wraps a tool of its own name calls the tool. */
export function calleeOf(name: string, scope: Scope): 'subflow' | 'agent' | 'tool' | undefined {
  const isTool = hasTool(scope.toolbox, name);
  if (isTool && name === scope.confirming) return 'tool';
  if (scope.agent.subflows.has(name)) return 'subflow';
  if (scope.agents.has(name) && !(isTool && name === scope.agent.name)) return 'agent';
  return isTool ? 'tool' : undefined;
}

export function resultKeyOf(name: string, scope: Scope): ResultKey {
  const kind = calleeOf(name, scope) ?? 'tool';
  return kind === 'subflow' ? `subflow:${scope.agent.name}/${name}` : `${kind}:${name}`;
}

/** The args that can follow `owner.`: an agent's own, and for a subflow those of its agent. */
export function argsOf(owner: string, scope: Scope): ReadonlyMap<string, Arg> | undefined {
  if (owner === scope.confirming) return undefined;
  return scope.agent.subflows.has(owner) ? scope.agent.args : scope.agents.get(owner)?.args;
}

/** `owner.member`, where the owner is an agent, a subflow or a tool. */
export function resolveMember(
  owner: string,
  member: string,
  span: Span,
  scope: Scope,
): Expression | undefined {
  if (isSession(owner, scope)) {
    if (!scope.session.has(member)) scope.report.error(unknownSessionValue(member, span, scope));
    return { kind: 'session', name: member, span };
  }
  const arg = argsOf(owner, scope)?.get(member) ?? argOfShadowedAgent(owner, member, scope);
  if (arg) return { kind: 'arg', variable: arg.variable, span };
  const isKb = scope.agents.get(owner)?.kind.type === 'kb';
  const isOutcome =
    (RESULT_FIELDS.includes(member) || (isKb && KB_RESULT_FIELDS.includes(member))) &&
    calleeOf(owner, scope) !== undefined;
  const isEscalation = isEscalateStep(owner, scope) && ESCALATE_FIELDS.includes(member);
  const isTool = hasTool(scope.toolbox, owner) || scope.unknownCallees.has(owner);
  if (!isOutcome && !isEscalation && !isTool) return undefined;
  const of: ResultKey = isOutcome ? resultKeyOf(owner, scope) : `tool:${owner}`;
  return indexExpression({ kind: 'result', of, span }, member, span);
}

/** "escalate" names the result of that step, unless the bot has something of its own by that name. */
export function isEscalateStep(name: string, scope: Scope): boolean {
  return name === ESCALATE && calleeOf(name, scope) === undefined && !scope.agent.args.has(name);
}

/** In a bot without session values, "session" is a name like any other. */
export function isSession(name: string, { session }: Pick<BotScope, 'session'>): boolean {
  return name === SESSION && session.size > 0;
}

export function unknownSessionValue(name: string, span: Span, { session }: BotScope): Problem {
  const names = [...session.keys()].map((each) => `${SESSION}.${each}`);
  const written = { text: `${SESSION}.${name}`, span };
  return {
    code: 'unknown-name',
    message: `${quote(name)} is not a session value`,
    span,
    ...didYouMean(written, names, `declare it under "session", which has ${listed(names, 'and')}`),
  };
}

export function indexExpression(object: Expression, key: string, span: Span): Expression {
  return { kind: 'index', object, key: { kind: 'literal', value: key, span }, span };
}

/** Each way to read text as `owner.member`, since either may hold dots of its own. */
export function splitsOf(text: string): [owner: string, member: string][] {
  const dots = Array.from(text.slice(0, 200).matchAll(/\./g), ({ index }) => index);
  return dots.map((dot) => [text.slice(0, dot), text.slice(dot + 1)]);
}

/** Reports a name that was meant to be a value. */
export function reportUnknownName(name: WrittenName, scope: Scope): void {
  const { agent, agents, toolbox } = scope;
  const { text, span } = name;
  const [owner, member] = splitsOf(text)[0] ?? [text];
  if (owner === 'env' && member !== undefined) {
    scope.report.error(misplacedEnvReference(span));
    return;
  }
  if (member !== undefined && !toolbox.isComplete) return;
  const callee = calleeOf(text, scope);
  if (callee) {
    const [first = 'success'] =
      callee === 'tool' ? ['result'] : (argsOf(text, scope)?.keys() ?? []);
    const message = `${quote(text)} is ${callee === 'agent' ? 'an' : 'a'} ${callee}, not a value`;
    const remedy = `read a part of it, such as "${text}.${first}"`;
    scope.report.error({ code: 'unknown-name', message, span, remedy });
  } else if (member === undefined) {
    const problem = unknownArg(name, agent, scope, [INPUT]);
    const remedy = `if it is the currency, put it in quotes: "${text}"`;
    scope.report.error(isCurrencyCode(text) && !problem.fix ? { ...problem, remedy } : problem);
  } else {
    const owners = [
      ...agent.args.keys(),
      ...agent.subflows.keys(),
      ...agents.keys(),
      ...toolbox.tools.keys(),
    ];
    const ownerSpan = { ...span, endLine: span.line, endColumn: span.column + owner.length };
    scope.report.error({
      code: 'unknown-name',
      message: `${quote(owner)} is not an arg, agent, subflow or tool`,
      span: ownerSpan,
      ...didYouMean({ text: owner, span: ownerSpan }, owners, 'name one that this bot has'),
    });
  }
}

/** The error for a name that `owner` does not declare. `others` are further names to suggest. */
export function unknownArg(
  name: WrittenName,
  owner: DeclaredAgent,
  scope?: Scope,
  others: string[] = [],
): Problem {
  const names = [...owner.args.keys()];
  const holder = [...(scope?.agents.values() ?? [])].find(({ args }) => args.has(name.text));
  const has = names.length > 0 ? `, which has ${listed(names, 'and')}` : '';
  const otherwise = holder
    ? `write "${holder.name}.${name.text}", or add it to the "args" of ${quote(owner.name)}`
    : `add it to the "args" of ${quote(owner.name)}${has}`;
  return {
    code: 'unknown-arg',
    message: `${quote(name.text)} is not an arg of ${quote(owner.name)}`,
    span: name.span,
    ...didYouMean(name, [...names, ...others], otherwise),
  };
}

/** The error of `owner.member` for an agent or subflow that has no such member. */
export function unknownMember(owner: string, member: WrittenName, scope: Scope): Problem {
  if (isEscalateStep(owner, scope)) {
    return {
      code: 'unknown-name',
      message: `${quote(member.text)} is not part of the result of "escalate"`,
      span: member.span,
      ...didYouMean(member, ESCALATE_FIELDS, `read ${listed(ESCALATE_FIELDS, 'or')}`),
    };
  }
  return unknownArg(member, scope.agents.get(owner) ?? scope.agent, undefined, RESULT_FIELDS);
}

/** A subflow hides an agent of its name from `call`, but not that agent's args. */
function argOfShadowedAgent(owner: string, member: string, scope: Scope): Arg | undefined {
  return owner === scope.confirming ? undefined : scope.agents.get(owner)?.args.get(member);
}
