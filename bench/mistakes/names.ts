import { append, find, HERE, insertAbove, lineStart, misspell, replace } from './subject.ts';
import { toolNames, withSteps, written, type Edits, type Spot, type Subject } from './subject.ts';

const KEYS =
  /\/(type|description|examples|args|steps|prompt|uses|contains|faq|sources|exit|fallback|bot|buttons|if|then|else|call|set|next|label|tries|confirm|return)$/;

function typoIn(spotsOf: (bot: Subject) => Spot[]): Edits[string] {
  return (bot, random) =>
    spotsOf(bot)
      .filter(({ isPlain }) => isPlain)
      .map((spot) => replace(bot, spot, misspell(spot.value, random) + HERE));
}

/** Misspells what a pattern matches in the values at a path. */
function typoWithin(path: RegExp, name: RegExp, wrap = (text: string) => text): Edits[string] {
  return (bot, random) =>
    find(bot, 'value', path).flatMap((spot) =>
      Array.from(written(bot, spot).matchAll(name), ({ 0: word, index }) => {
        const start = spot.start + index;
        return replace(
          bot,
          { start, end: start + word.length },
          wrap(misspell(word, random)) + HERE,
        );
      }),
    );
}

function calls(bot: Subject, ofTools: boolean): Spot[] {
  return find(bot, 'value', /\/call$/).filter(
    ({ value }) => toolNames(bot).includes(value) === ofTools,
  );
}

export const NAMES: Edits = {
  'unknown agent': typoIn((bot) => [...find(bot, 'value', /\/contains\/-$/), ...calls(bot, false)]),
  'unknown tool': typoIn((bot) => [...find(bot, 'value', /\/uses\/-$/), ...calls(bot, true)]),
  'unknown label': typoIn((bot) => find(bot, 'value', /\/next$/)),
  'unknown subflow': (bot, random) =>
    withSteps(
      '- call: extra',
      `extra:\n  type: flow agent\n  steps:\n    - call: ${misspell('wrap_up', random)}${HERE}\n  wrap_up:\n    - bot: Bye.`,
    )(bot),
  'unknown partial': typoWithin(/\/prompt$/, /(?<=\{\{> )\w+/g),
  'unknown arg in set': typoIn((bot) => find(bot, 'key', /\/set\/(-\/)?[^/]+$/)),
  'unknown arg in a condition': typoWithin(/\/(else )?if$/, /\b[a-z_]+(?= (?:[=!]=|[<>]))/g),
  'unknown key': typoIn((bot) =>
    find(bot, 'key', KEYS).filter(({ path }) => path.lastIndexOf('/') > 0),
  ),
  'unknown type': typoIn((bot) =>
    find(bot, 'value', /^\/[^/]+\/type$/).map((spot) => ({
      ...spot,
      value: spot.value.slice(0, -6),
      end: spot.end - 6,
    })),
  ),
  'unknown provider': (bot, random) =>
    ['openai', 'anthropic', 'openrouter'].map((name) =>
      append(bot, `model: ${misspell(name, random)}/large${HERE}`),
    ),
  '${typo}': typoWithin(/\/(bot|confirm|prompt)$/, /(?<=\$\{)\w+/g),
  '{{typo}}': (bot, random) =>
    find(bot, 'value', /\/bot$/).flatMap((spot) =>
      find(bot, 'value', /^\/[^/]+\/args\/-$/)
        .filter(({ agent }) => agent === spot.agent)
        .map(({ value }) => replace(bot, spot, `Noted, {{${misspell(value, random)}}}.${HERE}`)),
    ),
  'duplicate key': (bot) =>
    find(bot, 'value', /^\/[^/]+\/(type|description)$/).map((spot) => {
      const line = bot.text.slice(lineStart(bot, spot), spot.end);
      return replace(bot, { start: spot.end, end: spot.end }, `\n${line}${HERE}`);
    }),
  'duplicate label': (bot) =>
    find(bot, 'value', /\/label$/).map((spot) =>
      insertAbove(
        { ...bot, text: replace(bot, spot, spot.value + HERE)[bot.entry] ?? '' },
        spot,
        `- label: ${spot.value}`,
      ),
    ),
  'duplicate tool': (bot) => {
    const { name = '', text = '' } = bot.toolFile ?? {};
    return toolNames(bot).map((tool) => ({
      [name]:
        text +
        (name.endsWith('.py')
          ? `\ndef ${tool}(**rest):${HERE}\n    pass\n`
          : `\nexport function ${tool}() {}${HERE}\n`),
    }));
  },
  'tool in a prompt, not in uses': (bot) =>
    find(bot, 'value', /\/prompt$/).flatMap((spot) => {
      const own = bot.spots.filter(({ agent }) => agent === spot.agent);
      return toolNames(bot)
        .filter((tool) => !own.some(({ value }) => value.includes(tool)))
        .map((tool) => replace(bot, spot, `Be brief, and then call ${tool}.${HERE}`));
    }),
};
