import { expect, test } from 'vitest';
import { parseDotEnv } from '../../src/system/dotenv.ts';
import { folderWith } from '../support/folder.ts';
import { talkToBot } from '../support/talk.ts';

test('a tool gets the variable that follows a line of spaces', async () => {
  const folder = folderWith({
    '.env': 'CITY=Oslo\n  \nZONE=north\n',
    'agents.yml': "allow: { env: [ZONE] }\nmain: { steps: [call: zone, bot: '${zone.result}'] }",
    'tools.js': 'export function zone() { return process.env.ZONE; }',
  });
  const chat = await talkToBot(folder);
  expect((await chat.start()).text).toBe('north');
}, 60_000);

test.each([
  ['A=1\n\t\nB=2', { A: '1', B: '2' }],
  ['A=1\n  # a note\nB=2', { A: '1', B: '2' }],
  ['\ufeffexport A = 1 # one\r\nB=\r\n', { A: '1', B: '' }],
  ['A="x # y"\nB=\'$A\\n\'\nC=a=b', { A: 'x # y', B: '$A\\n', C: 'a=b' }],
  ['A="one\\ntwo\nthree"', { A: 'one\ntwo\nthree' }],
  ['A="C:\\repos\\shop"', { A: 'C:\\repos\\shop' }],
])('%j is read', (text, variables) => {
  expect(parseDotEnv(Buffer.from(text))).toEqual(variables);
});
