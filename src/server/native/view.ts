import type { TurnEvent } from '../../engine/events.ts';
import { phraseOf } from '../../language/phrases.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { AnsweredTurn, StoredMessage } from '../../store/store.ts';
import type { OperatorEvent, VisitorEvent } from '../wire.ts';

export type SeenEvent = VisitorEvent | OperatorEvent;

export interface Viewer {
  bot: CompiledBot;
  isVisitor: boolean;
}

export interface Said {
  text: string;
  buttons?: string[];
  sources?: string[];
  confirmation?: true;
}

/** The turn's events as the viewer may see them. A cursor counts in this list. */
export function eventsSeen({ message, events }: AnsweredTurn, viewer: Viewer): SeenEvent[] {
  const see = viewer.isVisitor ? forVisitor : forOperator;
  return [...userEventOf(message), ...events.flatMap((event) => see(event, viewer.bot) ?? [])];
}

/** What the bot said among these events. */
export function saidIn(events: SeenEvent[]): Said[] {
  return events.flatMap((event): Said[] => {
    if (event.type === 'confirmation') {
      return [{ text: event.text, buttons: event.buttons, confirmation: true }];
    }
    if (event.type !== 'message') return [];
    return [{ text: event.text, buttons: event.buttons, sources: event.sources }];
  });
}

function userEventOf({ id, input }: StoredMessage): SeenEvent[] {
  if (input.kind !== 'message') return [];
  const [, title] = /^\s*\/click:(.*)$/s.exec(input.text) ?? [];
  return [{ type: 'user', id, text: title?.trim() ?? input.text }];
}

/** Field by field, so that nothing added to an event later can reach a visitor by accident. */
function forVisitor(event: TurnEvent, bot: CompiledBot): SeenEvent | undefined {
  if (event.type === 'message') {
    return { type: 'message', text: event.text, buttons: event.buttons, sources: event.sources };
  }
  if (event.type === 'confirmation') {
    return { type: 'confirmation', text: event.text, buttons: yesAndNo(bot) };
  }
  if (event.type === 'error') return { type: 'error', text: phraseOf(bot, 'failed') };
  return event.type === 'end' ? { type: 'end', status: event.status } : undefined;
}

function forOperator(event: TurnEvent, bot: CompiledBot): SeenEvent | undefined {
  if (event.type === 'delta' || event.type === 'progress') return undefined;
  return event.type === 'confirmation' ? { ...event, buttons: yesAndNo(bot) } : event;
}

function yesAndNo(bot: CompiledBot): string[] {
  return [phraseOf(bot, 'yes'), phraseOf(bot, 'no')];
}
