import { expect, test } from 'vitest';
import { translatePattern } from '../../src/compiler/expressions/match.ts';
import { tryPattern } from '../../src/json/patterns.ts';
import { effectsOf } from '../../src/program/effects.ts';
import { compiled, print } from './support.ts';

async function firstExpression(step: string) {
  const yaml = `
main:
  args: [a, b, new, claim, claim number, e-mail, 名前, discount, constructor, __proto__, logged in]
  steps:
    - ${step}
  discount: [return]
Weather Inquiry:
  type: llm agent
  prompt: Tell the weather.
  args: [home town, error]
`;
  const bot = await compiled({ yaml }, 'bank');
  return print(effectsOf(bot.agents.get('main')!.program[0]!).expressions[0]!);
}

test.each([
  [
    'a == None or b != True and not a',
    '(($main.a == null) or (($main.b != true) and not($main.a)))',
  ],
  ['(a or b) and _user_input == "hi"', '(($main.a or $main.b) and (input == "hi"))'],
  ['a + 2 * -b >= -1.5 % 2', '(($main.a + (2 * -($main.b))) >= (-1.5 % 2))'],
  ['a-1 < a/b', '(($main.a - 1) < ($main.a / $main.b))'],
  ['len(a[0].items) > a["k"]', '(len($main.a[0]["items"]) > $main.a["k"])'],
  ['a not in [1, two, "x y"]', `not(($main.a in [1, 'two', "x y"]))`],
  ['claim number > claim', '($main.claim number > $main.claim)'],
  ['logged in and e-mail == 名前', '($main.logged in and ($main.e-mail == $main.名前))'],
  ['constructor == __proto__', '($main.constructor == $main.__proto__)'],
  ['a == toString', `($main.a == 'toString')`],
  ['a == new-york or a == new york', `(($main.a == 'new-york') or ($main.a == 'new york'))`],
  ['a == 2024-01-01 or a == 007', `(($main.a == '2024-01-01') or ($main.a == '007'))`],
  ['a == not in stock', `($main.a == 'not in stock')`],
  ['a == ann@example.com or a == bank', `(($main.a == 'ann@example.com') or ($main.a == 'bank'))`],
  ['Weather Inquiry.home town == Rome', `($Weather Inquiry.home town == 'Rome')`],
  ['Weather Inquiry.success', '<agent:Weather Inquiry>["success"]'],
  ['Weather Inquiry.error', '$Weather Inquiry.error'],
  [
    'discount.success and discount < 1',
    '(<subflow:main/discount>["success"] and ($main.discount < 1))',
  ],
  ['discount.a', '$main.a'],
  ['bank.account.balance > 0', '(<tool:bank>["account"]["balance"] > 0)'],
  ['bank.error == True', 'not(not(<tool:bank>["error"]))'],
  ['bank.error != True', 'not(<tool:bank>["error"])'],
  ['False == bank.error', 'not(<tool:bank>["error"])'],
  ['re.match(r"\\d+", a) != None', 'not(not(match($main.a)))'],
  [
    `the user claims "Yes", 'I'd love to' or “Sure” and a`,
    `(main#1(Yes|I'd love to|Sure) and $main.a)`,
  ],
  ['the user claims "a" or the user claims "b"', '(main#1(a) or main#2(b))'],
  ['the user clicks "Buy" or "x" in a', '(clicks(Buy) or ("x" in $main.a))'],
])('the condition %s', async (condition, expected) => {
  expect(await firstExpression(`{ if: ${JSON.stringify(condition)}, then: [user] }`)).toBe(
    expected,
  );
});

test.each([
  ['None', 'null'],
  ['claim number', '$main.claim number'],
  ['Weather Inquiry.home town', '$Weather Inquiry.home town'],
  ['bank.today', '<tool:bank>["today"]'],
  ['pending', `'pending'`],
  ['Mary Brown', '"Mary Brown"'],
  ['bank. Then leave', '"bank. Then leave"'],
  ['a + 1', '"a + 1"'],
  ['${a + 1}', '($main.a + 1)'],
  ['0.90', '0.9'],
  ['007', '"007"'],
  ['+4420', '"+4420"'],
  ['40000000000000000002', '"40000000000000000002"'],
  ['true', 'true'],
  ['[a, None, "${a}", { k: b, n: 1 }]', '["a", "None", $main.a, {k: "b", n: 1}]'],
])('the value %s', async (value, expected) => {
  expect(await firstExpression(`set:\n        b: ${value}`)).toBe(expected);
});

test.each([
  ['007', '"007"'],
  ['yes', '"yes"'],
  ['Pay {a} or $5', '"Pay {a} or $5"'],
  ['Write \\${a}', '"Write ${a}"'],
  ['Pay $${a}, \\${b}', 'text("Pay $", $main.a, ", ", "${", "b}")'],
  ['${a["}"]}!', 'text($main.a["}"], "!")'],
])('the reply %s', async (text, expected) => {
  expect(await firstExpression(`bot: ${text}`)).toBe(expected);
});

test.each([
  ['b|a', ['a', 'bc'], ['ca']],
  ['\\d{3}$', ['123', '123\n', '١٢٣'], ['1234']],
  ['\\w+\\Z', ['größe', '名前'], ['a\n', 'a b']],
  ['(?a)\\w+$', ['size'], ['größe']],
  ['(?i)yes\\b', ['YES!'], ['yesé']],
  ['(?P<q>[\'"]).*(?P=q)', ['"a"'], ['"a\'']],
  ['[\\w-]+\\@[\\w.\\-]+', ['a-b@c.d'], ['@c']],
  ['[^\\W\\d]+$', ['é_a'], ['a1', 'a-']],
  ['[\\W_]', ['_', '!'], ['é']],
  ['a{,2}{b}[]x]', ['aa{b}]', '{b}x'], ['aaa{b}x']],
  ['(?ms)a.^b$', ['a\nb\nc'], ['x\na\nb']],
  ['(?x) a \\  b  # why\n c(?#so)', ['a bc'], ['abc']],
])("Python's pattern %j", (python, matching, others) => {
  const pattern = translatePattern(python);
  expect([...matching, ...others].filter((text) => pattern.test(text))).toEqual(matching);
});

test('a stray bracket cannot get a pattern out of its anchor', () => {
  expect(tryPattern('a)|(b', translatePattern)).toEqual({ fault: "unmatched ')'" });
});
