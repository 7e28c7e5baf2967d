/** The messages that were sent, and how far back the user has gone through them. */
export interface History {
  sent: string[];
  /** 0 is the message being written, 1 the last one sent. */
  back: number;
  /** The message being written, kept while older ones are shown. */
  unsent: string;
}

export const NO_HISTORY: History = { sent: [], back: 0, unsent: '' };

export function remember({ sent }: History, text: string): History {
  return { ...NO_HISTORY, sent: sent.at(-1) === text ? sent : [...sent, text] };
}

/** The message `steps` further back than the one shown, if there is one. */
export function recall(
  history: History,
  shown: string,
  steps: 1 | -1,
): { history: History; text: string } | undefined {
  const back = history.back + steps;
  if (back < 0 || back > history.sent.length) return undefined;
  const unsent = history.back === 0 ? shown : history.unsent;
  const text = history.sent[history.sent.length - back] ?? unsent;
  return { history: { ...history, back, unsent }, text };
}
