import { expect, test } from 'vitest';
import { compileBot } from '../../src/compiler/compile.ts';
import { compiled, listing } from './support.ts';

async function programOf(agent: string) {
  return (await compiled({ yaml: `main:${agent}` }, 'pay')).agents.get('main')!.program;
}

test.each([
  ['a key', '      else: [bot: C]'],
  ['an item', '    - else: [bot: C]'],
  ['an item with "then" beside it', '    - else:\n      then: [bot: C]'],
  ['an item with "then" inside it', '    - else:\n        then: [bot: C]'],
])('"else" may be %s', async (_, otherwise) => {
  const program = await programOf(`
  steps:
    - if: the user claims "a"
      tries: 2
      then: [bot: A]
    - else if: the user clicks "b"
      then: [bot: B]
${otherwise}`);
  expect(listing(program)).toEqual([
    '0 branch main#1(a) else 3 tries 2 hasElse',
    '1 say "A"',
    '2 jump 7 implied',
    '3 branch clicks(b) else 6 hasElse',
    '4 say "B"',
    '5 jump 7 implied',
    '6 say "C"',
    '7 return success implied',
  ]);
});

test('"next" to a subflow comes back only where more steps follow and it has no tries', async () => {
  const program = await programOf(`
  steps:
    - label: top
    - next: offer
    - next: offer
      tries: 2
    - next: offer
  offer:
    - next: top
      tries: 1
    - return: error, Nothing, sorry.`);
  expect(listing(program)).toEqual([
    '0 callSubflow subflow:main/offer 4',
    '1 jump 4 tries 2',
    '2 jump 4',
    '3 return success implied',
    '4 jump 0 tries 1 leavesSubflows',
    '5 return error "Nothing, sorry."',
    '6 return success implied',
  ]);
});

test('"call" of a label is "next", with a warning', async () => {
  const yaml = 'main:\n  steps:\n    - label: top\n    - user\n    - call: top\n      tries: 3';
  const { bot, diagnostics } = await compileBot({ yaml });
  expect(diagnostics).toMatchObject([{ severity: 'warning', fix: { text: 'next' } }]);
  expect(listing(bot!.agents.get('main')!.program)[1]).toBe('1 jump 0 tries 3');
});

test('calls take args in either form, and confirmations', async () => {
  const program = await programOf(`
  args: sum
  steps:
    - call: pay
      args: { amount: sum, note: Rent due }
      confirm: Pay \${pay.amount}?
    - call: pay
      args: [amount: 1]
      confirm: yes
    - bot: Again?
      buttons: [yes, 2, "\${sum}"]`);
  expect(listing(program).slice(0, 3)).toEqual([
    '0 callTool tool:pay amount=$main.sum note="Rent due" confirm text("Pay ", <tool:pay>["amount"], "?")',
    '1 callTool tool:pay amount=1 confirm "Go ahead with pay?"',
    '2 say "Again?" "yes" "2" $main.sum',
  ]);
});

test('a call is tested if a step can read its outcome before the next call replaces it', async () => {
  const program = await programOf(`
  steps:
    - call: pay
    - call: pay
    - call: look
    - call: settle
    - bot: "{{#if pay.error}}Failed{{/if}}"
    - call: pay
    - call: idle
  look:
    - { if: pay.success, then: [call: idle, bot: "\${pay.error}"] }
  settle: [call: pay]
  idle: [user]`);
  const calls = program.filter((each) => each.op === 'callTool');
  expect(calls.map(({ tested }) => tested)).toEqual([false, true, false, true]);
});

test('the ways to write "return"', async () => {
  const program = await programOf(`
  steps: [return, return: succeed, "return": "Error, no", return: Error occurred, return: ]`);
  expect(listing(program).slice(0, 5)).toEqual([
    '0 return success',
    '1 return success',
    '2 return error "no"',
    '3 return success "Error occurred"',
    '4 return success',
  ]);
});

test.each(['begin', 'begin: start'])('"%s" and "end" mark subflows inside steps', async (begin) => {
  const program = await programOf(`
  steps: [${begin}, call: bye, end, begin: bye, bot: Bye, end]`);
  expect(listing(program)).toEqual([
    '0 callSubflow subflow:main/bye 2',
    '1 return success implied',
    '2 say "Bye"',
    '3 return success implied',
  ]);
});

test('a last "user" leaves its message for the model, and one step needs no list', async () => {
  const llm = '\n  type: llm agent\n  prompt: Help.\n  steps:';
  expect(listing(await programOf(`${llm} { bot: Hi }`))).toEqual(['0 say "Hi"', '1 work implied']);
  expect(
    listing(await programOf(`${llm} [user, { if: True, then: [user], else: [bot: Hi] }]`)),
  ).toEqual([
    '0 wait',
    '1 branch true else 4 hasElse',
    '2 wait leavesMessage',
    '3 jump 5 implied',
    '4 say "Hi"',
    '5 work implied',
  ]);
});

test('ids are unique, and outlast edits to other steps', async () => {
  const ids = async (steps: string) =>
    (await programOf(`\n  steps: [${steps}]`)).map(({ id }) => id);
  const before = await ids('bot: A, user, label: on, bot: B, user, user, call: pay');
  const after = await ids('bot: New, user, bot: X, user, label: on, bot: B, user, user, call: pay');
  expect(new Set(before).size).toBe(before.length);
  expect(after.slice(4)).toEqual(before.slice(2));
});
