import type { TestConversation } from '../conversation.ts';
import type { Move } from '../format/test.ts';

/** Makes the next move of a conversation, or leaves it. */
export type User = (conversation: TestConversation) => Promise<Move | LeaveMove>;

export interface LeaveMove {
  kind: 'leave';
  isSatisfied: boolean;
}

export const MANNERS = ['terse', 'changes-mind', 'wanders'] as const;

export type Manner = (typeof MANNERS)[number];

export function stockManner(name: string | undefined): Manner | undefined {
  return MANNERS.find((manner) => manner === name);
}
