import { parseSessionValue } from '../../engine/session.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import { identitiesOf } from '../../program/trust.ts';
import { signedInVisitor } from '../../runtime/durable/visitor.ts';
import { invalidJwt, type VerifiedJwt } from './jwt.ts';
import { hashOf } from './tokens.ts';

/*
 * A conversation that a JWT has signed in belongs to that customer. Its `visitor` then
 * covers the customer as well as the token, and the store compares it in every read and write. So no
 * order of requests, in any number of processes, lets the token alone through.
 */

/** What a request's JWT says of the customer. */
export interface SignIn {
  subject: string;
  /** Its claims that the bot declares as session values. */
  session: JsonObject;
  /** Those of them that say who the customer is. */
  identities: JsonObject;
  expiresAt: number;
}

export function signInOf(bot: CompiledBot, { subject, claims, expiresAt }: VerifiedJwt): SignIn {
  const names = [...bot.session.keys()].filter((name) => Object.hasOwn(claims, name)).sort();
  if (names.length === 0 && bot.session.size > 0) {
    throw invalidJwt("has no claim that is named as one of the bot's session values");
  }
  const values = names.map((name): [string, Json] => {
    const { value, error } = parseSessionValue(bot, name, claims[name] ?? null);
    if (error !== undefined) throw invalidJwt(`has a claim "${name}" of the wrong type`);
    return [name, value];
  });
  const identities = values.filter(([name]) => bot.session.get(name)?.isIdentity);
  // Otherwise nothing could tell this customer's conversation from another's.
  if (identitiesOf(bot).length > 0 && identities.every(([, value]) => value === null)) {
    throw invalidJwt("has no claim with a value for one of the bot's identities");
  }
  return {
    subject,
    session: Object.fromEntries(values),
    identities: Object.fromEntries(identities),
    expiresAt,
  };
}

/** A conversation's `visitor`, for this token and JWT. */
export function visitorOf(token: string, signIn: SignIn | undefined): string {
  if (!signIn) return hashOf(token);
  // The names too: otherwise a value would outlast the last JWT that gave it.
  const customer = [token, signIn.subject, signIn.identities, Object.keys(signIn.session)];
  return signedInVisitor(hashOf(token), hashOf(JSON.stringify(customer)), signIn.identities);
}
