import { readingLines } from '../../diagnostics/reading.ts';
import type { ChalkInstance } from 'chalk';
import type { TurnEvent } from '../../engine/events.ts';
import { OFFLINE_WARNING } from '../../engine/scheduler/run-turn.ts';
import { escalationText, eventText, lengthText, personLabel } from '../desk-text.ts';
import { countedWithCommas } from '../../terminal/numbers.ts';
import { printable, printableJson, printableLine } from '../../terminal/printable.ts';
import { argumentsText } from '../../terminal/value.ts';
import { clip, hangingIndent, pad, widthOf, wrapPlain } from '../../terminal/wrap.ts';
import { isIdle, type Exchange } from '../conversation.ts';
import { STAFF, type Move } from '../format/test.ts';
import { paletteFor, WIDTH, type ReportOptions } from './report.ts';

const MAX_NAME_WIDTH = 20;
const MAX_DETAIL_WIDTH = 240;
const MAX_ROWS = 30;

/** What someone said. A line without a speaker describes an event. */
interface TranscriptLine {
  speaker?: string;
  text: string;
  tone: 'user' | 'bot' | 'person' | 'detail' | 'warning' | 'error';
}

/** The turns, numbered, with all that the bot did in them. `marked` is one that went wrong. */
export function formatConversation(
  exchanges: Exchange[],
  { marked, ...options }: ReportOptions & { marked?: Exchange },
): string {
  const paint = paletteFor(options);
  const turns = exchanges.map((each) => [...openingOf(each), ...each.events.flatMap(linesOf)]);
  const column = turns.flat().reduce((most, line) => Math.max(most, widthOf(nameOf(line))), 0);
  const digits = String(turns.length).length;
  return turns
    .flatMap((lines, at) => {
      const number = String(at + 1).padStart(digits);
      const margin =
        exchanges[at] === marked ? paint.red.bold(`✗ ${number}  `) : paint.dim(`  ${number}  `);
      const room = WIDTH - column - digits - 8;
      const rows = lines.flatMap((line) => rowsOf(line, { column, room }, paint));
      return hangingIndent(rows, margin).map((row) => row.trimEnd());
    })
    .join('\n');
}

function nameOf({ speaker = '' }: TranscriptLine): string {
  return clip(printableLine(speaker), MAX_NAME_WIDTH);
}

function rowsOf(
  line: TranscriptLine,
  { column, room }: { column: number; room: number },
  paint: ChalkInstance,
): string[] {
  const tones = {
    user: paint.bold,
    bot: String,
    person: String,
    detail: paint.dim,
    warning: paint.yellow,
    error: paint.red,
  };
  const all = wrapPlain(printable(line.text).trimEnd(), room);
  const rows = all.slice(0, MAX_ROWS).map((row) => tones[line.tone](row));
  if (all.length > MAX_ROWS)
    rows.push(paint.dim(`… ${countedWithCommas(all.length - MAX_ROWS, 'line')} more`));
  const other = line.tone === 'person' ? paint.magenta : paint.cyan;
  const name = (line.tone === 'user' ? paint.bold : other)(nameOf(line));
  return line.speaker === undefined
    ? hangingIndent(rows, `${' '.repeat(column)}  ${paint.dim('·')} `)
    : hangingIndent(rows, `${pad(name, column)}  `);
}

/** The move, unless the turn's events tell it. */
function openingOf(exchange: Exchange): TranscriptLine[] {
  const { shown: move, events } = exchange;
  const isTold = events.some((event) => event.type === 'escalation' || 'author' in event);
  const isPersonal = move.kind === 'person' || move.kind === 'take' || move.kind === 'release';
  return isPersonal && isTold && !isIdle(exchange) ? [] : [lineOf(move)];
}

function lineOf(move: Move): TranscriptLine {
  const user = (text: string): TranscriptLine => ({ speaker: 'user', text, tone: 'user' });
  switch (move.kind) {
    case 'start':
      return { text: 'the bot opens', tone: 'detail' };
    case 'user':
      return user(move.text);
    case 'click':
      return user(`(clicks ${move.title})`);
    case 'wait':
      return user(`(waits ${lengthText(move.seconds)})`);
    case 'session':
      return { text: `the host sets the session to ${printableJson(move.values)}`, tone: 'detail' };
    case 'person':
      return { speaker: personLabel(move.author ?? STAFF), text: move.text, tone: 'person' };
    case 'take':
      return { text: `${move.author ?? 'a person'} takes over`, tone: 'detail' };
    case 'release':
      return { text: 'a person gives the conversation back', tone: 'detail' };
    case 'event':
      return { text: `the host sends the event ${move.name}`, tone: 'detail' };
  }
}

function linesOf(event: TurnEvent): TranscriptLine[] {
  const detail = (text: string): TranscriptLine[] => [
    { text: clip(text, MAX_DETAIL_WIDTH), tone: 'detail' },
  ];
  switch (event.type) {
    case 'message': {
      if (event.author !== undefined) return [lineOf({ ...event, kind: 'person' })];
      const buttons = (event.buttons ?? []).map((title) => `[${title}]`).join(' ');
      const text = [event.text.trimEnd(), buttons].filter((part) => part !== '').join('\n');
      return [{ speaker: event.agent, text, tone: 'bot' }];
    }
    case 'confirmation':
      return [
        { speaker: event.agent, text: event.text, tone: 'bot' },
        ...detail(`${event.tool} waits for a yes`),
      ];
    case 'reading':
      // Only a message that led nowhere needs explaining.
      return ['ambiguous', 'none', 'unclear', 'invalid'].includes(event.intent)
        ? readingLines(event).flatMap(detail)
        : [];
    case 'escalation':
      return detail(escalationText(event));
    case 'event':
      return detail(eventText(event));
    case 'route':
      return detail(`${event.from} → ${event.to}`);
    case 'arg':
      return detail(`${event.agent}.${event.arg} = ${printableJson(event.value)}`);
    case 'session':
      return detail(`the session has ${printableJson(event.values)}`);
    case 'refusal':
      return detail(`${event.tool ?? event.agent} is refused`);
    case 'guardrail':
      return event.verdict === 'pass'
        ? []
        : detail(`${event.name} ${event.verdict}s the ${event.on}`);
    case 'tool_call':
      return detail(`calls ${event.tool}(${argumentsText(event.args)})`);
    case 'tool_result':
      return event.error === undefined
        ? detail(`${event.tool} returns ${printableJson(event.value)}`)
        : [{ text: `${event.tool} fails: ${event.error}`, tone: 'warning' }];
    case 'finish':
      if (event.status !== 'success')
        return detail(`${event.agent} ends (${event.status}) ${event.message}`);
      return event.result === undefined
        ? []
        : detail(`${event.agent} returns ${printableJson(event.result)}`);
    case 'usage':
      return detail(`${event.agent} asks the model`);
    case 'warning':
      // This warning says to set an API key, which a test would not use.
      if (event.text === OFFLINE_WARNING) return [];
      return [{ text: `warning: ${event.text}`, tone: 'warning' }];
    case 'error':
      return [{ text: `error: ${event.text}`, tone: 'error' }];
    case 'end':
      return event.status === 'ended' ? detail('the conversation ends') : [];
    case 'input':
    case 'delta':
    case 'step':
    case 'prompt':
    case 'progress':
      return [];
  }
}
