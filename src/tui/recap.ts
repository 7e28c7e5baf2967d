import type { Conversation, State } from '../index.ts';
import { notice, type Entry } from './entry.ts';
import type { Offer } from './transcript.ts';

const MOST_MESSAGES = 20;

/** The end of a conversation that is resumed. An open confirmation is left to its offer. */
export function recap({ messages, state }: Conversation): Entry[] {
  if (messages.length === 0) return [];
  const offer = offerIn(state);
  const isAsked = offer?.type === 'confirmation' && offer.text === messages.at(-1)?.text;
  const shown = messages.slice(-MOST_MESSAGES, isAsked ? -1 : undefined);
  return [
    notice('Resumed. /memory shows the whole conversation.'),
    ...shown.flatMap(({ agent, text }, at): Entry[] => {
      if (agent === undefined) return [{ type: 'user', text }];
      const message: Entry = { type: 'message', text, sources: [] };
      return agent === shown[at - 1]?.agent ? [message] : [{ type: 'speaker', agent }, message];
    }),
  ];
}

/** What a conversation is waiting for the user to choose. */
export function offerIn({ stack, buttons }: State): Offer | undefined {
  const frame = stack.at(-1);
  if (frame?.wait?.for === 'confirmation') {
    return { type: 'confirmation', agent: frame.agent, text: frame.wait.question.text };
  }
  return buttons.length > 0
    ? { type: 'buttons', titles: buttons.map(({ title }) => title) }
    : undefined;
}
