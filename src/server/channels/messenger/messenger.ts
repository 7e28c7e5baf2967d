import { createRedactor } from '../../../diagnostics/redact.ts';
import { parseJson } from '../../../json/json.ts';
import { Refusal } from '../../refusals.ts';
import { textAt, valueAt } from '../payload.ts';
import { baseUrl, post, Unsent } from '../post.ts';
import type { Service } from '../service.ts';
import { hmac, isSameSecret } from '../signature.ts';
import { partsOf } from './parts.ts';
import { read } from './read.ts';

/** The Graph API's codes for its own faults and its rate limits, which may come with a 400. */
const PASSING_CODES = [1, 2, 4, 17, 32, 613, 1200, 80006];

export const messenger: Service = {
  name: 'facebook',
  read,
  partsOf,

  handshake(query, { verify_token: token }) {
    const isKnown = token !== undefined && isSameSecret(query.get('hub.verify_token'), token);
    if (isKnown && query.get('hub.mode') === 'subscribe') return query.get('hub.challenge') ?? '';
    const message = 'hub.mode must be "subscribe", and hub.verify_token "facebook.verify_token".';
    throw new Refusal(403, 'bad_verify_token', message);
  },

  verify({ headers, body }, { secret }) {
    if (secret && isSameSecret(headers['x-hub-signature-256'], `sha256=${hmac(secret, body)}`))
      return;
    const message = 'X-Hub-Signature-256 is missing or wrong. Check "facebook.secret".';
    throw new Refusal(401, 'bad_signature', message);
  },

  async send(message, recipient, { page_access_token: token }) {
    if (!token) throw new Unsent('Set "facebook.page_access_token".');
    const url = `${baseUrl('TROUPE_FACEBOOK_URL', 'https://graph.facebook.com/v24.0')}/me/messages`;
    const { status, text } = await post(
      url,
      { messaging_type: 'RESPONSE', recipient, message },
      token,
    );
    const error = valueAt(parseJson(text), 'error');
    if (status === 200 && error === undefined) return;
    const code = Number(valueAt(error, 'code') ?? status);
    // It may quote the token that it turns down.
    const words = createRedactor([token], '***')(textAt(error, 'message') ?? '');
    const isPassing = PASSING_CODES.includes(code) || valueAt(error, 'is_transient') === true;
    throw new Unsent(`Messenger answered ${code}. ${words}`.trim(), { isPassing });
  },
};
