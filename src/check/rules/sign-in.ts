import { listed, quote, type Report } from '../../diagnostics/report.ts';
import { closest } from '../../diagnostics/suggest.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { effectsOf, partsOf } from '../../program/effects.ts';
import { flatten, type Expression } from '../../program/expression.ts';
import { propertiesOf, type Tool } from '../../program/tool.ts';
import { guardrailsOf, identitiesOf, sessionParametersOf } from '../../program/trust.ts';
import type { Rule } from '../rule.ts';
import { toolCallsOf } from '../trust/calls.ts';

const RESULT_KEYS = ['success', 'error', 'message', 'result', 'declined', 'refused'];
const VERDICT_KEYS = ['block', 'text'];

/** A tool's signature that does not fit the part that it has in signing in, or as a guardrail. */
export const signIn: Rule = {
  needsWholeBot: true,
  check(bot, report) {
    checkGuardrails(bot, report);
    if (bot.session.size === 0) return;
    checkVerdicts(bot, report);
    checkKeys(bot, report);
    checkIdentities(bot, report);
  },
};

interface KeyRead {
  tool: Tool;
  key: string;
  span: Expression['span'];
}

function keysReadIn(parts: Expression[], bot: CompiledBot): KeyRead[] {
  return parts.flatMap((part) => {
    if (part.kind !== 'index' || part.object.kind !== 'result' || part.key.kind !== 'literal')
      return [];
    const tool = bot.tools.get(part.object.of.replace(/^tool:/, ''));
    const key = part.key.value;
    return tool && typeof key === 'string' ? { tool, key, span: part.span } : [];
  });
}

/** A call succeeds when its tool returns, whatever it returns. */
function checkVerdicts(bot: CompiledBot, report: Report): void {
  const steps = [...bot.agents.values()].flatMap(({ program }) => program);
  const reads = keysReadIn(steps.flatMap(partsOf), bot);
  for (const { tool, key, span } of reads) {
    if (tool.returns?.type !== 'boolean' || (key !== 'success' && key !== 'error')) continue;
    if (reads.some((other) => other.tool === tool && other.key === 'result')) continue;
    report.warning({
      code: 'ignored-verdict',
      message: `${quote(tool.name)} returns true or false, and its call succeeds with either`,
      span,
      remedy: `test "${tool.name}.result", or have the tool throw an error`,
    });
  }
}

function checkKeys(bot: CompiledBot, report: Report): void {
  const steps = [...bot.agents.values()].flatMap(({ program }) => program);
  const values = steps
    .flatMap((step) => effectsOf(step).sessionWrites ?? [])
    .flatMap(({ value }) => flatten(value));
  for (const { tool, key, span } of keysReadIn(values, bot)) {
    const names = propertiesOf(tool.returns ?? {}).map(({ name }) => name);
    if (names.length === 0 || [...names, ...RESULT_KEYS].includes(key)) continue;
    report.warning({
      code: 'missing-output',
      message: `${quote(tool.name)} returns no ${quote(key)}, so this sets None`,
      span,
      remedy: `it returns ${listed(names.map(quote), 'and')}`,
    });
  }
}

/** `patient`, where the session has `patient_id`. */
function checkIdentities(bot: CompiledBot, report: Report): void {
  const identities = identitiesOf(bot);
  const stemOf = (name: string): string =>
    name
      .replaceAll('_', '')
      .toLowerCase()
      .replace(/(?<=.)id$/, '');
  for (const { tool, open, span } of toolCallsOf(bot)) {
    if (sessionParametersOf(bot, tool).some((name) => identities.includes(name))) continue;
    for (const parameter of open) {
      const meant =
        identities.find((name) => stemOf(name) === stemOf(parameter)) ??
        closest(parameter, identities)?.name;
      if (meant === undefined || tool.origin.kind === 'agent') continue;
      report.warning({
        code: 'chosen-identity',
        message: `a model chooses ${quote(parameter)} of ${quote(tool.name)}, which looks like "session.${meant}"`,
        span,
        remedy: `rename the parameter to ${quote(meant)}, or fix it under "args"`,
      });
    }
  }
}

function checkGuardrails(bot: CompiledBot, report: Report): void {
  for (const { kind, name, span } of guardrailsOf(bot)) {
    const tool = kind === 'tool' ? bot.tools.get(name) : undefined;
    const agent = bot.agents.get(name);
    const warn = (message: string, remedy: string): void =>
      report.warning({ code: 'blocking-guardrail', message, span, remedy });
    const needed = tool?.parameters.find((each) => {
      const value = bot.session.get(each.name);
      return each.required && value && value.schema.default === undefined;
    });
    if (needed) {
      warn(
        `${quote(name)} needs "session.${needed.name}", so it blocks every text while that is None`,
        'make the parameter optional',
      );
    }
    const keys = propertiesOf((agent?.type === 'llm' ? agent.returns : tool?.returns) ?? {});
    if (keys.length > 0 && !keys.some((key) => VERDICT_KEYS.includes(key.name))) {
      warn(
        `what ${quote(name)} returns is no verdict, so it blocks every text`,
        'return true or false, or an object with "block", "reply" and "text"',
      );
    }
  }
}
