import type { TurnEvent } from '../index.ts';
import type { Move } from '../testing/format/test.ts';
import type { ChatLog } from '../testing/recording/save-chat.ts';

const CLICK = '/click: ';

export function newLog(): ChatLog {
  const now = Date.now();
  return { began: now, lastHeard: now, exchanges: [{ move: { kind: 'start' }, events: [] }] };
}

export function logMessage(log: ChatLog, text: string): ChatLog {
  if (text === '/init') return withMove(log, { kind: 'start' });
  if (!text.startsWith(CLICK)) return withMove(log, { kind: 'user', text });
  return withMove(log, { kind: 'click', title: text.slice(CLICK.length) });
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
  const exchanges = log.exchanges.with(-1, { ...last, events: [...last.events, event] });
  return { ...log, lastHeard: now, exchanges };
}

function withMove(log: ChatLog, move: Move): ChatLog {
  return { ...log, exchanges: [...log.exchanges, { move, events: [] }] };
}
