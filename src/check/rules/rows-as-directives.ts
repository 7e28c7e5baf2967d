import { quote } from '../../diagnostics/report.ts';
import { isJsonObject, type Json, type JsonSchema } from '../../json/json.ts';
import { toolsCalledBy } from '../../program/control-flow.ts';
import { DIRECTIVE_STATUSES, isDirective } from '../../program/directives.ts';
import { propertiesOf } from '../../program/tool.ts';
import { mayFit } from '../analysis/values.ts';
import type { Rule } from '../rule.ts';

/** Keys that only MICA's directives are likely to have. */
const TELLTALES = ['bot', 'arg', 'slot_name'];

/** A tool whose return type is a list of rows that the runtime would take for MICA's directives. */
export const rowsAsDirectives: Rule = {
  needsWholeBot: false,
  check(bot, report) {
    const called = [...bot.agents.values()].flatMap((agent) =>
      agent.program.flatMap((step) => toolsCalledBy(step, agent)),
    );
    for (const name of new Set(called)) {
      const { returns, data, origin } = bot.tools.get(name) ?? {};
      if (!returns || data || origin?.kind !== 'file') continue;
      const rows = variantsOf(returns).flatMap(({ items }) => variantsOf(items));
      const row = rows.some(isMeantAsDirective) ? undefined : rows.find(mayBeDirective);
      if (!row) continue;
      const isSaid = propertiesOf(row).some((key) => key.name === 'text');
      const outcome = isSaid
        ? 'each "text" is said to the user'
        : 'a "status" decides whether the call failed';
      report.warning({
        code: 'rows-as-directives',
        message: `the rows that ${quote(name)} returns can be taken for MICA's directives: ${outcome}, and "${name}.result" is None`,
        span: origin.span,
        remedy: `if they are data, write "@data" in its ${origin.language === 'python' ? 'docstring' : 'doc comment'}; if they are directives, ${isSaid ? 'rename "text" to "bot"' : 'give "status" only the choices "success" and "error"'}`,
      });
    }
  },
};

function variantsOf(schema: Json | undefined): JsonSchema[] {
  return isJsonObject(schema) ? [schema.anyOf ?? schema].flat().filter(isJsonObject) : [];
}

function isMeantAsDirective(row: JsonSchema): boolean {
  return propertiesOf(row).some(({ name, schema }) => {
    if (name !== 'status') return TELLTALES.includes(name);
    return (
      Array.isArray(schema.enum) && schema.enum.every((each) => DIRECTIVE_STATUSES.includes(each))
    );
  });
}

/** Whether a row is one with its required keys, and at most one other. */
function mayBeDirective(row: JsonSchema): boolean {
  const keys = propertiesOf(row);
  return keys.some((extra) => {
    const sample = keys
      .filter((key) => key.required || key === extra)
      .map(({ name, schema }): [string, Json] => [
        name,
        DIRECTIVE_STATUSES.find((status) => mayFit(status, schema)) ?? null,
      ]);
    return isDirective(Object.fromEntries(sample));
  });
}
