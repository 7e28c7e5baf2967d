import type { Span } from '../../diagnostics/diagnostic.ts';
import { listed, quote } from '../../diagnostics/report.ts';
import { closest, didYouMean } from '../../diagnostics/suggest.ts';
import type { Arg } from '../../program/bot.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { Tool } from '../../program/tool.ts';
import type { Guard, Policy } from '../../program/trust.ts';
import { compileCondition } from '../expressions/condition.ts';
import { compileConfirm } from '../expressions/template.ts';
import { SESSION, type BotScope, type Scope } from '../scope.ts';
import { holdsSteps } from '../steps/block.ts';
import { reportMissingTool, useTool } from '../tools/toolbox.ts';
import { entriesOf, field, textOf, type Node, type Scalar } from '../yaml/node.ts';

/* `requires` and `otherwise`, on an agent and in a tool's policy. */

export function guardIn({ node }: { node: Node }, scope: Scope): { guard?: Guard } {
  const [requires, otherwise] = ['requires', 'otherwise'].map((key) => textAt(node, key, scope));
  if (!requires) {
    if (otherwise) reportLoneOtherwise(otherwise.span, scope);
    return {};
  }
  return {
    guard: {
      requires: compileRequires(requires, scope),
      ...(otherwise && { otherwise: otherwiseOf(otherwise, scope) }),
    },
  };
}

/** A test passes the `tool` whose call the condition is about. */
export function compileRequires(written: Scalar, outer: Scope, tool?: Tool): Expression {
  const scope = tool ? scopeOf(tool, written.span, outer) : outer;
  const { text, span } = written;
  // The parser would advise making an arg of it.
  const isBareName = scope.session.has(text) && !scope.agent.args.has(text);
  return trusted(
    isBareName ? { kind: 'word', text, span } : compileCondition(written, scope),
    scope,
  );
}

/** In a flow, steps under either key are a subflow, so the schema lets a list through. */
function textAt(agent: Node, key: string, scope: Scope): Scalar | undefined {
  const value = field(agent, key);
  if (!value || (scope.agent.kind.type === 'flow' && holdsSteps(value))) return undefined;
  if (value.kind !== 'scalar' && scope.agent.kind.type === 'flow') {
    const remedy = 'write one line of text, and join several conditions with "and"';
    const message = `${quote(key)} must be text`;
    scope.report.error({ code: 'wrong-type', message, span: value.span, remedy });
  }
  return textOf(value);
}

/** An agent's name, or else a reply. */
function otherwiseOf(written: Scalar, scope: Scope): Guard['otherwise'] {
  const { span } = written;
  const name = written.text.trim();
  if (scope.agents.has(name)) return { kind: 'agent', agent: name, span };
  if (
    /^[\p{L}\p{N}_-]+$/u.test(name) &&
    (name.includes('_') || closest(name, scope.agents.keys()))
  ) {
    scope.report.error({
      code: 'unknown-agent',
      message: `${quote(name)} is not an agent of this bot`,
      span,
      ...didYouMean({ text: name, span }, scope.agents.keys(), 'declare it, or write a sentence'),
    });
  }
  return { kind: 'text', text: scope.translator.template(written, scope) };
}

export function compilePolicies(node: Node | undefined, scope: BotScope): Map<string, Policy> {
  const policies = new Map<string, Policy>();
  for (const { key, value } of entriesOf(node)) {
    const tool = toolNamed(key, scope);
    if (tool)
      policies.set(tool.name, compilePolicy(value, key.span, scopeOf(tool, key.span, scope)));
  }
  return policies;
}

function compilePolicy(node: Node, span: Span, scope: Scope): Policy {
  const requires = textOf(field(node, 'requires'));
  const otherwise = textOf(field(node, 'otherwise'));
  const asked = compileConfirm(field(node, 'confirm'), scope.agent.name, scope);
  if (asked.confirm) trusted(asked.confirm, scope);
  if (otherwise && !requires) reportLoneOtherwise(otherwise.span, scope);
  if (otherwise && scope.agents.has(otherwise.text.trim())) {
    scope.report.error({
      code: 'misplaced-key',
      message: `the "otherwise" of a policy is what the caller is told, and can't run an agent`,
      span: otherwise.span,
      remedy: 'write a sentence here, and give "requires" and "otherwise" to the agent that calls',
    });
  }
  return {
    ...(requires && { requires: compileRequires(requires, scope) }),
    ...(otherwise && { otherwise: trusted(scope.translator.template(otherwise, scope), scope) }),
    ...asked,
    span,
  };
}

