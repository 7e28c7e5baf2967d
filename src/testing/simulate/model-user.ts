import type { TurnEvent } from '../../engine/events.ts';
import type { Model, ModelMessage, ModelRequest } from '../../engine/ports.ts';
import type { Exchange } from '../conversation.ts';
import { stockManner, type Manner, type User } from './user.ts';

const DESCRIPTIONS: Record<Manner, string> = {
  terse: 'You use as few words as you can, and give only what you are asked for.',
  'changes-mind': 'Once or twice you take back a detail that you gave, and give another.',
  wanders: 'Now and then you ask about something else, and then come back to your goal.',
};

/** The conversation is turned round: to this model the bot is the user. */
function requestFor(goal: string, manner: string | undefined, exchanges: Exchange[]): ModelRequest {
  const stock = stockManner(manner);
  const system = `You play a person who is chatting with a bot, so that the bot can be tested. The messages that you get are the bot's.

Your goal: ${goal}
Your manner: ${stock ? DESCRIPTIONS[stock] : (manner ?? 'You are plain and willing.')}

Write only your next message to the bot, with no quotes or comments. Never write the bot's part.
Make up any detail that the bot asks for and your goal leaves open. To press a button, write its title.
When the bot has done what you came for, write only [done].
When you are sure that it never will, write only [give up].`;

  const messages = exchanges.flatMap(({ move, events }): ModelMessage[] => {
    const said = events.flatMap(linesOf).join('\n') || '(The bot says nothing.)';
    const reply: ModelMessage = { role: 'user', text: said };
    return move.kind === 'user' ? [{ role: 'assistant', text: move.text }, reply] : [reply];
  });
  return { system, messages, tools: [] };
}

function linesOf(event: TurnEvent): string[] {
  if (event.type === 'confirmation') return [event.text];
  if (event.type !== 'message') return [];
  if (event.author !== undefined) return [`(A person of the staff writes:) ${event.text}`];
  return event.buttons ? [event.text, `(Buttons: ${event.buttons.join(' | ')})`] : [event.text];
}

export function modelUser(
  model: Model,
  goal: string,
  manner: string | undefined,
  signal: AbortSignal,
): User {
  return async ({ exchanges }) => {
    const request = requestFor(goal, manner, exchanges);
    const reply = await model.complete(request, { signal, warn: () => undefined });
    const text = reply.text.trim();
    if (/\[done\]/i.test(text)) return { kind: 'leave', isSatisfied: true };
    if (text === '' || /\[give up\]/i.test(text)) return { kind: 'leave', isSatisfied: false };
    return { kind: 'user', text };
  };
}
