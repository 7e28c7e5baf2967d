import { expect, test } from 'vitest';
import { findings } from '../check/findings.ts';
import { talkTo, talkToBot } from '../support/talk.ts';

test('members keep their own state, and the floor until they are done', async () => {
  const chat = await talkToBot('bots/examples/script');
  expect(chat.bot.warnings).toEqual([]);
  expect(await chat.says('Count one more visitor')).toEqual(['That makes 1.']);
  expect(await chat.says("Let's play a game")).toEqual(['Guess my number, from 1 to 10.']);
  expect(await chat.says('5')).toEqual(['Higher.']);
  expect(await chat.says('7')).toEqual(['Right, with guess 2!']);
  expect(await chat.says('Count one more visitor')).toEqual(['That makes 2.']);
});

test.each([
  ['conversation', '2 of 3: b'],
  ['turn', '1 of 3: b'],
])('alone, in Python, with state that lasts a %s', async (state, second) => {
  const code = `def count(messages: list, state: dict):
    n = state.get("n", 0) + 1
    return {"reply": f"{n} of {len(messages)}: {messages[-1]['content']}", "state": {"n": n}}
`;
  const chat = await talkTo(`counter: { type: script agent, run: count, state: ${state} }`, {
    files: { 'tools.py': code },
  });
  expect((await chat.start()).messages).toEqual([]);
  expect(await chat.says('a')).toEqual(['1 of 1: a']);
  expect(await chat.says('b')).toEqual([second]);
});

const caller = `
main:
  steps:
    - user
    - { call: parrot, args: { name: Polly } }
    - if: parrot.success
      then: [{ bot: 'It said \${parrot.result}' }]
      else: [{ bot: '\${parrot.error}' }]
parrot: { type: script agent, run: repeat, args: [name] }`;

test.each([
  [
    ({ name, message }: Record<string, unknown>) => `${name}: ${message}`,
    ['Polly: hi', 'It said Polly: hi'],
  ],
  [() => ({ text: 'hi' }), [expect.stringContaining('must return text, or { reply')]],
  [() => Promise.reject(new Error('asleep')), ['asleep']],
])('a flow calls a host function and reads how it went (%#)', async (repeat, said) => {
  const chat = await talkTo(caller, { tools: { repeat } });
  await chat.start();
  expect(await chat.says('hi')).toEqual(said);
});

test.each([
  ['export const replay = () => "";', 'unknown-tool'],
  ['export const reply = (text: string) => text;', 'missing-argument'],
  ['/** @confirm Sure? */\nexport const reply = () => "";', 'misplaced-key'],
])('the checker refuses %s', async (code, problem) => {
  const found = await findings('a: { type: script agent, run: reply }', { 'tools.ts': code });
  expect(JSON.stringify(found)).toContain(problem);
});
