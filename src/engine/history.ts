import type { ModelMessage } from './ports.ts';
import type { Entry } from './state.ts';

/**
 * The recent part of a transcript: at least `size` entries, and fewer than twice that. Its start
 * moves in strides, so that a provider's cache of it lasts for many turns.
 */
export function recent(transcript: Entry[], size: number): Entry[] {
  const strides = Math.max(0, Math.floor(transcript.length / size) - 1);
  return transcript.slice(strides * size);
}

/** The entries as real messages. A `viewer` sees its own tool calls and notes, and no one else's. */
export function messagesOf(entries: Entry[], viewer?: string): ModelMessage[] {
  const messages = entries.flatMap((entry) => messagesOfEntry(entry, viewer));
  // Some models refuse a conversation that the user doesn't open.
  return messages[0]?.role === 'assistant'
    ? [{ role: 'user', text: '(The conversation starts.)' }, ...messages]
    : messages;
}

function messagesOfEntry(entry: Entry, viewer: string | undefined): ModelMessage[] {
  switch (entry.kind) {
    case 'user':
      if (viewer !== undefined && entry.roundOf === viewer) return [];
      return [{ role: 'user', text: entry.text, ...(entry.images && { images: entry.images }) }];
    case 'bot':
      if (viewer !== undefined && entry.roundOf === viewer) return [];
      return [{ role: 'assistant', text: entry.text }];
    case 'note':
      return entry.agent === viewer ? [{ role: 'user', text: entry.text }] : [];
    case 'round': {
      if (entry.agent !== viewer) return [];
      const { results, ...asked } = entry.round;
      return [
        { role: 'assistant', ...asked },
        ...asked.calls.map(({ id }, at): ModelMessage => {
          const { text, failed } = results[at] ?? { text: '', failed: true };
          return { role: 'tool', callId: id, text, failed };
        }),
      ];
    }
  }
}
