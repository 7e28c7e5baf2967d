import type { TurnEvent } from '../engine/events.ts';

/** A turn under way. Await it for the reply, or iterate over it for its events. */
export type Turn = Promise<Reply> & AsyncIterable<TurnEvent>;

export interface Reply {
  /** All that the bot said, a message a line. */
  text: string;
  messages: string[];
  events: TurnEvent[];
  status: Extract<TurnEvent, { type: 'end' }>['status'];
  /** Why the turn failed, in one line. */
  error?: string;
  /** The id of the question that is open now, for `send`'s option of that name. */
  question?: string;
  /** The message was not taken, and the conversation is as it was. It can be sent again. */
  dropped?: true;
  /** The person who has the conversation now. */
  person?: string;
}

/** Runs `work` now, and keeps its events, so that a reader who starts late gets them all. */
export function startTurn(work: (emit: (event: TurnEvent) => void) => Promise<void>): Turn {
  const events: TurnEvent[] = [];
  const readers: (() => void)[] = [];
  let isOver = false;
  const wake = (): void => readers.splice(0).forEach((reader) => reader());

  const reply = work((event) => {
    events.push(event);
    wake();
  })
    .finally(() => {
      isOver = true;
      wake();
    })
    .then(() => replyOf(events));

  return Object.assign(reply, {
    async *[Symbol.asyncIterator](): AsyncGenerator<TurnEvent> {
      // A failure is thrown below, after the events before it.
      reply.catch(() => undefined);
      for (let read = 0; !isOver || read < events.length;) {
        const event = events[read];
        if (event) {
          read += 1;
          yield event;
        } else {
          await new Promise<void>((resolve) => readers.push(resolve));
        }
      }
      await reply;
    },
  });
}

function replyOf(events: TurnEvent[]): Reply {
  const messages = events.flatMap((event) =>
    event.type === 'message' || event.type === 'confirmation' ? event.text : [],
  );
  const error = events.find((event) => event.type === 'error')?.text;
  const {
    status = 'failed',
    question,
    dropped,
    person,
  } = events.find((event) => event.type === 'end') ?? {};
  return {
    text: messages.join('\n'),
    messages,
    events,
    status,
    ...(error && { error }),
    ...(question && { question }),
    ...(dropped && { dropped }),
    ...(person && { person }),
  };
}
