import { trustLine } from '../diagnostics/trust-line.ts';
import type { TurnEvent } from '../index.ts';
import { briefingRows, escalationText, eventText, personLabel } from '../testing/desk-text.ts';
import { progressLine } from '../terminal/numbers.ts';
import { escapeInvisible, printable, printableJson, printableLine } from '../terminal/printable.ts';

const MAX_DETAIL_LENGTH = 200;
let isShowingProgress = false;

/** The listener that prints a conversation where there is no terminal chat. */
export function printerFor({ json }: { json?: boolean }): (event: TurnEvent) => void {
  return (event) => {
    showProgress(event);
    const [out, error] = [json ? printableJson(event) : botText(event), stderrNote(event, json)];
    if (out !== undefined) process.stdout.write(`${out}\n`);
    printNote(error);
    if (json || event.type !== 'escalation' || event.status !== 'waiting') return;
    for (const [label, text] of briefingRows(event).slice(1)) printNote(`  ${label}: ${text}`);
  };
}

export function printNote(text: string | undefined): void {
  if (text !== undefined) process.stderr.write(`${printableLine(text)}\n`);
}

/** On one line of the terminal, which the next event wipes. */
export function showProgress(event: TurnEvent): void {
  const { stderr } = process;
  const line = event.type === 'progress' && event.done < event.total ? progressLine(event) : '';
  if (!stderr.isTTY || (line === '' && !isShowingProgress)) return;
  isShowingProgress = line !== '';
  stderr.cursorTo(0);
  stderr.clearLine(0);
  stderr.write(line.slice(0, stderr.columns - 1));
}

function botText(event: TurnEvent): string | undefined {
  if (event.type === 'confirmation') return escapeInvisible(event.text);
  if (event.type !== 'message') return undefined;
  if (event.author !== undefined)
    return `${printableLine(personLabel(event.author))}: ${printable(event.text).trimEnd()}`;
  const buttons = (event.buttons ?? []).map((title) => `[${printableLine(title)}]`).join(' ');
  return [printable(event.text).trimEnd(), buttons].filter((part) => part !== '').join('\n');
}

/** What a person who watches should know. Under `--json` that is only why a turn failed. */
function stderrNote(event: TurnEvent, json = false): string | undefined {
  if (event.type === 'error') return `error: ${event.text}`;
  if (json) return undefined;
  switch (event.type) {
    case 'warning':
      return `warning: ${event.text}`;
    case 'tool_call':
      return `tool: ${event.tool} ${shortened(printableJson(event.args))}`;
    case 'tool_result':
      return event.error === undefined ? undefined : `tool: ${event.tool} failed: ${event.error}`;
    case 'session':
    case 'refusal':
      return `${event.type}: ${trustLine(event)}`;
    case 'guardrail':
      return event.verdict === 'pass' ? undefined : `guardrail: ${trustLine(event)}`;
    case 'escalation':
      return `escalation: ${escalationText(event)}`;
    case 'event':
      return `event: ${eventText(event).replace('the event ', '')}`;
    case 'input':
      return event.isChanged && `kept as: ${shortened(event.text)}`;
    case 'message':
      return event.sources?.length ? `sources: ${event.sources.join('; ')}` : undefined;
    default:
      return undefined;
  }
}

function shortened(text: string): string {
  return text.length > MAX_DETAIL_LENGTH ? `${text.slice(0, MAX_DETAIL_LENGTH)}…` : text;
}
