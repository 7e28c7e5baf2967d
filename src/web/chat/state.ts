import type { OutgoingMessage } from './storage.ts';
import type { ChatTranscript } from './transcript.ts';

/** A click on a button is sent as this and the button's title. */
export const CLICK = '/click: ';

export type ChatNotice = 'expired' | 'too-long' | 'too-fast' | 'busy' | 'refused' | 'wrong-token';

export interface ChatState extends ChatTranscript {
  /**
   * `locked`: the server wants a token. `closed`: it turned the conversation down. `signed-out`:
   * the page's JWT has expired, or another tab has changed the customer.
   */
  connection: 'connecting' | 'open' | 'lost' | 'locked' | 'closed' | 'signed-out';
  conversation: string | undefined;
  /** Whether the transcript begins with what was said before the page was loaded. */
  isResumed: boolean;
  /** Sent, or on its way, and not in the transcript yet. */
  outbox: OutgoingMessage[];
  /** What the user is writing. A message that is refused comes back here. */
  input: string;
  /** Takes the place of `input` while a sensitive question is open. It is never stored. */
  secret: string;
  notice: ChatNotice | undefined;
}

/** The change that forgets all that the user has written and the server has not answered. */
export const NO_WORDS: Pick<ChatState, 'outbox' | 'input' | 'secret'> = {
  outbox: [],
  input: '',
  secret: '',
};

/** The change that takes messages out of the outbox, and puts their words back in the field. */
export function returnedToInput(
  { outbox, input }: ChatState,
  messages: OutgoingMessage[],
): Pick<ChatState, 'outbox' | 'input'> {
  const typed = messages.filter(({ text, isSecret }) => !isSecret && !text.startsWith(CLICK));
  return {
    outbox: outbox.filter((message) => !messages.includes(message)),
    input: [...typed.map(({ text }) => text), input].filter(Boolean).join('\n'),
  };
}
