import type { Escalation, EscalationEvent, TurnEvent } from '../engine/events.ts';
import { printableLine } from '../terminal/printable.ts';
import { argumentsText } from '../terminal/value.ts';

/* People and events in plain words, for the terminal chat, `troupe run` and tests' reports. */

const UNITS = { d: 86_400, h: 3600, m: 60, s: 1 };

export function personLabel(author: string): string {
  return `${author} (person)`;
}

/** What a person who takes the conversation is told. */
export function briefingRows({
  queue,
  summary,
  tasks,
}: Pick<Escalation, 'queue' | 'summary' | 'tasks'>): [label: string, text: string][] {
  const open = tasks.map(({ title, args, question }): [string, string] => {
    const parts = [title, argumentsText(args), question && `asked “${question}”`];
    return ['task', parts.filter(Boolean).join(' · ')];
  });
  return [['queue', queue ?? 'none'], ['summary', summary], ...open];
}

export function escalationText(event: EscalationEvent): string {
  switch (event.status) {
    case 'waiting':
      return printableLine(`the bot waits for a person from ${event.queue ?? 'any queue'}`);
    case 'taken':
      return printableLine(`${event.author} takes over`);
    case 'released':
      return printableLine(`${event.author ?? 'a person'} gives the conversation back to the bot`);
    case 'expired':
      return 'no one came in time';
    case 'refused':
      return printableLine(`${event.person} has the conversation, so this did nothing`);
  }
}

export function eventText({ name, args, isHeld }: Extract<TurnEvent, { type: 'event' }>): string {
  const fate = isHeld ? 'is held until the bot is back' : 'is handled';
  return `the event ${printableLine(name)}(${argumentsText(args)}) ${fate}`;
}

/** As an author writes it, such as `1h30m`. */
export function lengthText(seconds: number): string {
  let left = seconds;
  const parts = Object.entries(UNITS).map(([unit, each]) => {
    const count = each === 1 ? Number(left.toFixed(3)) : Math.floor(left / each);
    left -= count * each;
    return count > 0 ? `${count}${unit}` : '';
  });
  return parts.join('') || '0s';
}

export function timeText(seconds: number, aheadMs: number): string {
  return `Waited ${lengthText(seconds)}. The bot's clock is ${lengthText(Math.round(aheadMs / 1000))} ahead.`;
}
