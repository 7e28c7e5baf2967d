// A client holds no id, so each answer leaves a bookmark, named by the history that it ends.
import { randomUUID } from 'node:crypto';
import type { TurnEvent } from '../../engine/events.ts';
import type { State } from '../../engine/state.ts';
import type { DurableRuntime } from '../../runtime/durable/runtime.ts';
import type { ServedBot } from '../context.ts';
import { digest, erase, read, readState, write, writeState, type Life } from './records.ts';
import type { History, Line } from './request.ts';

const COPY_SECONDS = 7 * 24 * 60 * 60;

export interface Asking extends History {
  runtime: DurableRuntime;
  name: string;
  served: ServedBot;
  user?: string;
}

/** Where a request's turn runs. */
export interface Place {
  conversation: string;
  message: string;
  /** No earlier request has come here. */
  isFirst: boolean;
  /** The client has given the id, and no one may come here without it. */
  isNamed?: true;
  /** A digest of all that tools have given. Equal words and equal `learnt` hide nothing of each other. */
  learnt: string;
  /** For a new conversation that goes on from a shared history. */
  copy?: State;
  /** The record that reserves the conversation's next turn for this request. */
  reservation?: string;
}

export function newPlace(learnt = ''): Place {
  return { conversation: `openai-${randomUUID()}`, message: randomUUID(), isFirst: true, learnt };
}

/** The place that a history leads to. Undefined if it is unknown, edited, or could be someone else's. */
export async function follow(asking: Asking): Promise<Place | undefined> {
  const { runtime, past, next } = asking;
  const name = nameOf(asking, past);
  const { conversation, learnt } = (past.length > 0 && (await read(runtime, name))) || {};
  if (conversation === undefined || learnt === undefined) return undefined;
  const about = `${name}/${conversation}`;
  if (await read(runtime, `${about}/disputed`)) return undefined;
  if (await read(runtime, `${about}/shared`)) {
    const copy = await readState(runtime, copyName(about, asking));
    return copy && { ...newPlace(learnt), copy };
  }

  const owner = { bot: asking.name, id: conversation };
  if (!(await runtime.store.get(owner))) return undefined;
  const reservation = `${about}/next`;
  const mine = { said: digest(plain(next)), message: randomUUID() };
  const first = (await write(runtime, reservation, mine, { owner }))
    ? mine
    : await read(runtime, reservation);
  // The same words again are the same message, which the store answers from what it has kept.
  if (first?.said !== mine.said || first.message === undefined) return undefined;
  return { conversation, message: first.message, isFirst: first === mine, learnt, reservation };
}

/** Must be done before the client has the whole answer, and so can ask again. */
export async function mark(
  asking: Asking,
  place: Place,
  answer: { turn: number; events: TurnEvent[]; text: string },
): Promise<void> {
  const { runtime, past, next, user } = asking;
  const owner = { bot: asking.name, id: place.conversation };
  const stored = await runtime.store.get(owner);
  // Once it has gone further, this is a repeat, whose first asking has left the bookmark.
  if (stored?.answered !== answer.turn) return;
  const results = answer.events.flatMap((event) =>
    event.type === 'tool_result' ? [[event.tool, event.value, event.printed, event.error]] : [],
  );
  const { instances, scripts } = stored.state;
  const mine = {
    conversation: place.conversation,
    learnt: digest(place.learnt, results, instances, scripts),
  };
  const name = nameOf(asking, [
    ...past,
    next,
    { role: 'assistant', text: answer.text, images: [] },
  ]);
  // Without a user it stays, or a client whose conversation is gone could come into a later one.
  const endingWith = (id: string): Life => (user === undefined ? {} : { owner: { ...owner, id } });
  if (await write(runtime, name, mine, endingWith(owner.id))) return;

  const first = await read(runtime, name);
  if (first?.conversation === undefined || first.conversation === mine.conversation) return;
  const about = `${name}/${first.conversation}`;
  if (first.learnt === mine.learnt) {
    const life = { owner, idleSeconds: COPY_SECONDS };
    await writeState(runtime, copyName(about, asking), await runtime.stateOf(stored), life);
    await write(runtime, `${about}/shared`, {}, endingWith(first.conversation));
  } else if (user === undefined) {
    await write(runtime, `${about}/disputed`, {});
  } else {
    // Both are this user's, who most likely goes on with the later.
    await erase(runtime, name);
    await write(runtime, name, mine, { owner });
  }
}

export function nameOf({ name, user, system }: Asking, lines: Line[]): string {
  return digest(name, user, system, lines.map(plain));
}

/** Clients trim what they resend, or change its line ends. */
function plain({ role, text, images }: Line): unknown {
  return [role, text.replace(/\s+/g, ' ').trim(), images];
}

/** A copy that an earlier version of the bot left would hide that version's changes. */
function copyName(about: string, { served }: Asking): string {
  return `${about}/${digest([...served.runnable.texts.values()])}`;
}
