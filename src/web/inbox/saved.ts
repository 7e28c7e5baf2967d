import { isText, storageItem } from '../chat/storage.ts';

export interface Operator {
  name: string;
  /** Empty if the server needs none. */
  token: string;
}

export interface ConversationKey {
  bot: string;
  id: string;
}

/** A take-over, a reply or a release. Its `id` stays the same however often it is sent. */
export interface Action {
  id: string;
  to: ConversationKey;
  route: 'take' | 'replies' | 'release';
  author: string;
  text?: string;
  force?: boolean;
}

/** The token and all that the operator has typed are gone when the tab closes. */
export const saved = {
  operator: storageItem('sessionStorage', 'inbox:operator', isOperator),
  outbox: storageItem('sessionStorage', 'inbox:outbox', isOutbox),
  drafts: storageItem('sessionStorage', 'inbox:drafts', isDrafts),
  name: storageItem('localStorage', 'inbox:name', isText),
  shortcuts: storageItem('localStorage', 'inbox:shortcuts', isFlag),
  details: storageItem('localStorage', 'inbox:details', isFlag),
};

export function keyText({ bot, id }: ConversationKey): string {
  return JSON.stringify([bot, id]);
}

function isFlag(value: unknown): value is boolean {
  return typeof value === 'boolean';
}

function isOperator(value: unknown): value is Operator {
  return value instanceof Object && 'name' in value && 'token' in value;
}

function isOutbox(value: unknown): value is Action[] {
  return Array.isArray(value) && value.every((each) => each instanceof Object && 'route' in each);
}

function isDrafts(value: unknown): value is Record<string, string> {
  return value instanceof Object && Object.values(value).every(isText);
}
