import { expect, test } from 'vitest';
import { diagnosticsOf, findings } from './findings.ts';

const withArgs = (lines: string) => `main:\n${lines}\n  steps:\n    - user\n    - bot: Hi \${a}`;
const flow = (step: string) =>
  `main:\n  steps:\n    - label: top\n    - bot: Hi\n    - user\n    ${step}`;
const codes = async (...bot: Parameters<typeof findings>) =>
  (await findings(...bot)).filter((each) => /ignore|duplicate|call-of-label|unknown/.test(each));

test.each([
  '- call: top # troupe-ignore call-of-label',
  '- call: top # troupe-ignore call-of-label: we like it so',
  '# troupe-ignore call-of-label\n    - call: top',
  '# troupe-ignore call-of-label\n    # since we like it so\n    - call: top',
])('%j is silent', async (step) => {
  expect(await findings(flow(step))).toEqual([]);
});

test('a comment silences its own line alone', async () => {
  const step = '- bot: Again # troupe-ignore call-of-label\n    - call: top';
  expect(await findings(flow(step))).toEqual([
    '6 warning unused-ignore',
    '7 warning call-of-label',
  ]);
});

test('each of several codes must be of use', async () => {
  const bot = withArgs('  args: [a, a] # troupe-ignore missing-source, duplicate-name');
  expect(await codes(bot)).toEqual(['2 warning unused-ignore']);
});

test.each(['troupe-ignore call-of-lable', 'troupe-ingore call-of-label', 'troupe-ignore'])(
  '"# %s" silences nothing, and is told so',
  async (comment) => {
    expect(await findings(flow(`- call: top # ${comment}`))).toEqual([
      '6 warning call-of-label',
      '6 warning bad-ignore',
    ]);
  },
);

test("an error that leaves no bot to run can't be silenced", async () => {
  expect(await diagnosticsOf(flow('- next: nowhere # troupe-ignore unknown-label'))).toMatchObject([
    { severity: 'error', code: 'unknown-label' },
    { code: 'bad-ignore', message: expect.stringContaining("can't be silenced") },
  ]);
});

test.each([
  '- bot: "Write # troupe-ignore x there"',
  '- bot: |\n        # troupe-ignore x',
  '- bot: Bye # troupe is what runs this',
])('%j holds no ignore', async (step) => {
  expect(await findings(flow(step))).toEqual([]);
});

test('a comment on the first line of a long value covers all of it', async () => {
  const step = '- bot: | # troupe-ignore unknown-arg\n        Well,\n        ${typo}';
  expect(await findings(flow(step))).toEqual(['6 warning bad-ignore', '8 error unknown-arg']);
});

test('a file of tools takes a comment in its own language', async () => {
  const twice = (comment: string) => ({
    'tools.py': `def f():\n    pass\n${comment}\ndef f():\n    pass\n`,
  });
  expect(await codes(flow('- call: f'), twice(''))).toEqual(['4 warning duplicate-tool']);
  expect(await codes(flow('- call: f'), twice('# troupe-ignore duplicate-tool'))).toEqual([]);
});
