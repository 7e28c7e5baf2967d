import { printable } from '../terminal/printable.ts';
import { argumentsText, valueText } from '../terminal/value.ts';
import type { ChatEntry, EventOf } from './transcript.ts';

const FOLD = { lines: 5, characters: 400 };
export const MAX_ARGUMENTS_LENGTH = 160;
export const MAX_USER_MESSAGE_LENGTH = 2000;

/** The start of a long text, and how many of its lines are not shown whole. */
export function fold(text: string): { shown: string; hidden: number } {
  const lines = text.split('\n');
  if (lines.length <= FOLD.lines + 1 && text.length <= FOLD.characters) {
    return { shown: text, hidden: 0 };
  }
  const head = lines.slice(0, FOLD.lines).join('\n');
  if (head.length <= FOLD.characters) return { shown: head, hidden: lines.length - FOLD.lines };
  const shown = `${head.slice(0, FOLD.characters).replace(/[\ud800-\udbff]$/, '')}…`;
  return { shown, hidden: lines.length - shown.split('\n').length + 1 };
}

export function resultText({ printed, value, error }: EventOf<'tool_result'>): string {
  const parts = [error ?? '', printed, value ?? ''].map(valueText);
  return parts.filter((part) => part !== '').join('\n');
}

export function promptText({ system, messages, tools }: EventOf<'prompt'>['request']): string {
  const said = messages.map((message) => {
    const calls = message.role === 'assistant' ? (message.calls ?? []) : [];
    const parts = [message.text, ...calls.map((call) => `${call.name}(${call.arguments})`)];
    return `${message.role}: ${parts.filter((part) => part !== '').join('\n')}`;
  });
  const offered = tools.length > 0 ? [`tools: ${tools.map(({ name }) => name).join(', ')}`] : [];
  return printable([`system: ${system}`, ...offered, ...said].join('\n')).trimEnd();
}

/** The whole of an entry that is shown folded. */
export function unfolded(entry: ChatEntry): ChatEntry | undefined {
  if (entry.type === 'trace' && entry.event.type === 'prompt') {
    const text = promptText(entry.event.request);
    const title = `The prompt of ${entry.event.agent}`;
    return fold(text).hidden > 0 ? { type: 'unfolded', title, text } : undefined;
  }
  if (entry.type === 'user' && entry.text.length > MAX_USER_MESSAGE_LENGTH) {
    return { type: 'unfolded', title: 'Your message', text: entry.text };
  }
  if (entry.type !== 'tool') return undefined;
  const { tool: title, args } = entry.call;
  const result = entry.result ? resultText(entry.result) : '';
  if (argumentsText(args).length > MAX_ARGUMENTS_LENGTH) {
    return { type: 'unfolded', title, text: `${valueText(args)}\n\n${result}`.trimEnd() };
  }
  return fold(result).hidden > 0 ? { type: 'unfolded', title, text: result } : undefined;
}
