import { append, closure } from '../../collections.ts';
import { quote, type Report } from '../../diagnostics/report.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { copiesIn } from '../../program/control-flow.ts';
import { effectsOf } from '../../program/effects.ts';

/** Marks the variables of sensitive args, and every variable that gets a value made from one. */
export function markSensitive(bot: CompiledBot, report: Report): void {
  const agents = [...bot.agents.values()];
  const declared = agents.flatMap(({ args }) => args.filter(({ isSensitive }) => isSensitive));
  if (declared.length === 0) return;
  const targets = new Map<string, string[]>();
  for (const { from, to } of agents.flatMap((agent) => copiesIn(agent, bot)))
    append(targets, from, to);
  const starts = declared.map(({ variable }) => variable);
  for (const key of closure(starts, (from) => targets.get(from) ?? [])) {
    const variable = bot.variables.get(key);
    if (variable) variable.isSensitive = true;
  }

  for (const step of agents.flatMap(({ program }) => program)) {
    const { asks = '', choices, buttons } = effectsOf(step);
    if (!bot.variables.get(asks)?.isSensitive || (!choices && buttons.length === 0)) continue;
    report.error({
      code: 'misplaced-key',
      message: `${quote(asks)} is sensitive, and a button would show its value`,
      span: step.span,
      remedy: 'remove "choices" and "buttons", or offer something harmless, such as an id',
    });
  }
}
