import { textOf, textsOf, type MappingEntry, type Scalar } from '../../compiler/yaml/node.ts';
import { REDACT_KINDS } from '../../program/trust.ts';
import type { Tool } from '../../program/tool.ts';
import { readRequirement } from './condition.ts';
import { argsByName, reportUnknown, type TestContext } from './names.ts';
import type { Expectation } from './test.ts';

/* The expectations about guardrails, and the rules that a test file states of its own. */

export function readVerdict({ key, value }: MappingEntry, reading: TestContext): Expectation {
  const { input, output } = reading.bot.guardrails;
  const names = [...input, ...output].map(({ name }) => name);
  if (!names.includes(key.text))
    reportUnknown('name', key, 'a guardrail of this bot', names, reading.report);
  return { kind: 'guardrails', span: key.span, name: key.text, verdict: textOf(value)?.text ?? '' };
}

export function readOnlyIf({ key, value }: MappingEntry, reading: TestContext): Expectation[] {
  const { bot, report } = reading;
  const { text: name, span } = key;
  const tools = toolsOf(reading);
  const tool = tools.find((each) => each.name === name);
  if (!tool && !bot.agents.has(name)) {
    const names = [...tools.map((each) => each.name), ...bot.agents.keys()];
    reportUnknown('name', key, 'a tool or an agent of this bot', names, report);
    return [];
  }
  return textsOf(value).map((written) => ({
    kind: 'only_if',
    span,
    of: tool ? 'tool' : 'agent',
    name,
    text: written.text,
    condition: readRequirement(written, reading, tool),
  }));
}

export function readOnlyConfirmed(name: Scalar, reading: TestContext): Expectation {
  const names = toolsOf(reading).map((tool) => tool.name);
  if (!names.includes(name.text))
    reportUnknown('tool', name, 'a tool of this bot', names, reading.report);
  return { kind: 'only_confirmed', span: name.span, tool: name.text };
}

/** An arg needs its agent's name, since it may well be called `card`. */
export function readHides(written: Scalar, reading: TestContext): Expectation[] {
  const { text: name, span } = written;
  const redacted = REDACT_KINDS.find((kind) => kind === name);
  if (redacted) return [{ kind: 'hides', span, name, what: { redacted } }];
  const args = new Map([...argsByName(reading)].filter(([label]) => label.includes('.')));
  const variable = args.get(name)?.[0]?.variable;
  if (variable !== undefined) return [{ kind: 'hides', span, name, what: { variable } }];
  const known = [...REDACT_KINDS, ...args.keys()];
  reportUnknown('arg', written, 'an agent.arg, or a kind of value', known, reading.report);
  return [];
}

/** An agent that is used as a tool never reaches the tools' port, so no rule could see its calls. */
function toolsOf({ bot }: TestContext): Tool[] {
  return [...bot.tools.values()].filter(({ origin }) => origin.kind !== 'agent');
}
