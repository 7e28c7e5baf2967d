import type { JsonObject, TurnEvent } from '../index.ts';
import type { Move } from '../testing/format/test.ts';
import type { ChatLog } from '../testing/recording/save-chat.ts';

const CLICK = '/click: ';

export function newLog(began: number, session: JsonObject = {}): ChatLog {
  return {
    began,
    lastHeard: Date.now(),
    session,
    exchanges: [{ move: { kind: 'start' }, events: [] }],
  };
}

export function logMessage(log: ChatLog, text: string): ChatLog {
  return logMove(log, moveOf(text));
}

/** One `/wait` may hold several turns. */
export function logEvent(log: ChatLog, event: TurnEvent, isWaiting = false): ChatLog {
  if (event.type === 'delta') return log;
  const now = Date.now();
  const last = log.exchanges.at(-1);
  // A turn that the chat did not start is a timer's, unless its events show a person.
  const isOver =
    last?.events.at(-1)?.type === 'end' || (last?.move.kind === 'wait' && last.events.length === 0);
  if (!last || (!isWaiting && isOver)) {
    const seconds = Math.max(1, Math.round((now - log.lastHeard) / 1000));
    return logEvent(logMove(log, { kind: 'wait', seconds }), event, true);
  }
  const move = moveShownBy(event) ?? last.move;
  const exchanges = log.exchanges.with(-1, { move, events: [...last.events, event] });
  return { ...log, lastHeard: now, exchanges };
}

function moveShownBy(event: TurnEvent): Move | undefined {
  if (event.type === 'input') return moveOf(event.text);
  if (event.type === 'message' && event.author !== undefined)
    return { kind: 'person', text: event.text, author: event.author };
  if (event.type !== 'escalation') return undefined;
  if (event.status === 'taken') return { kind: 'take', author: event.author };
  return event.status === 'released' ? { kind: 'release' } : undefined;
}

function moveOf(text: string): Move {
  if (text === '/init') return { kind: 'start' };
  if (!text.startsWith(CLICK)) return { kind: 'user', text };
  return { kind: 'click', title: text.slice(CLICK.length) };
}

export function logMove(log: ChatLog, move: Move): ChatLog {
  return { ...log, lastHeard: Date.now(), exchanges: [...log.exchanges, { move, events: [] }] };
}
