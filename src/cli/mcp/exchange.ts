import { userWaitOf } from '../../engine/state.ts';
import type { Conversation, Reply, Turn } from '../../index.ts';

const MOST_CONFIRMATIONS = 20;

/** The way to the person behind the calling model. */
export type AskUser = (question: string) => Promise<'yes' | 'no' | 'unreachable'>;

export interface Exchange {
  replies: Reply[];
  /** The questions that were declined because no person could be asked. */
  unasked: string[];
}

/** Sends a message, and settles each confirmation before and after it without the caller. */
export async function exchange(
  conversation: Conversation,
  message: string,
  { opens, askUser, signal }: { opens: boolean; askUser: AskUser; signal: AbortSignal },
): Promise<Exchange> {
  const done: Exchange = { replies: [], unasked: [] };
  const play = async (first: Turn): Promise<Reply> => {
    let reply = await first;
    done.replies.push(reply);
    for (let count = 0; count < MOST_CONFIRMATIONS && awaitsYes(conversation); count++) {
      const question = reply.events.findLast((event) => event.type === 'confirmation')?.text;
      if (question === undefined || signal.aborted) break;
      const answer = await askUser(question);
      if (answer === 'unreachable') done.unasked.push(question);
      reply = await conversation.send(answer === 'yes' ? 'yes' : 'no', { signal });
      done.replies.push(reply);
    }
    return reply;
  };

  // The bot opens first, so that the message answers its first question.
  if (opens && conversation.state.stack.length === 0) {
    const { status } = await play(conversation.start({ listen: true, signal }));
    if (status !== 'waiting' || awaitsYes(conversation)) return done;
  }
  await play(conversation.send(message, { signal }));
  return done;
}

export function awaitsYes({ state }: Conversation): boolean {
  return state.stack.some((frame) => userWaitOf(frame)?.for === 'confirmation');
}
