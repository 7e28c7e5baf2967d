import type { ChalkInstance } from 'chalk';
import type { TurnEvent } from '../../engine/events.ts';
import { OFFLINE_WARNING } from '../../engine/scheduler/run-turn.ts';
import { counted } from '../../terminal/figures.ts';
import { printable, printableJson, printableLine } from '../../terminal/printable.ts';
import { argumentsText } from '../../terminal/value.ts';
import { clip, hang, pad, widthOf, wrapPlain } from '../../terminal/wrap.ts';
import type { Exchange } from '../conversation.ts';
import type { Move } from '../format/test.ts';
import { paletteFor, WIDTH, type Looks } from './palette.ts';

const LONGEST_NAME = 20;
const LONGEST_DETAIL = 240;
const MOST_ROWS = 30;

/** What someone said, or without a speaker what happened meanwhile. */
interface Line {
  speaker?: string;
  text: string;
  tone: 'user' | 'bot' | 'aside' | 'warning' | 'error';
}

/** The turns, numbered, with all that the bot did in them. `marked` is one that went wrong. */
export function formatConversation(
  exchanges: Exchange[],
  { marked, ...looks }: Looks & { marked?: Exchange },
): string {
  const paint = paletteFor(looks);
  const turns = exchanges.map(({ move, events }) => [lineOf(move), ...events.flatMap(linesOf)]);
  const column = turns.flat().reduce((most, line) => Math.max(most, widthOf(nameOf(line))), 0);
  const digits = String(turns.length).length;
  return turns
    .flatMap((lines, at) => {
      const number = String(at + 1).padStart(digits);
      const margin =
        exchanges[at] === marked ? paint.red.bold(`✗ ${number}  `) : paint.dim(`  ${number}  `);
      const room = WIDTH - column - digits - 8;
      const rows = lines.flatMap((line) => rowsOf(line, { column, room }, paint));
      return hang(rows, margin).map((row) => row.trimEnd());
    })
    .join('\n');
}

function nameOf({ speaker = '' }: Line): string {
  return clip(printableLine(speaker), LONGEST_NAME);
}

function rowsOf(
  line: Line,
  { column, room }: { column: number; room: number },
  paint: ChalkInstance,
): string[] {
  const tones = {
    user: paint.bold,
    bot: String,
    aside: paint.dim,
    warning: paint.yellow,
    error: paint.red,
  };
  const all = wrapPlain(printable(line.text).trimEnd(), room);
  const rows = all.slice(0, MOST_ROWS).map((row) => tones[line.tone](row));
  if (all.length > MOST_ROWS)
    rows.push(paint.dim(`… ${counted(all.length - MOST_ROWS, 'line')} more`));
  const name = (line.tone === 'user' ? paint.bold : paint.cyan)(nameOf(line));
  return line.speaker === undefined
    ? hang(rows, `${' '.repeat(column)}  ${paint.dim('·')} `)
    : hang(rows, `${pad(name, column)}  `);
}

function lineOf(move: Move): Line {
  const user = (text: string): Line => ({ speaker: 'user', text, tone: 'user' });
  switch (move.kind) {
    case 'start':
      return { text: 'the bot opens', tone: 'aside' };
    case 'user':
      return user(move.text);
    case 'click':
      return user(`(clicks ${move.title})`);
    case 'wait':
      return user(`(waits ${counted(move.seconds, 'second')})`);
  }
}

function linesOf(event: TurnEvent): Line[] {
  const aside = (text: string): Line[] => [{ text: clip(text, LONGEST_DETAIL), tone: 'aside' }];
  switch (event.type) {
    case 'message': {
      const buttons = (event.buttons ?? []).map((title) => `[${title}]`).join(' ');
      const text = [event.text.trimEnd(), buttons].filter((part) => part !== '').join('\n');
      return [{ speaker: event.agent, text, tone: 'bot' }];
    }
    case 'confirmation':
      return [
        { speaker: event.agent, text: event.text, tone: 'bot' },
        ...aside(`${event.tool} waits for a yes`),
      ];
    case 'route':
      return aside(`${event.from} → ${event.to}`);
    case 'arg':
      return aside(`${event.agent}.${event.arg} = ${printableJson(event.value)}`);
    case 'tool_call':
      return aside(`calls ${event.tool}(${argumentsText(event.args)})`);
    case 'tool_result':
      return event.error === undefined
        ? aside(`${event.tool} returns ${printableJson(event.value)}`)
        : [{ text: `${event.tool} fails: ${event.error}`, tone: 'warning' }];
    case 'finish':
      if (event.status !== 'success')
        return aside(`${event.agent} ends (${event.status}) ${event.message}`);
      return event.result === undefined
        ? []
        : aside(`${event.agent} returns ${printableJson(event.result)}`);
    case 'usage':
      return aside(`${event.agent} asks the model`);
    case 'warning':
      // Its advice is to set a key, which a test doesn't heed.
      if (event.text === OFFLINE_WARNING) return [];
      return [{ text: `warning: ${event.text}`, tone: 'warning' }];
    case 'error':
      return [{ text: `error: ${event.text}`, tone: 'error' }];
    case 'end':
      return event.status === 'ended' ? aside('the conversation ends') : [];
    case 'delta':
    case 'step':
    case 'prompt':
    case 'progress':
      return [];
  }
}
