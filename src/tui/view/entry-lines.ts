import { readingLines } from '../../diagnostics/reading.ts';
import { trustLine } from '../../diagnostics/trust-line.ts';
import { markdownLines } from '../../terminal/markdown.ts';
import { countedWithCommas, duration, tokenCounts } from '../../terminal/numbers.ts';
import {
  escapeInvisible,
  printable,
  printableJson,
  printableLine,
} from '../../terminal/printable.ts';
import { style, type Paint } from '../../terminal/style.ts';
import { argumentsText } from '../../terminal/value.ts';
import {
  clip,
  hangingIndent,
  indent,
  pad,
  widthOf,
  wrapPlain,
  wrapStyled,
} from '../../terminal/wrap.ts';
import {
  fold,
  MAX_ARGUMENTS_LENGTH,
  MAX_USER_MESSAGE_LENGTH,
  promptText,
  resultText,
} from '../folding.ts';
import type { ChatEntry, EventOf, TraceEvent } from '../transcript.ts';

const TONES = {
  info: { mark: '· ', paint: style.dim },
  warning: { mark: '! ', paint: style.yellow },
  error: { mark: '✗ ', paint: style.red },
};
const AGENT_PAINTS = [style.magenta, style.green, style.blue, style.cyan];
const LABELS: Partial<Record<TraceEvent['type'], string>> = { reading: 'read', guardrail: 'guard' };
const LABEL_WIDTH = 8;
const ENDINGS = {
  waiting: [],
  escalated: ['waiting for a person'],
  ended: ['the conversation is over; a message starts it again'],
  interrupted: ['interrupted'],
  failed: ['failed'],
};

/** An entry's rows, with the gap that sets it off from the entry before. */
export function entryLines(
  entry: ChatEntry,
  previous: ChatEntry | undefined,
  width: number,
): string[] {
  return [...(isSetOff(entry, previous) ? [''] : []), ...bodyLines(entry, width)];
}

function isSetOff(entry: ChatEntry, previous: ChatEntry | undefined): boolean {
  if (previous?.type === 'speaker' || entry.type === 'summary') return false;
  if (entry.type === 'trace') return previous?.type !== 'trace' && previous?.type !== 'notice';
  return entry.type !== previous?.type || !['tool', 'notice'].includes(entry.type);
}

function bodyLines(entry: ChatEntry, width: number): string[] {
  const inner = width - 2;
  switch (entry.type) {
    case 'banner': {
      const name = style.bold(printableLine(entry.name));
      const model = printableLine(entry.model ?? 'offline');
      return indent(wrapStyled(`${name} ${style.dim(`· ${model} · Troupe`)}`, inner));
    }
    case 'user': {
      const lines = entry.text.length > MAX_USER_MESSAGE_LENGTH ? foldedLines : painted;
      return hangingIndent(lines(entry.text, inner, style.bold), style.cyan.bold('❯ '));
    }
    case 'speaker': {
      const paint = agentPaint(entry.agent);
      return [paint(style.bold(`● ${clip(printableLine(entry.agent), inner)}`))];
    }
    case 'message': {
      const sources = entry.sources.flatMap((each) => painted(`↳ ${each}`, inner, style.dim));
      return indent([...markdownLines(entry.text, inner, entry.literal), ...sources]);
    }
    case 'tool':
      return indent(toolLines(entry.call, entry.result, inner));
    case 'confirmation':
      return indent(wrapPlain(escapeInvisible(entry.text), inner - 2), style.yellow('  ┃ '));
    case 'trace':
      return indent(traceLines(entry.event, inner - 2), style.dim('  ┆ '));
    case 'summary':
      return indent(painted(summary(entry.end), inner, style.dim));
    case 'notice': {
      const { mark, paint } = TONES[entry.tone];
      return hangingIndent(painted(entry.text, inner, paint), paint(mark));
    }
    case 'diagnostics':
      return indent(entry.frames.trimEnd().split('\n'));
    case 'report':
      return indent([...painted(entry.title, inner, style.bold), ...columns(entry.rows, inner)]);
    case 'unfolded':
      return indent([
        ...painted(entry.title, inner, style.bold),
        ...indent(wrapPlain(printable(entry.text), inner - 2), style.dim('│ ')),
      ]);
  }
}

