import { describe, expect, test } from 'vitest';
import { talkTo } from '../support/talk.ts';

const asking = (top: string, type: string, more = '') =>
  `${top}\nmain: { args: [x: ${type}], steps: [{ ask: x, text: "?", ${more} }, bot: "=\${x}"] }`;

async function answer(yaml: string, words: string, options?: Parameters<typeof talkTo>[1]) {
  const chat = await talkTo(yaml, options);
  await chat.start();
  return (await chat.says(words))[0];
}

describe('a locale without languages', () => {
  const yaml = asking('config: { locale: de-DE }', 'integer');

  test('keeps the stock phrases in English, and is told so', async () => {
    expect(await answer(yaml, 'blau')).toBe('Sorry, I need a whole number.');
    expect((await talkTo(yaml)).bot.warnings).toMatchObject([{ code: 'english-phrases' }]);
  });

  test('is read with its pack', async () => {
    expect(await answer(yaml, 'zwölf')).toBe('=12');
  });

  test('is spoken once the bot lists it', async () => {
    const listed = `languages: [de]\n${yaml}`;
    expect(await answer(listed, 'blau')).toContain('eine ganze Zahl');
    expect((await talkTo(listed)).bot.warnings).toEqual([]);
  });
});

describe('what an arg needs', () => {
  test.each([
    ['en', '{ minItems: 3 }', 'at least 3 items.'],
    ['en', '{ minItems: 3, items: integer }', 'at least 3 items, each of them a whole number.'],
    ['es', '{ minItems: 3, maxItems: 5 }', 'de 3 a 5 elementos'],
    ['de', '{ minItems: 3, maxItems: 3 }', 'genau 3 Angaben'],
    ['fr', '{ minItems: 3 }', 'au moins 3 éléments'],
  ])('in %s, %s', async (language, type, words) => {
    expect(await answer(asking(`languages: [${language}]`, type), 'Ida, Tom')).toContain(words);
  });

  test('too many picks', async () => {
    const one = asking('', '{ maxItems: 1 }', 'choices: [Red, Green]');
    expect(await answer(one, 'both')).toBe('Sorry, I need one of these: Red, Green.');
    const yaml = asking('', '{ maxItems: 2 }', 'choices: [Red, Green, Blue]');
    expect(await answer(yaml, 'all of them')).toBe(
      'Sorry, I need no more than 2 items, each of them one of these: Red, Green, Blue.',
    );
  });

  test.each([
    ['{ type: integer, minimum: 1, maximum: 9 }', 'Serve un numero intero da 1 a 9.'],
    ['{ pattern: "^B[0-9]+$", description: The booking code }', 'Serve il codice.'],
  ])('in a language without a pack, %s', async (type, text) => {
    const it = {
      'Sorry, I need ${expected}.': 'Serve ${expected}.',
      'a whole number': 'un numero intero',
      'from ${min} to ${max}': 'da ${min} a ${max}',
      'The booking code': 'Il codice',
    };
    const options = { language: 'it', files: { 'locales/it.yml': JSON.stringify(it) } };
    expect(await answer(asking('languages: [en, it]', type), '77', options)).toBe(text);
  });
});
