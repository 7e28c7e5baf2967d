import { holdsPlaceholder } from '../diagnostics/secrets.ts';
import { own } from '../json/json.ts';
import { expandEnv, type Environment, type WrittenSetting } from './settings.ts';

export const CHANNEL_NAMES = ['slack', 'facebook'] as const;

/** The keys that each channel's config needs: at least one from each inner list. */
const REQUIRED_KEYS = {
  slack: [['signing_secret'], ['bot_token', 'incoming_webhook']],
  facebook: [['secret'], ['verify_token'], ['page_access_token']],
} as const;

const OPTIONAL_KEYS = { slack: [], facebook: ['human_agent'] } as const;

export type ChannelName = (typeof CHANNEL_NAMES)[number];
export type ChannelKey = (typeof REQUIRED_KEYS)[ChannelName][number][number];
export type ChannelSettings = Partial<
  Record<ChannelKey | (typeof OPTIONAL_KEYS)[ChannelName][number], string>
>;

/** The usable values. It leaves out those that are empty, placeholders, or need an unset variable. */
export function channelSettings(
  name: ChannelName,
  written: WrittenSetting[],
  env: Environment,
): ChannelSettings {
  const settings: ChannelSettings = {};
  for (const key of [...REQUIRED_KEYS[name].flat(), ...OPTIONAL_KEYS[name]]) {
    const text = written.find(({ path }) => path.join('.') === `${name}.${key}`)?.text ?? '';
    const unset: string[] = [];
    const value = expandEnv(text, (variable) => {
      const found = own(env, variable) ?? '';
      if (found === '') unset.push(variable);
      return found;
    }).trim();
    if (unset.length === 0 && value !== '' && !holdsPlaceholder(value)) settings[key] = value;
  }
  return settings;
}

/** Each group of required keys of which `keys` has none. */
export function missingChannelKeys(name: ChannelName, keys: string[]): (readonly ChannelKey[])[] {
  const needs: readonly (readonly ChannelKey[])[] = REQUIRED_KEYS[name];
  return needs.filter((choices) => !choices.some((key) => keys.includes(key)));
}

/** The line of config that takes a key from the environment. */
export function channelConfigLine(name: ChannelName, key: string): string {
  return `${key}: \${env.${`${name}_${key}`.toUpperCase()}}`;
}
