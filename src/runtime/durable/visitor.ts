import { createHash } from 'node:crypto';
import { isSame } from '../../engine/args.ts';
import type { TurnEvent } from '../../engine/events.ts';
import { readSession, sessionOf } from '../../engine/session.ts';
import type { JsonObject } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { Lease } from '../../store/store.ts';

/*
 * A conversation's `visitor` is hashes, joined by dots: the token's and, once a JWT has signed it in,
 * the customer's and one for each identity. The store compares it in every read and write. A turn that
 * names another customer retires it in its own commit, in whichever process it runs.
 */

const RETIRED = 'retired';

export function signedInVisitor(
  tokenHash: string,
  customerHash: string,
  identities: JsonObject,
): string {
  return [tokenHash, customerHash, ...hashesOf(tokenHash, identities)].join('.');
}

export function tokenHashIn(visitor: string): string {
  return visitor.replace(/\..*/, '');
}

/** Whether the session names someone, and lacks an identity that the visitor signed in with. */
export function isOtherCustomer(bot: CompiledBot, visitor = '', session: JsonObject = {}): boolean {
  const [tokenHash = '', , ...signed] = visitor.split('.');
  if (signed.length === 0) return false;
  const values = sessionOf(bot, { session });
  const namesSomeone = Object.entries(values).some(
    ([name, value]) =>
      bot.session.get(name)?.isIdentity && !isSame(value, readSession(bot, {}, name)),
  );
  const current = hashesOf(tokenHash, values);
  return namesSomeone && !signed.every((hash) => current.includes(hash));
}

/** What replaces the `visitor`, if these events have named another customer, even for a moment. */
export function retiredVisitor(
  bot: CompiledBot,
  { conversation: { visitor, state } }: Lease,
  events: TurnEvent[],
): string | undefined {
  if (visitor === undefined) return undefined;
  const session = { ...state.session };
  for (const event of events) {
    if (event.type !== 'session') continue;
    Object.assign(session, event.values);
    if (isOtherCustomer(bot, visitor, session)) return `${tokenHashIn(visitor)}.${RETIRED}`;
  }
  return undefined;
}

/** Whether the customer changed while a visitor's message waited for its turn. */
export function isForEarlierCustomer({
  conversation: { visitor, state },
  message,
}: Pick<Lease, 'conversation' | 'message'>): boolean {
  if (message.isSignedIn) return visitor?.endsWith(`.${RETIRED}`) === true;
  return message.epoch !== undefined && message.epoch !== (state.epoch ?? 0);
}

function hashesOf(salt: string, values: JsonObject): string[] {
  return Object.entries(values)
    .filter(([, value]) => value !== null)
    .map((entry) =>
      createHash('sha256')
        .update(JSON.stringify([salt, entry]))
        .digest('hex'),
    );
}