function painted(text: string, width: number, paint: Paint): string[] {
  return wrapPlain(printable(text), width).map((row) => paint(row));
}

/** An agent keeps its colour from one run to the next. */
function agentPaint(agent: string): Paint {
  const sum = Buffer.from(agent).reduce((total, byte) => total + byte, 0);
  return AGENT_PAINTS[sum % AGENT_PAINTS.length] ?? style.magenta;
}

export function callText({ tool, args }: EventOf<'tool_call'>): string {
  const shown = style.dim(`(${clip(argumentsText(args), MAX_ARGUMENTS_LENGTH)})`);
  return style.bold(printableLine(tool)) + shown;
}

function toolLines(
  call: EventOf<'tool_call'>,
  result: EventOf<'tool_result'> | undefined,
  width: number,
): string[] {
  const failed = !result || result.error !== undefined;
  const outcome = style.dim(`· ${result ? duration(result.ms) : 'did not finish'}`);
  const head = wrapStyled(`${callText(call)} ${outcome}`, width - 2);
  const body = foldedLines(
    result ? resultText(result) : '',
    width - 4,
    failed ? style.red : String,
  );
  return [
    ...hangingIndent(head, failed ? style.red('✗ ') : style.green('✓ ')),
    ...indent(body, style.dim('  │ ')),
  ];
}

function foldedLines(text: string, width: number, paint: Paint): string[] {
  if (text === '') return [];
  const { shown, hidden } = fold(text);
  const more = `… ${countedWithCommas(hidden, 'more line')} · Ctrl-O unfolds`;
  return [...painted(shown, width, paint), ...(hidden > 0 ? painted(more, width, style.dim) : [])];
}

function traceLines(event: TraceEvent, width: number): string[] {
  const labelled = (rows: string[]): string[] =>
    hangingIndent(rows, style.blue(pad(LABELS[event.type] ?? event.type, LABEL_WIDTH)));
  const line = (text: string): string[] => labelled(painted(text, width - LABEL_WIDTH, style.dim));
  switch (event.type) {
    case 'reading':
      return labelled(
        readingLines(event).flatMap((text) => painted(text, width - LABEL_WIDTH, style.dim)),
      );
    case 'route':
      return line(`${event.from} → ${event.to}`);
    case 'arg':
      return line(`${event.agent}.${event.arg} = ${printableJson(event.value)}`);
    case 'finish':
      return line(`${event.agent}: ${[event.status, event.message].filter(Boolean).join(', ')}`);
    case 'session':
    case 'refusal':
    case 'guardrail':
      return line(trustLine(event));
    case 'usage':
      return line([event.model, tokenCounts(event.tokens), duration(event.ms)].join(' · '));
    case 'prompt':
      return labelled([
        ...painted(event.agent, width - LABEL_WIDTH, style.dim),
        ...foldedLines(promptText(event.request), width - LABEL_WIDTH, style.dim),
      ]);
  }
}

function summary({ status, person, modelCalls, tokens, ms }: EventOf<'end'>): string {
  const cost =
    modelCalls > 0 ? [countedWithCommas(modelCalls, 'model call'), tokenCounts(tokens)] : [];
  const ending = person === undefined ? ENDINGS[status] : [`with ${person}; the bot is silent`];
  return [duration(ms), ...cost, ...ending].join(' · ');
}

function columns(rows: [string, string][], width: number): string[] {
  const widest = rows.reduce((most, [label]) => Math.max(most, widthOf(label)), 0);
  const labels = Math.min(widest, Math.floor(width / 2) - 2);
  return rows.flatMap(([label, text]) =>
    hangingIndent(
      wrapPlain(printable(text), width - labels - 2),
      style.cyan(pad(clip(printableLine(label), labels), labels + 2)),
    ),
  );
}
