import { isJsonObject, type Json, type JsonObject } from '../../json/json.ts';
import { exactly, show } from '../../json/show.ts';
import { directivesIn } from '../../program/directives.ts';
import type { Tool } from '../../program/tool.ts';
import type { ToolOutcome } from '../ports.ts';
import type { Ending } from '../step.ts';
import { BOUNDS } from '../turn.ts';

/** What a tool's outcome means for the conversation. */
export interface ToolReport {
  ending: Ending;
  args: [string, Json][];
  /** To say to the user. */
  texts: string[];
  /** What a model is told. */
  report: string;
}

export function readToolOutcome(
  outcome: ToolOutcome,
  { data }: Pick<Tool, 'data'> = {},
): ToolReport {
  const printed = withoutRepeats(outcome.printed);
  if (!outcome.ok) {
    const ending: Ending = { status: 'error', message: outcome.error };
    return { ending, args: [], texts: [], report: reportOf(printed, `Error: ${outcome.error}`) };
  }
  const { value } = outcome;
  const directives = data ? undefined : directivesIn(value);
  if (directives) return readDirectives(directives, printed);
  const fields = { result: value, ...(isJsonObject(value) && value) };
  const shown = value === null ? '' : exactly(value);
  return {
    ending: { status: 'success', message: '', fields },
    args: [],
    texts: [],
    report: reportOf(printed, shown),
  };
}

function readDirectives(items: JsonObject[], printed: string): ToolReport {
  const args = items.flatMap((item): [string, Json][] => {
    const name = item.arg ?? item.slot_name;
    return name === undefined ? [] : [[show(name), item.value ?? null]];
  });
  const texts = items.map((item) => show(item.bot ?? item.text ?? null)).filter(Boolean);
  const last = items.findLast((item) => item.status !== undefined);
  const failed = last?.status === 'error' || last?.status === 'failed';
  const message = show(last?.msg ?? last?.message ?? null);
  const fields = Object.fromEntries(args);
  return {
    ending: { status: failed ? 'error' : 'success', message, fields },
    args,
    texts,
    report: reportOf(
      printed,
      args.length > 0 ? JSON.stringify(fields) : '',
      ...texts.map((text) => `The user has been told: ${text}`),
      failed ? `Error: ${message || 'it failed'}` : message,
    ),
  };
}

function reportOf(...parts: string[]): string {
  const report = parts.map((part) => shortened(part.trim())).filter(Boolean);
  return report.join('\n') || 'Done.';
}

/** A retry loop, or a logger with many handlers, prints one line over and over. */
function withoutRepeats(printed: string): string {
  return printed.replace(/^(.{40,}\n)\1{2,}/gm, (run, line: string) => {
    return `${line}[That line was printed ${run.length / line.length} times]\n`;
  });
}

function shortened(text: string): string {
  const half = BOUNDS.resultCharacters / 2;
  const extra = text.length - 2 * half;
  if (extra <= 0) return text;
  const cut = `${text.slice(0, half)}\n[${extra} characters left out]\n${text.slice(-half)}`;
  return cut.replace(/\p{Surrogate}/gu, '');
}
