import { channelSettings, type ChannelSettings } from '../../compiler/setup/channels.ts';
import type { ServedBot } from '../context.ts';
import { messenger } from './messenger/messenger.ts';
import type { Service } from './service.ts';
import { slack } from './slack/slack.ts';

export const SERVICES: Service[] = [slack, messenger];

export function settingsOf({ name }: Service, { bot, runnable }: ServedBot): ChannelSettings {
  return channelSettings(name, bot.settings, runnable.env);
}
