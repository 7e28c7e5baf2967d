import { createHash } from 'node:crypto';
import type { ConversationKey } from '../../store/store.ts';

/** Apart from the native API's ids, and readable wherever the sender would make a good id. */
export function keyOfSender(bot: string, sender: string): ConversationKey {
  if (/^[^\p{Cc}\p{Cs}]{0,95}$/u.test(sender)) return { bot, id: `mica:${sender}` };
  return { bot, id: `mica#${createHash('sha256').update(JSON.stringify(sender)).digest('hex')}` };
}
