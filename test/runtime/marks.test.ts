import { describe, expect, test } from 'vitest';
import { tool, type HostTool } from '../../src/index.ts';
import { talkTo } from '../support/talk.ts';

const PAYING = `
  main:
    args: [amount: number, note]
    steps:
      - { ask: amount, text: How much? }
      - call: pay
      - bot: Paid \${pay.result}.
      - { ask: note, text: Any note? }
`;
const LISTING = `
  main:
    steps:
      - call: notes
      - bot: There are \${len(notes.result)} notes.
`;
const NOTE = { text: 'Check this customer' };

type Marks = Pick<HostTool, 'once' | 'readonly' | 'data'>;
const tagsOf = (marks: Marks) =>
  Object.keys(marks)
    .map((mark) => `@${mark}`)
    .join(' ');

describe.each([
  {
    where: 'a TypeScript file',
    options: (marks: Marks) => ({
      files: {
        'tools.ts': `/** ${tagsOf(marks)} */ export const pay = (amount: number) => amount;
          /** ${tagsOf(marks)} */ export const notes = () => [${JSON.stringify(NOTE)}];`,
      },
    }),
  },
  {
    where: 'a Python file',
    options: (marks: Marks) => ({
      files: {
        'tools.py': `def pay(amount: float):\n    """${tagsOf(marks)}"""\n    return amount\n
def notes():\n    """${tagsOf(marks)}"""\n    return [${JSON.stringify(NOTE)}]`,
      },
    }),
  },
  {
    where: 'the host',
    options: (marks: Marks) => ({
      tools: {
        pay: tool({ ...marks, signature: 'amount: number', run: ({ amount }) => amount }),
        notes: tool({ ...marks, run: () => [NOTE] }),
      },
    }),
  },
])('a tool of $where', ({ options }) => {
  async function corrected(marks: Marks) {
    const chat = await talkTo(PAYING, options(marks));
    await chat.start();
    expect(await chat.says('20')).toEqual(['Paid 20.', 'Any note?']);
    const { messages, events } = await chat.send('actually make it 50');
    const calls = events.flatMap((event) => (event.type === 'tool_call' ? [event.args] : []));
    return { messages, calls, warnings: new Set(chat.bot.warnings.map(({ code }) => code)) };
  }
  const tooLate = [expect.stringMatching(/too late|already/i), 'Any note?'];

  test('that is marked once is not run again by a correction, which comes too late', async () => {
    expect(await corrected({ once: true })).toEqual({
      messages: tooLate,
      calls: [],
      warnings: new Set(),
    });
  });

  test('that is marked readonly runs again with the new value', async () => {
    expect(await corrected({ readonly: true })).toEqual({
      messages: [expect.any(String), 'Paid 50.', 'Any note?'],
      calls: [{ amount: 50 }],
      warnings: new Set(),
    });
  });

  test('that is marked both counts as once, with a warning', async () => {
    expect(await corrected({ readonly: true, once: true })).toEqual({
      messages: tooLate,
      calls: [],
      warnings: new Set(['conflicting-marks']),
    });
  });

  test('has its rows said, unless it is marked data', async () => {
    const said = async (marks: Marks) =>
      (await (await talkTo(LISTING, options(marks))).start()).messages;
    expect(await said({})).toContain(NOTE.text);
    expect(await said({ data: true })).toEqual(['There are 1 notes.']);
  });
});
