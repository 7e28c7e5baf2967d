import { quote, type Problem, type Report } from '../../diagnostics/report.ts';
import type { Arg, CompiledBot } from '../../program/bot.ts';
import type { Rule } from '../rule.ts';
import { isUntrusted, type Inflow } from '../trust/inflow.ts';
import { firstOf, originsIn, pathOf, type Origins } from '../trust/origins.ts';
import { declaredSecretsOf, secretUsesOf, type SecretUse } from '../trust/secrets.ts';

/** What to do about each kind of place that a sensitive value must not reach. */
const REMEDIES: Partial<Record<SecretUse['kind'], string>> = {
  prompt: 'leave it out, and pass it to a tool whose result the model may see',
  reply: 'leave it out, or show a harmless part that a tool returns, such as its last digits',
  'built-in': 'a built-in tool reaches the web or a shell, so pass it to a tool of your own',
  step: 'pass it to a tool, and use what the tool returns',
};

/** A sensitive value that goes where it must not, comes from plain text, or can't come at all. */
export const sensitiveArgs: Rule = {
  needsWholeBot: true,
  check(bot, report, texts) {
    const declared = declaredSecretsOf(bot);
    if (declared.size === 0) return;
    const origins = originsIn(bot, texts);
    for (const { kind, place, arg, trace, span, ...use } of secretUsesOf(bot, origins)) {
      const remedy = use.remedy ?? REMEDIES[kind];
      if (remedy === undefined) continue;
      report.error({
        code: 'sensitive-leak',
        message: `the sensitive ${quote(arg.name)} can reach ${place}`,
        span,
        path: [{ span: arg.span, note: `${quote(arg.name)} is sensitive` }, ...pathOf(trace)],
        remedy,
      });
    }
    for (const arg of declared.values()) {
      const inflows = origins.of({ kind: 'variable', key: arg.variable });
      if (inflows.length === 0) reportUnfillable(arg, bot, report);
      exposuresOf(arg, inflows, origins).forEach(report.error);
    }
  },
};

/** The host may pass the value in. But the author of an llm agent expects its model to ask. */
function reportUnfillable(arg: Arg, { agents }: CompiledBot, report: Report): void {
  const { name, span } = arg;
  const isForModel = [...agents.values()].some(
    ({ type, args }) => type === 'llm' && args.includes(arg),
  );
  report[isForModel ? 'error' : 'warning']({
    code: 'unfillable-secret',
    message: `only the host can fill ${quote(name)}: no model or reader is given a sensitive value`,
    span,
    remedy: `add the step "ask: ${name}"; if the host passes it in, silence this finding`,
  });
}

function exposuresOf({ name }: Arg, inflows: Inflow[], origins: Origins): Problem[] {
  const isPlain = (inflow: Inflow): boolean => isUntrusted(inflow) && !inflow.isSealed;
  return inflows.flatMap((inflow) => {
    const trace = firstOf(origins.behind([inflow]), isPlain);
    if (!trace) return [];
    return {
      code: 'exposed-secret',
      message: `${quote(name)} is sensitive, but gets a value that is already kept as plain text`,
      span: inflow.span,
      path: pathOf(trace),
      remedy: `get it with "ask: ${name}", whose answer is hidden before anything stores it`,
    };
  });
}
