import { append, find, HERE, lineStart, misspell, replace, withSteps, written } from './subject.ts';
import type { Edits, Spot, Subject, Variant } from './subject.ts';

/** The descriptions of the members among which an ensemble chooses, kb agents aside. */
function descriptions(bot: Subject): Spot[] {
  const members = [
    ...find(bot, 'value', /\/contains\/-$/),
    ...find(bot, 'key', /\/contains\/-\/[^/]+$/),
  ];
  const kbs = find(bot, 'value', /\/type$/).filter(({ value }) => value === 'kb agent');
  return find(bot, 'value', /^\/[^/]+\/description$/).filter(
    ({ agent }) =>
      members.length > 1 &&
      members.some(({ value }) => value === agent) &&
      !kbs.some((kb) => kb.agent === agent),
  );
}

/** A fault of a whole agent may be shown at its name. */
function markAgent(bot: Subject, { agent }: Spot, variant: Variant): Variant {
  return {
    [bot.entry]: (variant[bot.entry] ?? '').replace(new RegExp(`^${agent}:`, 'm'), `$&${HERE}`),
  };
}

function randomKey(random: () => number): string {
  return Array.from({ length: 32 }, () => Math.floor(random() * 36).toString(36)).join('');
}

function config(line: string): Variant {
  return { 'config.yml': `llm:\n  chat:\n    provider: openai\n    ${line}${HERE}\n` };
}

export const ADVICE: Edits = {
  'members alike': (bot) =>
    descriptions(bot).flatMap((spot, index, all) =>
      all
        .slice(0, index)
        .flatMap(({ value }) =>
          [value, `This agent can ${value.toLowerCase()}`].map((copy) =>
            markAgent(bot, spot, replace(bot, spot, JSON.stringify(copy) + HERE)),
          ),
        ),
    ),
  'member without description': (bot) =>
    descriptions(bot).map((spot) =>
      markAgent(bot, spot, replace(bot, { ...spot, start: lineStart(bot, spot) }, '')),
    ),
  'key in a file': (bot, random) =>
    ['sk-proj-', 'sk-ant-api03-', ''].flatMap((prefix) => [
      config(`api_key: ${prefix}${randomKey(random)}`),
      append(
        bot,
        `model:\n  name: openai\n  headers:\n    Authorization: Bearer ${prefix}${randomKey(random)}${HERE}`,
      ),
    ]),
  'missing source': (bot, random) =>
    find(bot, 'value', /\/sources\/-$/)
      .filter(({ value }) => !value.startsWith('http'))
      .flatMap((spot) =>
        [`${spot.value}.pdf`, spot.value.replace(/\w+$/, (name) => misspell(name, random))].map(
          (path) => replace(bot, spot, path + HERE),
        ),
      ),
  placeholder: () =>
    [
      'api_key: <key>',
      'api_key: YOUR_API_KEY',
      'api_key: sk-...',
      'model: TODO',
      'server: https://<host>/v1',
      'api_key: INSERT_KEY_HERE',
    ].map(config),
  'broad allow': (bot) =>
    ['read: [/]', 'write: [/]', 'read: ["~"]', 'write: [~/]', 'read: [/etc]'].map((line) =>
      append(bot, `allow:\n  ${line}${HERE}`),
    ),
  'full-width bar': (bot) =>
    find(bot, 'value', /\/prompt$/)
      .filter((spot) => written(bot, spot).startsWith('|'))
      .map(({ start }) => replace(bot, { start, end: start + 1 }, `｜${HERE}`)),
  'curly quotes in a condition': (bot) =>
    ['the user claims “yes”', '_user_input == ‘yes’'].flatMap((condition) =>
      withSteps(`- user\n- if: ${condition}${HERE}\n  then:\n    - bot: Good.`)(bot),
    ),
};

function inSentences(...edits: ((sentence: string) => string)[]): Edits[string] {
  return (bot) =>
    find(bot, 'value', /\/(bot|description|a|confirm)$/)
      .filter(({ isPlain }) => isPlain)
      .flatMap((spot) => edits.map((edit) => replace(bot, spot, edit(spot.value) + HERE)));
}

export const TRAPS: Edits = {
  tab: (bot) =>
    find(bot, 'key', /^\/[^/]+\/./).map((spot) => {
      const start = lineStart(bot, spot);
      return replace(bot, { start, end: start + 2 }, `\t${HERE}`);
    }),
  'unquoted ": "': inSentences(
    (text) => `Note: ${text}`,
    (text) => `${text} Hours: 9 to 5.`,
  ),
  'unquoted " #"': inSentences(
    (text) => `${text} We are #1 in town.`,
    (text) => `${text} Ask in #support today.`,
    (text) => `${text} Quote ticket # 12.`,
  ),
  'value that starts with {{': inSentences(
    (text) => `{{_user_input}} ${text}`,
    () => '{{_user_input}}',
  ),
};
