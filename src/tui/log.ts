import type { JsonObject, TurnEvent } from '../index.ts';
import type { Move } from '../testing/format/test.ts';
import type { ChatLog } from '../testing/recording/save-chat.ts';

const CLICK = '/click: ';

export function newLog(session: JsonObject = {}): ChatLog {
  const now = Date.now();
  return {
    began: now,
    lastHeard: now,
    session,
    exchanges: [{ move: { kind: 'start' }, events: [] }],
  };
}

export function logMessage(log: ChatLog, text: string): ChatLog {
  return withMove(log, moveOf(text));
}

export function logSession(log: ChatLog, values: JsonObject): ChatLog {
  return withMove(log, { kind: 'session', values });
}

export function logEvent(log: ChatLog, event: TurnEvent): ChatLog {
  if (event.type === 'delta') return log;
  const now = Date.now();
  const last = log.exchanges.at(-1);
  // Only a timer starts a turn that the user did not.
  if (!last || last.events.at(-1)?.type === 'end') {
    const seconds = Math.max(1, Math.round((now - log.lastHeard) / 1000));
    return logEvent(withMove(log, { kind: 'wait', seconds }), event);
  }
  const move = event.type === 'input' ? moveOf(event.text) : last.move;
  const exchanges = log.exchanges.with(-1, { move, events: [...last.events, event] });
  return { ...log, lastHeard: now, exchanges };
}

function moveOf(text: string): Move {
  if (text === '/init') return { kind: 'start' };
  if (!text.startsWith(CLICK)) return { kind: 'user', text };
  return { kind: 'click', title: text.slice(CLICK.length) };
}

function withMove(log: ChatLog, move: Move): ChatLog {
  return { ...log, exchanges: [...log.exchanges, { move, events: [] }] };
}
