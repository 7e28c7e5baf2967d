// How often a message changes a conversation's language, rightly and wrongly. The bot has four
// languages and no sentences of its own, so only the packs' words count.
// Usage: npm run bench:languages -- RECOGNIZERS_FOLDER SGD_FILE [--tuning]
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { compileBot } from '../src/compiler/compile.ts';
import { newState, type State } from '../src/engine/state.ts';
import { languageFor } from '../src/runtime/language.ts';

const FILES = { en: 'english', es: 'spanish', de: 'german', fr: 'french' };
const TAGS = Object.keys(FILES);
/** Many specs are a bare date, which is no sentence. */
const LEAST_WORDS = 5;

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { tuning: { type: 'boolean' } },
});
const [folder, sgd] = positionals;
if (!folder || !sgd) throw new Error('Give the folder of the specs, and a file of SGD turns.');

const { bot } = await compileBot({ definition: { languages: TAGS, main: { steps: ['user'] } } });
if (!bot) throw new Error('The bot does not compile.');

function read<Shape>(path: string, shape: z.ZodType<Shape>): Shape {
  return shape.parse(JSON.parse(readFileSync(path, 'utf8')));
}

const sets = Object.entries(FILES).map(([tag, name]) => {
  const specs = read(
    join(folder, `${name}-datetime.json`),
    z.array(z.object({ Input: z.string() })),
  );
  const half = Math.floor(specs.length / 2);
  const texts = (flags.tuning ? specs.slice(0, half) : specs.slice(half)).map(({ Input }) => Input);
  return { name, tag, texts: texts.filter((text) => text.split(' ').length >= LEAST_WORDS) };
});
const { cases } = read(sgd, z.object({ cases: z.array(z.object({ text: z.string() })) }));
sets.push({ name: 'english, SGD', tag: 'en', texts: cases.map(({ text }) => text) });

console.log('| messages | count | followed | to a third language | wrongly left |');
console.log('| --- | --- | --- | --- | --- |');
const misses: string[] = [];
for (const { name, tag, texts } of sets) {
  const outcomes = texts.flatMap((text) =>
    TAGS.map((from) => {
      const state: State = {
        ...newState(''),
        language: { tag: from, from: 'user' },
        transcript: [{ kind: 'user', text: '' }],
      };
      const to = languageFor(bot, state, { kind: 'message', text, images: [] })?.tag;
      if (to !== tag) misses.push(`${from} to ${to}: ${text}`);
      return { from, to };
    }),
  );
  const [own, other] = [
    outcomes.filter(({ from }) => from === tag),
    outcomes.filter(({ from }) => from !== tag),
  ];
  const share = (all: typeof own, is: (outcome: (typeof own)[number]) => boolean): string =>
    `${((100 * all.filter(is).length) / all.length).toFixed(1)}%`;
  const cells = [
    share(other, ({ to }) => to === tag),
    share(other, ({ from, to }) => to !== tag && to !== from),
    share(own, ({ to }) => to !== tag),
  ];
  console.log(`| ${[name, texts.length, ...cells].join(' | ')} |`);
}
if (flags.tuning) console.log(misses.join('\n'));
