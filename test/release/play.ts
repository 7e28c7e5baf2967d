import type { Bot, Conversation, TurnEvent } from '../../src/index.ts';
import type { Answer, Provider } from '../support/provider.ts';
import { comparable } from './releases.ts';

export interface Move {
  start?: boolean;
  /** With neither this nor `start`, the user is silent until a timer fires. */
  user?: string;
  /** The model's answers in this turn, and then for a summary. */
  model?: Answer[];
  /** Text that the model must be sent in this turn. */
  prompted?: string[];
}

/** Plays the moves, and gives each with its events and the `prompted` text that was really sent. */
export async function play(conversation: Conversation, moves: Move[], provider: Provider) {
  const played = [];
  for (const move of moves) {
    const earlier = provider.requests.length;
    provider.script(...(move.model ?? []));
    const events = await eventsOf(conversation, move);
    await conversation.settled();
    const sent = JSON.stringify(provider.requests.slice(earlier).map(({ body }) => body));
    const prompted = move.prompted?.filter((text) => sent.includes(text));
    played.push({ ...move, prompted, events: comparable(events) });
  }
  conversation.close();
  return played;
}

/** What a program sees of a stored state, and of the turns that follow it. */
export async function resume(
  bot: Bot,
  state: Conversation['state'],
  moves: Move[],
  provider: Provider,
) {
  const conversation = bot.conversation({ state });
  const { args, messages } = conversation;
  const next = await play(conversation, moves, provider);
  return { args, messages, next, argsAtEnd: conversation.args };
}

async function eventsOf(conversation: Conversation, { start, user }: Move) {
  if (start) return (await conversation.start()).events;
  if (user !== undefined) return (await conversation.send(user)).events;
  const events: TurnEvent[] = [];
  return new Promise<TurnEvent[]>((resolve) => {
    const stop = conversation.subscribe((event) => {
      events.push(event);
      if (event.type !== 'end') return;
      stop();
      resolve(events);
    });
  });
}
