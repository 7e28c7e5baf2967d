import { listed } from '../../diagnostics/report.ts';
import { UsageError, type Bot } from '../../index.ts';
import { type Json, type JsonObject, type JsonSchema } from '../../json/json.ts';
import { coerce, validationError } from '../../json/validate.ts';
import { isFindable, loadReader, type ValueReader } from '../../language/reader.ts';
import { isSensitive } from '../../program/hidden.ts';
import { inLanguage } from '../../program/languages.ts';
import { loadedBotOf } from '../../runtime/bot.ts';
import { variablesNamed } from '../../runtime/initial-state.ts';
import { hostTag } from '../../runtime/language.ts';
import type { RunFlags } from '../load.ts';

/**
 * A spreadsheet writes numbers and dates as its locale does, so a cell is read as a user's words
 * are. Throws a `UsageError` for one that is ambiguous.
 */
export async function readCells(
  bot: Bot,
  cells: JsonObject,
  { agent, language }: RunFlags,
): Promise<JsonObject> {
  const { bot: compiled, ports } = loadedBotOf(bot);
  const { locale, timeZone } = inLanguage(compiled, language && hostTag(compiled, language));
  const typed = Object.entries(cells).map(([name, cell]) => {
    const variables = variablesNamed(compiled, agent, name);
    const isSecret = variables.some((variable) => isSensitive(compiled, variable));
    return {
      name,
      cell,
      isSecret,
      schema: compiled.variables.get(variables[0] ?? '')?.schema ?? {},
    };
  });
  const schemas = typed.map(({ schema }) => schema);
  const reader = await loadReader(schemas, { locale, timeZone, now: ports.now() });

  const values = typed.map(({ name, cell, isSecret, schema }): [string, Json] => {
    const [only, ...others] = typeof cell === 'string' ? readingsOf(cell, schema, reader) : [];
    if (only === undefined || others.length === 0) return [name, only ?? cell];
    const readings = listed(
      [only, ...others].map((value) => JSON.stringify(value)),
      'or',
    );
    const detail = isSecret ? '' : `: ${JSON.stringify(cell)} may be ${readings}`;
    throw new UsageError(
      `The arg "${name}" is ambiguous${detail}. Write it so that it has one meaning, or give the bot a locale with a region, such as en-US.`,
    );
  });
  return Object.fromEntries(values);
}

/** None if the cell is not one value and nothing else. It is then taken, or refused, as it stands. */
function readingsOf(cell: string, schema: JsonSchema, reader: ValueReader): Json[] {
  const isValid = (value: Json): boolean => validationError(value, schema) === undefined;
  const converted = coerce(cell, schema);
  if (typeof converted !== 'number' && isValid(converted)) return [];
  const [found] = reader.find(cell, schema);
  const isWhole = found?.start === 0 && found.end === cell.length;
  if (!isWhole || (found.isLoose && isFindable(schema))) return [];
  const values = found.readings.map(({ value }) => value);
  return values.some(isValid) ? values.filter(isValid) : values.slice(0, 1);
}
