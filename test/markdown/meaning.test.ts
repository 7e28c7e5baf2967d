import fc from 'fast-check';
import { parseDocument, DomUtils } from 'htmlparser2';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { convertMarkdown, PLAIN } from '../../src/markdown/convert.ts';
import { withValues, type Words } from '../../src/markdown/literal.ts';
import { format as messengerParts } from '../../src/server/channels/messenger.ts';
import { format as slackParts } from '../../src/server/channels/slack.ts';
import { markdownLines } from '../../src/terminal/markdown.ts';
import { AS_WRITTEN, VALUES } from './samples.ts';

const reply = (words: Words) => [{ ...words, isMarkdown: true, sources: [], buttons: [] }];
const inTerminal = ({ text, literal }: Words) => markdownLines(text, 500, literal).join('\n');
const inMessenger = (words: Words) =>
  messengerParts(reply(words))
    .map(({ text }) => text)
    .join('\n');
const inSlack = (words: Words) => (slackParts(reply(words))[0]!.blocks as object[])[0];
const filled = (template: string, text: string) =>
  withValues((value) => template.replaceAll('X', () => value(text)));

test.each(AS_WRITTEN)('%j shows as it is written', (text) => {
  expect([inTerminal({ text }), inMessenger({ text })]).toEqual([text, text]);
});

test.each([
  ['**5**kg, *a*, _b_, (**c**), **d**/**e** and ***f***', '5kg, a, b, (c), d/e and f'],
  ['**2*3** and *70~80*, `2*3*4 ~ __a__`', '2*3 and 70~80, 2*3*4 ~ __a__'],
  ['这是**重点**，版本2**重要**', '这是重点，版本2重要'],
  ['\\*a\\* \\~ 2\\*3', '*a* ~ 2*3'],
  ['5&deg; &euro;&#52;&#x32; &amp;lt; &#38;lt; &nope; `&lt;`', '5° €42 &lt; &lt; &nope; &lt;'],
  ['[Mail](mailto:a@b.example) [Call](tel:+123)', 'Mail (mailto:a@b.example) Call (tel:+123)'],
  ['[A](https://a.example/?a&amp;b)', 'A (https://a.example/?a&b)'],
  ['[A][1]\n\n[1]: https://a.example', 'A (https://a.example)'],
  ['1. a\n1. b', '1. a\n2. b'],
])('%j reads %j', (text, shown) => {
  expect([inTerminal({ text }), inMessenger({ text })]).toEqual([shown, shown]);
});

test('each named entity is what an HTML parser makes of it', () => {
  const table = readFileSync('src/markdown/entities.ts', 'utf8').match(/'.*'/g)!.join(' ');
  const entities = table.match(/[a-z]\w+/gi)!.map((name) => `a&${name};b`);
  expect(entities.length).toBeGreaterThan(252);
  expect(entities.map((text) => inMessenger({ text }))).toEqual(
    entities.map((text) => DomUtils.textContent(parseDocument(text))),
  );
});

test.each(VALUES)('the value %j shows as it is written, wherever it stands', (value) => {
  for (const [template, shown] of [
    ['X', 'X'],
    ['*Hello* X, **X**', 'Hello X, X'],
    ['- X', '• X'],
    ['`X` and `b`', 'X and b'],
  ] as const) {
    const [words, expected] = [filled(template, value), filled(shown, value).text];
    expect([inTerminal(words), inMessenger(words)]).toEqual([expected, expected]);
  }
});

test('no value loses or gains a character', () => {
  const pieces = [
    ...'*_~`[]()<>#-+=|\\!&;:. a1\n',
    '**',
    '```',
    '](',
    '1. ',
    '&lt;',
    '---',
    'a@b.co',
  ];
  const values = fc.array(fc.constantFrom(...pieces)).map((all) => all.join(''));
  const templates = fc.constantFrom('X', 'a X b', 'X\nX', '[a]X');
  const dense = (text: string) => text.replace(/\s/g, '');
  fc.assert(
    fc.property(templates, values, (template, value) => {
      const words = filled(template, value);
      expect(dense(inMessenger(words))).toBe(dense(words.text));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test("a value fills the author's link, and can't end it", () => {
  expect(inSlack(filled('[Go](X)', 'https://a.example/_a_(b)?c=*'))).toMatchObject({
    text: { text: '<https://a.example/_a_(b)?c=*|Go>' },
  });
  expect(inMessenger(filled('[Go](https://a.example/X)', 'a) [b](https://evil.example'))).toBe(
    'Go (https://a.example/a) [b](https://evil.example)',
  );
  expect(inTerminal(filled('**a** X', '\x1b[31m*b*\x1b[0m'))).toBe('a *b*');
});

test('Slack gets rich text where mrkdwn would style a value', () => {
  expect(inSlack(filled('**Hi** X, [go](https://a.example/?a&b)\n```\na\n```', '*x* <y>'))).toEqual(
    {
      type: 'rich_text',
      elements: [
        {
          type: 'rich_text_section',
          elements: [
            { type: 'text', text: 'Hi', style: { bold: true } },
            { type: 'text', text: ' *x* <y>, ' },
            { type: 'link', url: 'https://a.example/?a&b', text: 'go' },
            { type: 'text', text: '\n' },
          ],
        },
        { type: 'rich_text_preformatted', elements: [{ type: 'text', text: 'a' }] },
      ],
    },
  );
  for (const value of ['2~3 at 70~80', '_x_', 'a`b', '> x'])
    expect(inSlack(filled('X', value)), value).toMatchObject({ type: 'rich_text' });
  expect(inSlack({ text: '**a_b_c**, 2~3' })).toMatchObject({ text: { text: '*a_b_c*, 2~3' } });
});

test("Slack gets a person's words in a block that has no marks", () => {
  const [part] = slackParts([{ text: '*a*', isMarkdown: false, sources: [], buttons: [] }]);
  expect(part).toMatchObject({ blocks: [{ text: { type: 'plain_text', text: '*a*' } }] });
});

test('a long answer is Markdown to its end, and no answer loses its words', () => {
  const long = inMessenger({ text: `${'A **bold** word.\n\n'.repeat(3000)}**End**` });
  expect([long.includes('*'), long.endsWith('End')]).toEqual([false, true]);
  // Unbounded, the first of these takes minutes.
  for (const text of [
    `${'*a '.repeat(60_000)}b*`,
    `${'> '.repeat(50)}b*`,
    'a\n\n'.repeat(70_000) + '*b*',
  ])
    expect(inMessenger({ text }).slice(-2)).toBe('b*');
});

// Unbounded, the first two take half a minute or more each.
test.each([' ', '0', 'http://a('])('a long run of %j is read to its end', (unit) => {
  const text = `a ${unit.repeat(190_000 / unit.length)} b`;
  for (const words of [{ text }, filled('X', text)])
    expect(convertMarkdown(words, PLAIN) === text).toBe(true);
});
