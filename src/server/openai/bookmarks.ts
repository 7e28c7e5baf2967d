// An OpenAI client sends its whole history and no id. So each answer saves a bookmark: a record
// that maps the digest of the history so far to its conversation.
import { createHmac, randomUUID } from 'node:crypto';
import { eventWaitsIn } from '../../engine/alarms.ts';
import type { TurnEvent } from '../../engine/events.ts';
import type { State } from '../../engine/state.ts';
import { isUsersTurn } from '../../runtime/durable/meanwhile.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import type { ServedBot } from '../context.ts';
import {
  deleteRecord,
  digest,
  readRecord,
  readStateRecord,
  writeRecord,
  writeStateRecord,
  type RecordLifetime,
} from './records.ts';
import type { ChatHistory, HistoryMessage } from './request.ts';

const COPY_SECONDS = 7 * 24 * 60 * 60;

export interface ChatRequest extends ChatHistory {
  runtime: DurableRuntime;
  name: string;
  served: ServedBot;
  user?: string;
}

/** Where a request's turn runs. */
export interface TurnTarget {
  conversation: string;
  message: string;
  /** No earlier request has had this target. */
  isFirst: boolean;
  /** The client gave the conversation's id. It gets no bookmarks, so only that id leads to it. */
  isNamed?: true;
  /** A digest of the tools' results. Conversations with the same history and `learnt` may share a state. */
  learnt: string;
  /** For a new conversation that goes on from a shared history. */
  copy?: State;
  /** The record that reserves the conversation's next turn for this request. */
  reservation?: string;
}

export function newTarget(learnt = ''): TurnTarget {
  return { conversation: `openai-${randomUUID()}`, message: randomUUID(), isFirst: true, learnt };
}

/** The conversation that a history belongs to. Undefined if it is unknown, edited, or could be someone else's. */
export async function findByHistory(chat: ChatRequest): Promise<TurnTarget | undefined> {
  const { runtime, past, next } = chat;
  const name = historyDigest(chat, past);
  const {
    conversation,
    learnt,
    epoch = '0',
  } = (past.length > 0 && (await readRecord(runtime, name))) || {};
  if (conversation === undefined || learnt === undefined) return undefined;
  const about = `${name}/${conversation}`;
  if (await readRecord(runtime, `${about}/disputed`)) return undefined;
  if (await readRecord(runtime, `${about}/shared`)) {
    const copy = await readStateRecord(runtime, copyName(about, chat));
    return copy && { ...newTarget(learnt), copy };
  }

  const owner = { bot: chat.name, id: conversation };
  const stored = await runtime.store.get(owner);
  // The last customer's history must not lead into the next one's conversation.
  if (!stored || String(stored.state.epoch ?? 0) !== epoch) return undefined;
  const reservation = `${about}/next`;
  const mine = { said: textDigest(chat, normalised(next)), message: randomUUID() };
  const first = (await writeRecord(runtime, reservation, mine, { owner }))
    ? mine
    : await readRecord(runtime, reservation);
  // The same text again is a retry, which the store answers with the stored turn.
  if (first?.said !== mine.said || first.message === undefined) return undefined;
  return { conversation, message: first.message, isFirst: first === mine, learnt, reservation };
}

/** Must finish before the client has the whole answer, because it may then send its next request. */
export async function saveBookmark(
  chat: ChatRequest,
  target: TurnTarget,
  answer: { turn: number; events: TurnEvent[]; text: string },
): Promise<void> {
  const { runtime, past, next, user } = chat;
  const owner = { bot: chat.name, id: target.conversation };
  const stored = await runtime.store.get(owner);
  if (!stored) return;
  const hasMovedOn = stored.answered !== answer.turn;
  const later = hasMovedOn ? await runtime.store.answered(owner, answer.turn, stored.answered) : [];
  // If the user has written since, this is a retry, and the first request saved the bookmark.
  if (!later || later.some(isUsersTurn)) return;
  const results = answer.events.flatMap((event) =>
    event.type === 'tool_result' ? [[event.tool, event.value, event.printed, event.error]] : [],
  );
  const { instances, scripts, session = {}, epoch = 0, escalation, events } = stored.state;
  // No one else may get a copy of a state that holds a customer's session or secret, or that a
  // person or an event will come to.
  const isPersonal =
    hasMovedOn ||
    escalation !== undefined ||
    events !== undefined ||
    eventWaitsIn(stored.state).length > 0 ||
    Object.keys(session).length > 0 ||
    answer.events.some((event) => event.type === 'input' && event.isChanged);
  const mine = {
    conversation: target.conversation,
    learnt: isPersonal ? digest(owner.id) : digest(target.learnt, results, instances, scripts),
    ...(epoch > 0 && { epoch: String(epoch) }),
  };
  const name = historyDigest(chat, [
    ...past,
    next,
    { role: 'assistant', text: answer.text, images: [] },
  ]);
  // Without a user, the bookmark outlives its conversation. Otherwise a client whose conversation
  // was deleted could enter a later one that has the same history.
  const endingWith = (id: string): RecordLifetime =>
    user === undefined ? {} : { owner: { ...owner, id } };
  if (await writeRecord(runtime, name, mine, endingWith(owner.id))) return;

  const first = await readRecord(runtime, name);
  if (first?.conversation === undefined || first.conversation === mine.conversation) return;
  const about = `${name}/${first.conversation}`;
  if (first.learnt === mine.learnt) {
    const lifetime = { owner, idleSeconds: COPY_SECONDS };
    await writeStateRecord(runtime, copyName(about, chat), await runtime.stateOf(stored), lifetime);
    await writeRecord(runtime, `${about}/shared`, {}, endingWith(first.conversation));
  } else if (user === undefined) {
    await writeRecord(runtime, `${about}/disputed`, {});
  } else {
    // Both conversations are this user's, who most likely goes on with the later one.
    await deleteRecord(runtime, name);
    await writeRecord(runtime, name, mine, { owner });
  }
}

export function historyDigest(chat: ChatRequest, lines: HistoryMessage[]): string {
  return textDigest(chat, chat.name, chat.user, chat.system, lines.map(normalised));
}

/** Whoever reads the store could try every PIN against a plain hash. */
function textDigest({ served: { digestKey } }: ChatRequest, ...parts: unknown[]): string {
  const plain = digest(...parts);
  return digestKey ? createHmac('sha256', digestKey).update(plain).digest('base64url') : plain;
}

/** Clients trim what they resend, or change its line ends. */
function normalised({ role, text, images }: HistoryMessage): unknown {
  return [role, text.replace(/\s+/g, ' ').trim(), images];
}

/** It includes the bot's source, so that a new version does not go on from an old version's copy. */
function copyName(about: string, { served }: ChatRequest): string {
  return `${about}/${digest([...served.runnable.texts.values()])}`;
}
