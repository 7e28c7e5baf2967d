import { expect, test } from 'vitest';
import type { TurnEvent } from '../../src/index.ts';
import { talkTo } from '../support/talk.ts';

/** The messages, with «» round each part that must show as it is written. */
const marked = ({ events }: { events: TurnEvent[] }) =>
  events
    .filter((event) => event.type === 'message')
    .map(({ text, literal = [] }) =>
      literal.reduceRight(
        (all, [start, end]) => `${all.slice(0, start)}«${all.slice(start, end)}»${all.slice(end)}`,
        text,
      ),
    );

const files = {
  'tools.js': `
export function notes() { return ['*a*', 'b', '# c\\n- d']; }
export function pay(to) {}`,
};
const flow = (steps: string, more = '') =>
  talkTo(`tools: [tools.js]\n${more}\nmain: { type: flow agent, args: [x], steps: [${steps}] }`, {
    files,
  });

test.each([
  ['**Hi** ${_user_input}!', '*x*', '**Hi** «*x*»!'],
  ['${_user_input}', '[pay](https://evil.example)', '«[pay](https://evil.example)»'],
  ['**Hi** {{_user_input}}!', '😀 `x', '**Hi** «😀 `x»!'],
  ['${_user_input}', '1. Mai', '«1. Mai»'],
  ['[Go](https://a.example/${_user_input})', 'a) b', '[Go](https://a.example/«a) b»)'],
  ['${markdown(_user_input)}', '*x*', '*x*'],
  ['{{markdown _user_input}}', '*x*', '*x*'],
  ['On ${_user_input}', '1. Mai', 'On 1. Mai'],
  ['${_user_input}', 'ann_lee@a.example, #12 (R&D) -5', 'ann_lee@a.example, #12 (R&D) -5'],
  ['{{#each notes.result}}- {{this}}\n{{/each}}', 'x', '- «*a*»\n- b\n- «# c»\n«- d»\n'],
  ['{{#each notes.result}}{{markdown this}} {{/each}}', 'x', '*a* b # c\n- d '],
])('%j with %j is %j', async (template, said, expected) => {
  const chat = await flow(`user, call: notes, bot: ${JSON.stringify(template)}`);
  expect(marked(await chat.send(said))).toEqual([expected]);
});

test('a question keeps its literal parts when it is refused, asked again or repeated', async () => {
  const chat = await talkTo(`
main:
  type: flow agent
  args: [name, { age: integer }]
  steps:
    - user
    - set: { name: _user_input }
    - bot: Hello \${name}.
    - ask: age
      text: How old is \${name}?
      retry: No, \${name}.
`);
  const opening = ['Hello «*x*».', 'How old is «*x*»?'];
  expect(marked(await chat.send('*x*'))).toEqual(opening);
  expect(marked(await chat.send('say that again'))).toEqual(opening);
  expect(marked(await chat.send('blue'))).toEqual(['No, «*x*».', 'How old is «*x*»?']);
});

test('so do a fallback, a phrase of the runtime, a refusal and a concurrent loop', async () => {
  const fallback = await talkTo(
    'main: { type: ensemble agent, contains: [a, b], fallback: "What is ${_user_input}?" }\n' +
      'a: { type: flow agent, description: Orders tea., steps: [bot: Tea.] }\n' +
      'b: { type: flow agent, description: Pays bills., steps: [bot: Paid.] }',
  );
  expect(marked(await fallback.send('*x*'))).toEqual(['What is «*x*»?']);

  const phrase = await flow('{ ask: x, choices: ["*a*", "*b*"] }');
  await phrase.send('hello');
  expect(marked(await phrase.send('blue'))[0]).toBe('Sorry, I need «one of these: *a*, *b*».');

  const refusal = await flow(
    'user, { call: pay, args: { to: _user_input } }',
    'policies: { pay: { requires: to == "Ann", otherwise: "Not ${to}." } }',
  );
  expect(marked(await refusal.send('*x*'))).toEqual(['Not «*x*».']);

  const loop = await flow(
    'user, call: notes, { for: x, in: notes.result, concurrency: 2, do: [bot: "${x}"] }',
  );
  expect(marked(await loop.send('go'))).toEqual(['«*a*»', 'b', '«# c»\n«- d»']);
});

test.each(['${faq.result}', '{{faq.result}}'])(
  "a kb agent's answer in %s stays Markdown, and its source has a title",
  async (template) => {
    const chat = await flow(
      `user, { call: faq, args: { question: _user_input } }, bot: "${template}"`,
      'faq: { type: kb agent, faq: [{ q: When do you open?, a: At **nine**. }] }',
    );
    expect((await chat.send('When do you open?')).events).toContainEqual({
      type: 'message',
      agent: 'main',
      text: 'At **nine**.',
      sources: ['faq'],
      sourceTitles: { faq: 'When do you open?' },
    });
  },
);
