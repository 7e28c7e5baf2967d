import { holdsPlaceholder } from '../diagnostics/secrets.ts';
import { own } from '../json/json.ts';
import { fillInText, type Environment, type WrittenSetting } from './settings.ts';

export const CHANNEL_NAMES = ['slack', 'facebook'] as const;

/** For each channel's section of the config, what it needs. Any one key of an inner list will do. */
const CHANNEL_NEEDS = {
  slack: [['signing_secret'], ['bot_token', 'incoming_webhook']],
  facebook: [['secret'], ['verify_token'], ['page_access_token']],
} as const;

export type ChannelName = (typeof CHANNEL_NAMES)[number];
export type ChannelKey = (typeof CHANNEL_NEEDS)[ChannelName][number][number];
export type ChannelSettings = Partial<Record<ChannelKey, string>>;

/** The values that can be used: none that is empty, a placeholder, or waits for a variable. */
export function channelSettings(
  name: ChannelName,
  written: WrittenSetting[],
  env: Environment,
): ChannelSettings {
  const settings: ChannelSettings = {};
  for (const key of CHANNEL_NEEDS[name].flat()) {
    const text = written.find(({ path }) => path.join('.') === `${name}.${key}`)?.text ?? '';
    const unset: string[] = [];
    const value = fillInText(text, (variable) => {
      const found = own(env, variable) ?? '';
      if (found === '') unset.push(variable);
      return found;
    }).trim();
    if (unset.length === 0 && value !== '' && !holdsPlaceholder(value)) settings[key] = value;
  }
  return settings;
}

/** Of the channel's needs, those that none of these keys meets. */
export function unmetNeeds(name: ChannelName, keys: string[]): (readonly ChannelKey[])[] {
  const needs: readonly (readonly ChannelKey[])[] = CHANNEL_NEEDS[name];
  return needs.filter((choices) => !choices.some((key) => keys.includes(key)));
}

/** The line of config that takes a key from the environment. */
export function lineFor(name: ChannelName, key: string): string {
  return `${key}: \${env.${`${name}_${key}`.toUpperCase()}}`;
}
