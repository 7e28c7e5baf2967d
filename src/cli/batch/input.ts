import { readFile, stat } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { messageOfError } from '../../diagnostics/thrown.ts';
import { UsageError } from '../../index.ts';
import { isJsonObject, parseJson, type Json, type JsonObject } from '../../json/json.ts';
import { decodeDocument } from '../../system/decode.ts';

/** `row` counts from 1, without the header and blank lines. */
export type BatchRow = { row: number } & Cells;
type Cells =
  { input: JsonObject; isCsv?: true; fault?: undefined } | { input: Json; fault: string };

const LARGEST_MB = 200;
const DELIMITERS = ['\t', ';', ',', '|'];
/** For a file of one column, whose commas are its text's own. */
const NO_DELIMITER = '\u001f';
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*\n/i;

/** The rows of a file of JSON Lines or CSV. One that is malformed comes with its fault. */
export async function readRows(file: string, warn: (message: string) => void): Promise<BatchRow[]> {
  try {
    if ((await stat(file)).size > LARGEST_MB * 1e6) {
      throw new Error(`it is larger than ${LARGEST_MB} MB. Split it.`);
    }
    const text = await decodeDocument(await readFile(file), {
      onGuess: (warning) => warn(`${file} ${warning}`),
    });
    const isJson = /\.(jsonl?|ndjson)$/i.test(file) || /^\s*(\[\s*)?\{/.test(text);
    const rows = isJson ? jsonRows(text) : csvRows(text);
    if (rows.length === 0) throw new Error('it has no rows. A CSV file needs a header too.');
    return rows.map((cells, at) => ({ row: at + 1, ...cells }));
  } catch (error) {
    const cause = messageOfError(error);
    throw new UsageError(`Can't read the batch ${file}: ${cause}`);
  }
}

function jsonRows(text: string): Cells[] {
  const whole = parseJson(text);
  const lines = text.split('\n').filter((line) => line.trim() !== '');
  const values =
    whole === undefined ? lines.map((line) => parseJson(line) ?? line) : [whole].flat();
  return values.map((input) =>
    isJsonObject(input)
      ? { input }
      : { input, fault: 'The row is not a JSON object. Write it as {"message": "..."}.' },
  );
}

function csvRows(text: string): Cells[] {
  const body = text.replace(SEPARATOR_LINE, '').replace(/^\n+/, '');
  const delimiter = SEPARATOR_LINE.exec(text)?.[1] ?? delimiterOf(body);
  const [names = [], ...rows] = parse(body, {
    delimiter,
    ltrim: delimiter !== '\t',
    relax_quotes: true,
    relax_column_count: true,
  })
    .map((cells) => cells.map((cell) => cell.trim()))
    .filter((cells) => cells.some(Boolean));
  const repeated = names.find((name, at) => name !== '' && names.indexOf(name) < at);
  if (repeated) throw new Error(`two columns are named "${repeated}". Rename one.`);

  return rows.map((cells) => {
    if (cells.slice(names.length).some(Boolean)) {
      const fault = `The row has more cells than the header. Quote any cell that holds ${JSON.stringify(delimiter)}.`;
      return { input: cells, fault };
    }
    const named = names.map((name, at): [string, string] => [name, cells[at] ?? '']);
    return { input: Object.fromEntries(named.filter(([name]) => name !== '')), isCsv: true };
  });
}

/** The header decides, since it is the one row without prose. */
function delimiterOf(text: string): string {
  const header = text.split('\n', 1)[0]?.replace(/"[^"]*"/g, '') ?? '';
  const counts = DELIMITERS.map((delimiter) => header.split(delimiter).length - 1);
  const most = Math.max(...counts);
  return (most > 0 ? DELIMITERS[counts.indexOf(most)] : undefined) ?? NO_DELIMITER;
}
