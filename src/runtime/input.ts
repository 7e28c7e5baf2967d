import type { Input } from '../engine/turn.ts';
import { UsageError } from './errors.ts';

/** What a user's message asks of the engine. Throws a `UsageError` for one that is empty or misformed. */
export function inputFor(text: string, images: string[] = []): Input {
  if (typeof text !== 'string' || (text.trim() === '' && images.length === 0)) {
    throw new UsageError('A message needs some text, or an image.');
  }
  if (!images.every((image) => /^(?:https?:\/\/|data:image\/)/.test(image))) {
    throw new UsageError('An image must be an https: URL, or a data: URL of an image type.');
  }
  return text.trim() === '/init'
    ? { kind: 'start', listen: false }
    : { kind: 'message', text, images };
}
