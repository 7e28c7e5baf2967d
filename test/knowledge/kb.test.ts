import { expect, test } from 'vitest';
import { talkTo } from '../support/talk.ts';

const KB = 'kb: { type: kb agent, sources: [docs] }';
const files = {
  'docs/fees.txt':
    'Q: Are there fees?\r\nA: Only abroad.\r\n\r\nQ: Is there an app?\r\nA: Yes.\r\n',
  'docs/more/care.md':
    '# Descaling\n\nUse vinegar once a month.\n\n# Warranty\n\nIt lasts two years.',
  'docs/scan.bin': 'x',
};

test('it answers from the pairs and paragraphs of text files, and names the file', async () => {
  const chat = await talkTo(KB, { files });
  const reply = await chat.send('what are the fees');
  expect(reply.events).toContainEqual({
    type: 'message',
    agent: 'kb',
    text: 'Only abroad.',
    sources: ['docs/fees.txt'],
    sourceTitles: { 'docs/fees.txt': 'Fees' },
  });
  expect(reply.warnings).toContainEqual(expect.stringContaining('docs/scan.bin is left out'));
  expect(await chat.says('how do I descale?')).toEqual(['Use vinegar once a month.']);
});

test('it passes when it has no answer', async () => {
  const chat = await talkTo(KB, { files });
  expect(await chat.says('who won the cup?')).toEqual(["Sorry, I don't know the answer to that."]);
});
