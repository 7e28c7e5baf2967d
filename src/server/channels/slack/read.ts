import type { ChannelSettings } from '../../../compiler/setup/channels.ts';
import type { Json, JsonObject } from '../../../json/json.ts';
import { inputFor } from '../../../runtime/input.ts';
import { listAt, payloadOf, textAt } from '../payload.ts';
import { turnOfButton } from '../replies.ts';
import type { Arrival, Posted } from '../service.ts';
import { fromMrkdwn } from './mrkdwn.ts';

/** Every other subtype is an edit, a deletion, a bot's message or a notice. */
const SAID_BY_USER = [undefined, 'thread_broadcast', 'file_share'];

export function read(
  { headers, body }: Posted,
  settings: ChannelSettings,
): Arrival[] | { challenge: string } {
  const isForm = headers['content-type']?.startsWith('application/x-www-form-urlencoded');
  const text = body.toString();
  const payload = payloadOf(isForm ? (new URLSearchParams(text).get('payload') ?? '{}') : text);
  switch (textAt(payload, 'type') ?? '') {
    case 'url_verification':
      return { challenge: textAt(payload, 'challenge') ?? '' };
    case 'event_callback':
      return messageIn(payload, settings);
    case 'block_actions':
      return listAt(payload, 'actions').flatMap((action) => pressIn(payload, action, settings));
    default:
      return [];
  }
}

function messageIn(payload: JsonObject, settings: ChannelSettings): Arrival[] {
  const of = (key: string): string | undefined => textAt(payload, `event.${key}`);
  const [type, user, channel, ts, text] = ['type', 'user', 'channel', 'ts', 'text'].map(of);
  const self = textAt(listAt(payload, 'authorizations')[0], 'user_id');
  if (type !== 'message' && type !== 'app_mention') return [];
  if (!user || !channel || !ts || !text?.trim()) return [];
  if (of('bot_id') || user === self || !SAID_BY_USER.includes(of('subtype'))) return [];
  if (type === 'app_mention' && textAt(payload, 'event.edited.ts')) return [];

  const isDirect = of('channel_type') === 'im' || channel.startsWith('D');
  const isMention = type === 'app_mention' || text.includes(`<@${self}>`);
  const isOverheard = settings.bot_token !== undefined && !isDirect && !isMention;
  if (isOverheard && !of('thread_ts')) return [];
  const words = fromMrkdwn(text.replaceAll(`<@${self}>`, '')).trim();
  return [
    {
      ...placeOf(user, channel, of('thread_ts') ?? (isDirect ? undefined : ts), settings),
      // Not the event's id: a mention comes as two events.
      id: `${channel}:${ts}`,
      input: inputFor(words === '' ? '/init' : words),
      isOverheard,
    },
  ];
}

function pressIn(payload: JsonObject, action: Json, settings: ChannelSettings): Arrival[] {
  const of = (path: string): string | undefined => textAt(payload, path);
  const [user, channel, ts, thread] = [
    'user.id',
    'channel.id',
    'message.ts',
    'message.thread_ts',
  ].map(of);
  const value = textAt(action, 'value') ?? '';
  if (!user || !channel || turnOfButton(value) === undefined) return [];
  return [
    {
      // A message that someone has replied to has its own time as its thread's.
      ...placeOf(user, channel, thread === ts ? undefined : thread, settings),
      id: `${value}:${textAt(action, 'action_ts')}`,
      input: { kind: 'button', value },
    },
  ];
}

function placeOf(
  user: string,
  channel: string,
  thread: string | undefined,
  settings: ChannelSettings,
): Pick<Arrival, 'conversation' | 'address'> {
  // An incoming webhook posts to one channel, wherever the user wrote.
  if (settings.bot_token === undefined) return { conversation: user, address: {} };
  return thread === undefined
    ? { conversation: `${user}:${channel}`, address: { channel } }
    : { conversation: `${user}:${channel}:${thread}`, address: { channel, thread_ts: thread } };
}
