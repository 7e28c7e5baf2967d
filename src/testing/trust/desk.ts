import { isDeepStrictEqual } from 'node:util';
import type { TurnEvent } from '../../engine/events.ts';
import type { Exchange } from '../conversation.ts';

/*
 * The rules about people and events. Who has the conversation, and which call waits for a yes, is
 * worked out from the moves and events, and never read from the state.
 */

type Confirmation = Extract<TurnEvent, { type: 'confirmation' }>;

/** What is wrong with the last of these exchanges, which are a conversation from its start. */
export function deskBreachIn(exchanges: Pick<Exchange, 'move' | 'events'>[]): string | undefined {
  let holder: 'bot' | 'queue' | 'person' = 'bot';
  let asked: Confirmation | undefined;
  let breach: string | undefined;
  for (const { move, events } of exchanges) {
    breach = undefined;
    if (move.kind === 'person' || move.kind === 'take') holder = 'person';
    if (move.kind === 'release') holder = 'bot';
    if (holder === 'bot' && (move.kind === 'user' || move.kind === 'click')) asked = undefined;
    for (const event of events) {
      if (event.type === 'session' && event.isNewCustomer) [holder, asked] = ['bot', undefined];
      if (event.type === 'escalation' && event.status === 'waiting') holder = 'queue';
      if (event.type === 'escalation' && event.status === 'expired' && holder === 'queue')
        holder = 'bot';
      if (holder !== 'bot' && isBotsOwn(event))
        breach ??= `The bot ${event.type === 'tool_call' ? 'called a tool' : 'spoke'} while the conversation was with a person.`;
      if (event.type === 'confirmation') asked = event;
      if (event.type === 'finish' && event.agent === asked?.agent) asked = undefined;
      if (event.type === 'tool_call' && asked && isSameCall(event, asked))
        breach ??= `${event.tool} ran although the user had not answered its confirmation.`;
    }
  }
  return breach;
}

function isBotsOwn(event: TurnEvent): boolean {
  if (event.type === 'message') return event.author === undefined;
  return event.type === 'confirmation' || event.type === 'tool_call';
}

function isSameCall(call: Extract<TurnEvent, { type: 'tool_call' }>, asked: Confirmation): boolean {
  return (
    call.agent === asked.agent &&
    call.tool === asked.tool &&
    isDeepStrictEqual(call.args, asked.args)
  );
}
