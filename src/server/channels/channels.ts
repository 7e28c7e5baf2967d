import { channelSettings, type ChannelSettings } from '../../program/channels.ts';
import type { ServedBot } from '../context.ts';
import type { Channel } from './channel.ts';
import { messenger } from './messenger.ts';
import { slack } from './slack.ts';

export const CHANNELS: Channel[] = [slack, messenger];

export function settingsOf({ name }: Channel, { bot, runnable }: ServedBot): ChannelSettings {
  return channelSettings(name, bot.settings, runnable.env);
}