function toolNamed(name: Scalar, scope: BotScope): Tool | undefined {
  const { toolbox, agents, report } = scope;
  useTool(toolbox, name.text);
  const tool = toolbox.tools.get(name.text);
  if (tool && tool.origin.kind !== 'agent') return tool;
  if (agents.has(name.text)) {
    report.error({
      code: 'misplaced-key',
      message: `${quote(name.text)} is an agent, and "policies" are for tools`,
      span: name.span,
      remedy: 'write "requires" and "otherwise" in the agent itself',
    });
  } else if (toolbox.isComplete) {
    const message = `${quote(name.text)} is not a tool of this bot`;
    reportMissingTool(scope, name, { code: 'unknown-tool', message });
  }
  return undefined;
}

/** A policy belongs to no agent. The names that it has are its tool's parameters. */
function scopeOf(tool: Tool, span: Span, scope: BotScope): Scope {
  const args = tool.parameters.map(({ name }): [string, Arg] => [
    name,
    { name, variable: '', span },
  ]);
  return {
    ...scope,
    agent: {
      name: tool.name,
      kind: { type: 'flow' },
      description: '',
      isFunction: false,
      args: new Map(args),
      subflows: new Map(),
    },
    confirming: tool.name,
    isPolicy: true,
    nextClaimId: () => '',
  };
}

/** Reports each part that a user or a model could have a say in, and each name that reads nothing. */
function trusted(expression: Expression, scope: Scope): Expression {
  const tool = scope.isPolicy && scope.toolbox.tools.get(scope.agent.name);
  const isOwnCall = (part: Expression): boolean =>
    part.kind === 'result' && part.of === `tool:${tool?.name ?? ''}`;
  for (const part of flatten(expression)) {
    if (part.kind === 'word') reportWord(part, tool, scope);
    if (tool && part.kind === 'index' && isOwnCall(part.object))
      checkParameter(part.key, tool, scope);
    if (!['arg', 'result', 'input', 'claims', 'clicks'].includes(part.kind) || isOwnCall(part))
      continue;
    scope.report.error({
      code: 'untrusted-guard',
      message: tool
        ? "a policy can read only session values and the call's own arguments"
        : '"requires" can read only session values, since a user or a model may have chosen any other',
      span: part.span,
      remedy: 'have a tool check it, set a session value from the result, and read that here',
    });
  }
  return expression;
}

/** Elsewhere a bare word is text. Here a misspelt name would let everyone through. */
function reportWord(
  word: Extract<Expression, { kind: 'word' }>,
  tool: Tool | undefined,
  { session, agent, report }: Scope,
): void {
  const values = [...session.keys()].map((name) => `${SESSION}.${name}`);
  const otherwise = word.text.startsWith(`${SESSION}.`)
    ? 'declare it at the top level, like this:\nsession:\n  customer_id: string'
    : session.has(word.text)
      ? `write "${SESSION}.${word.text}"`
      : `${tool ? `write an argument as "${tool.name}.${word.text}", and ` : ''}put text in quotes`;
  report.error({
    code: 'unknown-name',
    message: `${quote(word.text)} is not a session value${tool ? ` or a parameter of ${quote(tool.name)}` : ''}`,
    span: word.span,
    ...didYouMean(word, [...values, ...(tool ? agent.args.keys() : [])], otherwise),
  });
}

function checkParameter(key: Expression, tool: Tool, { report }: Scope): void {
  const names = tool.parameters.map(({ name }) => name);
  if (tool.takesMore || key.kind !== 'literal' || names.some((name) => name === key.value)) return;
  report.error({
    code: 'unknown-argument',
    message: `${quote(tool.name)} has no parameter ${JSON.stringify(key.value)}`,
    span: key.span,
    remedy: names.length > 0 ? `it has ${listed(names, 'and')}` : 'it has none',
  });
}

function reportLoneOtherwise(span: Span, { report }: BotScope): void {
  const message = 'this "otherwise" has no "requires", so nothing is guarded';
  report.error({ code: 'missing-key', message, span, remedy: 'add "requires" beside it' });
}
