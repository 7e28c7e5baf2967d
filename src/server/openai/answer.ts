import type { TurnEvent } from '../../engine/events.ts';
import type { Usage } from '../../engine/ports.ts';
import { failureIn, isSpoken, unanswered, type Spoken } from '../spoken.ts';
import type { Begun } from './begin.ts';
import { mark, type Asking } from './bookmarks.ts';

const BETWEEN = '\n\n';

export type Piece = { kind: 'text'; text: string } | { kind: 'end'; tokens: Usage };

/** The turn's answer as one text, in pieces if `isLive`. Throws a `Refusal` if the turn fails. */
export async function* piecesOf(
  asking: Asking,
  begun: Begun,
  { isLive, signal }: { isLive: boolean; signal: AbortSignal },
): AsyncGenerator<Piece> {
  const { key, turn, place } = begun;
  let live = { attempt: 0, said: '', draft: '' };
  let sent = '';
  for await (const update of asking.runtime.follow(key, turn - 1, signal)) {
    if (update.kind === 'live') {
      if (!isLive) continue;
      const { attempt, event } = update;
      if (attempt !== live.attempt) live = { attempt, said: '', draft: '' };
      if (event.type === 'delta') live.draft += event.text;
      if (isSpoken(event)) live = { attempt, said: joined(live.said, textOf(event)), draft: '' };
      // A whole message is trimmed, so a draft's outer spaces wait.
      const text = joined(live.said, live.draft.trim());
      if (text === sent || !text.startsWith(sent)) continue;
      yield { kind: 'text', text: text.slice(sent.length) };
      sent = text;
      continue;
    }

    const { events } = update;
    const failure = failureIn(events);
    if (failure && !events.some(({ type }) => type === 'tool_call')) await begun.release();
    if (failure) throw failure;
    const whole = events.filter(isSpoken).map(textOf).reduce(joined, '');
    // What has been streamed can't be taken back, so an answer that went another way follows it.
    const text = whole.startsWith(sent) ? whole : joined(sent, whole);
    if (!place.isNamed) await mark(asking, place, { turn, events, text });
    if (text !== sent) yield { kind: 'text', text: text.slice(sent.length) };
    yield { kind: 'end', tokens: tokensOf(events) };
    return;
  }
  throw unanswered(signal);
}

/** A button is chosen by its title or its number. */
function textOf(event: Spoken): string {
  const buttons = event.type === 'message' ? (event.buttons ?? []) : [];
  return joined(event.text.trim(), buttons.map((title, at) => `${at + 1}. ${title}`).join('\n'));
}

function joined(first: string, second: string): string {
  return first === '' || second === '' ? first + second : first + BETWEEN + second;
}

function tokensOf(events: TurnEvent[]): Usage {
  return events.find((event) => event.type === 'end')?.tokens ?? { input: 0, output: 0, cached: 0 };
}
