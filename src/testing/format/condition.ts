import { parseCondition } from '../../compiler/expressions/parse.ts';
import { partialsOf } from '../../compiler/files/partials.ts';
import { SentenceCollector } from '../../compiler/languages/sentences.ts';
import type { DeclaredAgent, Scope } from '../../compiler/scope.ts';
import { compileRequires } from '../../compiler/trust/guards.ts';
import type { Scalar } from '../../compiler/yaml/node.ts';
import { listed, quote, type Problem } from '../../diagnostics/report.ts';
import { closest, didYouMean } from '../../diagnostics/suggest.ts';
import { languageOf } from '../../language/packs.ts';
import type { Agent, Arg } from '../../program/bot.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import type { Tool } from '../../program/tool.ts';
import { argsByName, type TestContext } from './names.ts';

/** The condition of `holds`. */
export function readCondition(written: Scalar, reading: TestContext): Expression {
  const { report } = reading;
  const named = argsByName(reading);
  const problems: Problem[] = [];
  const quiet = { ...report, error: (problem: Problem) => void problems.push(problem) };
  const condition = parseCondition(written, scopeOf(named, { ...reading, report: quiet }));
  problems.forEach(report.error);
  if (problems.length > 0) return condition;

  const parts = flatten(condition);
  const subjects = parts.flatMap((part) =>
    part.kind === 'binary' && part.operator !== 'in' ? [part.left] : [],
  );
  for (const part of parts) {
    if (part.kind === 'claims' || part.kind === 'clicks') {
      report.error({
        code: 'bad-expression',
        message: `"holds" can't test what the user ${part.kind}`,
        span: part.span,
        remedy: 'compare an arg, as in order.tins > 1',
      });
    } else if (part.kind === 'word') {
      // A bare word stands for itself, so a misspelt name would make a test that proves nothing.
      const isMeantAsName = part.text.includes('.') && closest(part.text, named.keys());
      if (subjects.includes(part) || isMeantAsName) report.error(unknownName(part, named, reading));
    }
  }
  return condition;
}

/** The condition of `only_if`, which can read what a `requires` can. */
export function readRequirement(written: Scalar, reading: TestContext, tool?: Tool): Expression {
  return compileRequires(written, scopeOf(argsByName(reading), reading), tool);
}

function unknownName(
  word: Extract<Expression, { kind: 'word' }>,
  named: Map<string, Arg[]>,
  { bot }: TestContext,
): Problem {
  const { text, span } = word;
  const labels = [...bot.agents.values()].flatMap(({ name, args }) =>
    args.filter((arg) => arg.name === text).map(() => `${name}.${text}`),
  );
  const code = 'unknown-arg';
  if (text.startsWith('session.')) {
    const names = [...bot.session.keys()].map((name) => `session.${name}`);
    const message = `${quote(text)} is not a session value of this bot`;
    return {
      code: 'unknown-name',
      message,
      span,
      ...didYouMean(word, names, 'declare it under "session"'),
    };
  }
  if (labels.length > 1) {
    const message = `several agents have an arg ${quote(text)}`;
    return { code, message, span, remedy: `write ${listed(labels, 'or')}` };
  }
  return {
    code,
    message: `${quote(text)} is not an arg of this bot`,
    span,
    ...didYouMean(
      word,
      named.keys(),
      'name one as agent.arg or, if this is text, put it in quotes',
    ),
  };
}

/** A test belongs to no agent, so it can use every arg whose bare name is unambiguous. */
function scopeOf(named: Map<string, Arg[]>, { bot, project, report, alone }: TestContext): Scope {
  const plain = [...named].flatMap(([name, [first, ...others]]) =>
    first?.name === name && others.every(({ variable }) => variable === first.variable)
      ? [first]
      : [],
  );
  return {
    agent: declared({ name: alone ?? bot.start, type: 'flow', args: plain }),
    agents: new Map([...bot.agents].map(([name, agent]) => [name, declared(agent)])),
    variables: bot.variables,
    session: bot.session,
    toolbox: { tools: new Map(bot.tools), builtIn: new Map(), files: [], isComplete: true },
    partials: partialsOf(project),
    project,
    language: languageOf(bot.locale),
    translator: new SentenceCollector(),
    report,
    unknownCallees: new Set(),
    nextClaimId: () => '',
  };
}

function declared({ name, type, args }: Pick<Agent, 'name' | 'type' | 'args'>): DeclaredAgent {
  return {
    name,
    kind: { type },
    description: '',
    isFunction: false,
    args: new Map(args.map((arg) => [arg.name, arg])),
    subflows: new Map(),
  };
}
