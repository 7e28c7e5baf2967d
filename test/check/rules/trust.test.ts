import { describe, expect, test } from 'vitest';
import { diagnosticsOf } from '../findings.ts';

const TOOLS = {
  'tools.ts': `
import { tool } from 'troupe';
/** @readonly */
export function verify(code: string): string { return code; }
/** @readonly */
export function lookup(customer_id: string): string { return customer_id; }
/** @once */
export function pay(amount: number): void {}
export function note(text: string): void {}
/** @readonly */
export function count(times: number): number { return times; }
/** @readonly */
export function polite(text: string): boolean { return true; }
export const find = tool({ name: 'find', description: 'Finds.', signature: 'email -> id', readonly: true, run: () => ({ id: 'c1' }) });`,
};
const SESSION = 'session: { customer_id: string, verified: { type: boolean, default: false } }';

/** An agent that is written on one line gets the type that its keys call for. */
const typed = (yaml: string) =>
  yaml.replace(/^(?!policies|guardrails)(\w+): \{ (?!type)(.*)/gm, (_, name, rest) => {
    const type = rest.includes('prompt:')
      ? 'llm'
      : rest.includes('contains:')
        ? 'ensemble'
        : 'flow';
    return `${name}: { type: ${type} agent, ${rest}`;
  });
const check = (yaml: string) => diagnosticsOf(`${SESSION}\n${typed(yaml.trim())}`, TOOLS);
const codes = async (yaml: string) => (await check(yaml)).map(({ code }) => code);
const errors = async (yaml: string) =>
  (await check(yaml)).filter(({ severity }) => severity === 'error').map(({ code }) => code);
const pathOf = async (yaml: string, code: string) =>
  (await check(yaml)).find((each) => each.code === code)?.path?.map(({ span }) => span.line);
const main = (args: string, ...steps: string[]) =>
  `main:\n  type: flow agent\n  args: [${args}]\n  steps:\n${steps.map((step) => `    - ${step}\n`).join('')}`;
const signIn = (value: string) => `set: { session.customer_id: '${value}' }`;
const LIST = 'ids: { type: array }';

describe('a session value', () => {
  test.each([
    ['find.email', 'find.result.email'],
    ['not find.error', 'find.success'],
  ])('the remedy for %s is %s, which passes', async (read, instead) => {
    const bot = (value: string) =>
      main('email', 'ask: email', 'call: find', signIn(`\${${value}}`));
    const found = (await check(bot(read))).find(({ code }) => code === 'untrusted-session');
    expect(found?.remedy).toContain(`"${instead}"`);
    expect(await errors(bot(instead))).toEqual([]);
  });

  test.each(
    Object.entries({
      'an answer': main('id', 'ask: id', signIn('${id}')),
      "an arg of the host's, which the user can correct": main('id', 'user', signIn('${id}')),
      'a computed arg that is also asked for': main(
        'id',
        'set: { id: "a" }',
        'ask: id',
        signIn('${id}'),
      ),
      'the message': main('', 'user', signIn('c-${_user_input}')),
      Handlebars: main('id', 'ask: id', signIn('{{#if id}}{{id}}{{/if}}')),
      'the title of a choice': main('id', '{ ask: id, choices: [a, b] }', signIn('${title(id)}')),
      'the key of an index': main(
        'at',
        'ask: at',
        '{ call: verify, args: { code: x } }',
        signIn('${verify.result[at]}'),
      ),
      'push and pop': main(
        `${LIST}, id`,
        'user',
        'push: { ids: _user_input }',
        '{ pop: ids, into: id }',
        signIn('${id}'),
      ),
      'an item of a loop': main(LIST, 'ask: ids', `{ for: id, in: ids, do: [${signIn('${id}')}] }`),
      'what a loop collects': main(
        'ids',
        'user',
        '{ for: n, in: [1], do: [bot: Hi], collect: _user_input, into: ids }',
        signIn('${ids[0]}'),
      ),
      "a subflow's return": `${main('', 'user', 'call: part', signIn('${part.result}'))}  part:\n    - return: success, \${_user_input}`,
      "a flow's return": `${main('', 'call: part', signIn('${part.result}'))}part: { steps: [user, return: "success, \${_user_input}"] }`,
      "a flow's message": `${main('', 'call: part', signIn('${part.message}'))}part: { steps: [bot: Hi] }`,
      'an arg that a caller passes': `${main('', 'user', '{ call: part, args: { id: _user_input } }')}part: { args: [id], steps: [{ if: id == None, then: [set: { id: "a" }] }, ${signIn('${id}')}] }`,
      "an llm agent's arg, though a step sets it": `${main('', 'set: { chat.id: "a" }', 'call: chat', signIn('${chat.id}'))}chat: { prompt: Talk., args: [id] }`,
      "an llm agent's success": `${main('', 'call: chat', 'set: { session.verified: chat.success }')}chat: { prompt: Talk. }`,
      "a function agent's result": `${main('', 'call: guess', signIn('${guess.result}'))}guess: { prompt: Guess., returns: string }`,
      "a kb agent's answer": `${main('', '{ call: faq, args: { question: Who? } }', signIn('${faq.result}'))}faq: { type: kb agent, faq: [{ q: Who?, a: Ann }] }`,
      'an arg of a flow that a model uses': `main: { prompt: Talk., uses: [part] }\npart: { type: flow agent, args: [id], steps: [${signIn('${id}')}] }`,
      'a shared arg': `main: { contains: [a, b], args: [id] }\na: { prompt: Talk., args: [id] }\nb: { args: [id], steps: [set: { id: "a" }, ${signIn('${id}')}] }`,
      'a copied arg': `main: { contains: [a, b: { args: { own: id } }], args: [id] }\na: { args: [id], steps: [ask: id] }\nb: { args: [own], steps: [{ if: own == None, then: [set: { own: "a" }] }, ${signIn('${own}')}] }`,
      'an inferred input': main(
        '',
        'user',
        '{ call: verify, infer: true }',
        signIn('${verify.code}'),
      ),
      'an input that the result keeps': main(
        'email',
        'ask: email',
        'call: find',
        signIn('${find.email}'),
      ),
      "an input of another agent's call": `${main('', 'call: chat', signIn('${find.email}'))}chat: { prompt: Talk., uses: [find] }`,
      'a field that is worked out': main(
        'email, key',
        'ask: email',
        'set: { key: "email" }',
        'call: find',
        signIn('${find[key]}'),
      ),
      "a tool's error": main('code', 'ask: code', 'call: verify', signIn('${verify.error}')),
    }),
  )("can't come from %s", async (_, yaml) => {
    expect(await errors(yaml)).toEqual(['untrusted-session']);
  });

  test.each(
    Object.entries({
      "a tool's result": main('code', 'ask: code', 'call: verify', signIn('${verify.result}')),
      'an output beside a kept input': main(
        'email',
        'ask: email',
        'call: find',
        signIn('${find.id}'),
      ),
      'a computed arg': main(
        'code, id',
        'ask: code',
        'call: verify',
        'set: { id: verify.result }',
        signIn('${id}'),
      ),
      "a flow that returns a tool's result": `${main('', 'call: part', signIn('${part.result}'))}part: { args: [code], steps: [ask: code, call: verify, return: "success, \${verify.result}"] }`,
      "a literal under a test of the user's words": main(
        '',
        'user',
        '{ if: _user_input == "open", then: [set: { session.verified: true }] }',
      ),
    }),
  )('can come from %s', async (_, yaml) => {
    expect(await errors(yaml)).toEqual([]);
  });

  test('the path runs from the source to the write', async () => {
    const yaml = main('id, who', 'ask: id', 'bot: Thanks.', 'set: { who: id }', signIn('${who}'));
    expect(await pathOf(yaml, 'untrusted-session')).toEqual([6, 8, 9]);
  });

  test('no comment silences the error', async () => {
    const yaml = main('id', 'ask: id', `${signIn('${id}')} # troupe-ignore untrusted-session`);
    expect(await codes(yaml)).toEqual(['untrusted-session', 'bad-ignore']);
  });
});

describe('a sensitive value', () => {
  const PIN = 'pin: { type: string, sensitive: true }';
  const withPin = (...steps: string[]) => main(`${PIN}, other`, 'ask: pin', ...steps);

  test.each(
    Object.entries({
      'a reply': withPin('bot: It is ${pin}.'),
      'a reply, by way of a copy': withPin('set: { other: "x${pin}" }', 'bot: "{{other}}"'),
      'a button': withPin('{ bot: Which?, buttons: ["${pin}"] }'),
      'a question': withPin('{ ask: other, text: "Is it ${pin}?" }'),
      'a retry': withPin('{ ask: other, until: other != pin, retry: "Not ${pin}." }'),
      'a return': withPin('return: success, ${pin}'),
      'a confirmation': withPin(
        '{ call: note, args: { text: pin }, confirm: "Use ${note.text}?" }',
      ),
      "a policy's refusal": `${withPin('{ call: note, args: { text: pin } }')}policies: { note: { requires: text != "0", otherwise: "Not \${text}." } }`,
      "an agent's refusal": `${withPin('call: part')}part: { requires: session.verified, otherwise: "Not \${main.pin}.", steps: [bot: Hi] }`,
      'a kept input that is shown': withPin(
        '{ call: find, args: { email: pin } }',
        'bot: ${find.email}',
      ),
      'a prompt': `${withPin('call: chat')}chat: { prompt: "It is \${main.pin}." }`,
      'a fallback': `${withPin('user')}  fallback: Mention \${pin}.`,
      'the purpose of an infer': withPin('{ call: verify, infer: "Use ${pin}." }'),
      'a function agent': `${withPin('{ call: guess, args: { text: pin } }')}guess: { prompt: Guess., args: [text], returns: string }`,
      "a kb agent's question": `${withPin('{ call: faq, args: { question: pin } }')}faq: { type: kb agent, faq: [{ q: Who?, a: Ann }] }`,
      'a web tool': withPin('{ call: web_search, args: { query: pin } }'),
      "a model's shell": `main: { prompt: Talk., args: [${PIN}], steps: [ask: pin], uses: [run_command: { args: { command: pin } }] }`,
      "a model, as a flow's output": `main: { prompt: Talk., uses: [part: { output: pin }] }\npart: { type: flow agent, args: [${PIN}], steps: [ask: pin] }`,
    }),
  )('must not reach %s', async (_, yaml) => {
    expect(await errors(yaml)).toEqual(['sensitive-leak']);
  });

  test("may reach a tool and a condition, and the tool's answer may be shown", async () => {
    const steps = [
      '{ call: verify, args: { code: pin } }',
      '{ if: pin == "1", then: [bot: "${verify.result} ${verify.error}"] }',
    ];
    expect(await codes(withPin(...steps))).toEqual([]);
  });

  test('the path starts where it is declared', async () => {
    expect(await pathOf(withPin('set: { other: pin }', 'bot: ${other}'), 'sensitive-leak')).toEqual(
      [4, 7, 8],
    );
  });

  test.each([
    ['exposed-secret', main(PIN, 'user', 'set: { pin: _user_input }')],
    ['exposed-secret', main(`${PIN}, plain`, 'ask: plain', 'set: { pin: plain }')],
    ['unfillable-secret', `main: { prompt: Ask for the PIN., args: [${PIN}] }`],
  ])('%s: it has no safe source', async (code, yaml) => {
    expect(await errors(yaml)).toEqual([code]);
  });

  test("a flow's secret may be the host's to give", async () => {
    const found = await check(main(PIN, '{ call: verify, args: { code: pin } }'));
    expect(found).toContainEqual(
      expect.objectContaining({ code: 'unfillable-secret', severity: 'warning' }),
    );
    expect(found.map(({ severity }) => severity)).not.toContain('error');
  });

  test('an answer that "redact" leaves as it is', async () => {
    const bot = (type: string) => `redact: [email]\n${main(`address: ${type}`, 'ask: address')}`;
    expect(await codes(bot('email'))).toEqual(['unhidden-answer']);
    expect(await codes(bot('{ type: email, sensitive: true }'))).toEqual([]);
  });
});

describe('a call that can be refused', () => {
  const POLICY = 'policies: { pay: { requires: session.verified and amount <= 100 } }\n';
  const PAY = '{ call: pay, args: { amount: 5 } }';
  const VERIFY = 'set: { session.verified: true }';
  const ASK = `ask_code: { args: [code], steps: [ask: code, call: verify, { if: verify.result, then: [${VERIFY}], else: [return: error] }] }`;

  test.each(
    Object.entries({
      'nothing guards it': main('', PAY),
      'a session parameter is None': main('', 'call: lookup'),
      'it is in the wrong branch': main(
        '',
        `{ if: session.verified, then: [bot: Hi], else: [${PAY}] }`,
      ),
      'only one branch sets the value': main(
        '',
        'user',
        `{ if: _user_input == "a", then: [${VERIFY}] }`,
        PAY,
      ),
      "the tool's verdict is never tested": main(
        '',
        '{ call: polite, args: { text: a } }',
        'set: { session.verified: polite.result }',
        PAY,
      ),
      'a failed sign-in is passed over': `${main('', 'call: ask_code', '{ if: ask_code.error, then: [bot: Oh.] }', PAY)}${ASK}`,
      'one of two callers has no guard': `main: { steps: [call: a, call: part] }\na: { requires: session.customer_id != None, steps: [call: part] }\npart: { steps: [${PAY}] }`,
      'the guard lets others in': `main: { requires: session.verified or session.customer_id != None, steps: [${PAY}] }`,
      'the agent has signed the user out': `main: { requires: session.verified, steps: [set: { session.customer_id: None }, ${PAY}] }`,
      'another member clears the value': `main: { steps: [${VERIFY}], contains: [a, b] }\na: { description: Lock., steps: [set: { session.verified: false }] }\nb: { description: Pay., steps: [${PAY}] }`,
      'a guest can pass the guard': `main: { requires: session.verified, otherwise: other, steps: [call: lookup] }\nother: { steps: [${VERIFY}] }`,
      'it is in the "otherwise" of another guard': `main: { requires: session.customer_id != None, otherwise: other, steps: [bot: Hi] }\nother: { steps: [${signIn('c1')}, ${PAY}] }`,
      'its fixed argument fails': `main: { requires: session.verified, steps: [{ call: pay, args: { amount: 500 } }] }`,
    }),
  )('%s', async (_, yaml) => {
    expect(await codes(POLICY + yaml)).toEqual(['refused-call']);
  });

  test.each(
    Object.entries({
      "the agent's guard, with an amount that the runtime tests":
        'main: { requires: session.verified, args: [amount], steps: [ask: amount, call: pay] }',
      "an ensemble's guard": `main: { requires: session.verified, otherwise: ask_code, contains: [a] }\na: { steps: [${PAY}] }\n${ASK}`,
      'an if': main('', '{ if: not session.verified, then: [return: error] }', PAY),
      'a sign-in that must succeed': `${main('', 'call: ask_code', PAY)}${ASK}`,
      'a sign-in that is tested': `${main('', 'call: ask_code', `{ if: ask_code.success, then: [${PAY}] }`)}${ASK}`,
      'a helper that both sides of an if call': `${main('', `{ if: session.verified, then: [call: hi, ${PAY}], else: [call: hi] }`)}hi: { steps: [bot: Hi] }`,
      'a step that expects the refusal': main(
        '',
        PAY,
        '{ if: pay.refused, then: [bot: Not yet.] }',
      ),
      'a guard on a value that is set together with the identity': `main: { requires: session.verified, otherwise: other, steps: [call: lookup] }\nother: { steps: [set: { session.customer_id: c1, session.verified: true }] }`,
      'a model, which is told': 'main: { prompt: Talk., uses: [pay, lookup] }',
    }),
  )('no finding with %s', async (_, yaml) => {
    expect(await codes(POLICY + yaml)).toEqual([]);
  });

  test('the path goes through the callers and branches', async () => {
    const yaml = `${POLICY}main: { steps: [call: part] }\npart:\n  type: flow agent\n  steps:\n    - if: not session.verified\n      then:\n        - ${PAY}`;
    expect(await pathOf(yaml, 'refused-call')).toEqual([3, 7, 9, 2]);
  });
});

describe('an "otherwise" agent', () => {
  const guarded = (requires: string, other: string) =>
    `main: { requires: ${requires}, otherwise: other, steps: [bot: Hi] }\nother: { type: flow agent, ${other} }`;
  const SET = 'steps: [set: { session.verified: true }]';

  test.each([
    ['it never sets', guarded('session.verified', `steps: [${signIn('c1')}]`)],
    ['is not enough', guarded('session.verified', 'steps: [set: { session.verified: false }]')],
    ["can't start", guarded('session.verified', `requires: session.verified, ${SET}`)],
    [
      "can't start",
      guarded('session.verified', `requires: session.verified, otherwise: main, ${SET}`),
    ],
    [
      '"lookup" is refused',
      guarded(
        'session.customer_id != None',
        `steps: [call: lookup, ${signIn('${lookup.result}')}]`,
      ),
    ],
  ])('can never help: %s', async (words, yaml) => {
    const found = (await check(yaml)).filter(({ code }) => code === 'futile-otherwise');
    expect(found[0]?.message).toContain(words);
  });

  test.each([
    guarded('session.verified', SET),
    guarded('session.verified and session.customer_id != None', SET),
    `${guarded('session.verified', 'steps: [call: part]')}\npart: { ${SET} }`,
    `${guarded('session.verified', `requires: session.customer_id != None, otherwise: part, ${SET}`)}\npart: { steps: [${signIn('c1')}] }`,
  ])('can help, and is reachable: %#', async (yaml) => {
    expect(await codes(yaml)).toEqual([]);
  });
});

test.each(
  Object.entries({
    'shadowed-session': main('customer_id', 'ask: customer_id'),
    'concurrent-write': main(
      '',
      '{ for: n, in: [1, 2], concurrency: 2, do: [set: { session.verified: true }] }',
    ),
    'misfit-value': main('', 'set: { session.verified: "maybe" }'),
    'constant-condition': 'main: { requires: session.verified != None, steps: [bot: Hi] }',
    'unknown-argument': 'main: { prompt: Talk., uses: [pay: { args: { amont: 5 } }] }',
    'wrong-argument-type':
      'main: { prompt: Talk., uses: [count: { args: { times: session.verified } }] }',
    'concurrent-wait': `policies: { note: { confirm: true } }\n${main('', '{ for: text, in: [a, b], concurrency: 2, do: [call: note] }')}`,
  }),
)('%s', async (code, yaml) => {
  expect(await codes(yaml)).toEqual([code]);
});

test("a policy's confirmation keeps a correction from repeating the call", async () => {
  const yaml = main('text', 'ask: text', 'call: note', 'user');
  expect(await codes(yaml)).toEqual(['repeated-effect']);
  expect(await codes(`policies: { note: { confirm: true } }\n${yaml}`)).toEqual([]);
});

test('a guardrail is no unreachable agent', async () => {
  const judge = 'judge: { prompt: "Is ${text} polite?", args: [text], returns: boolean }';
  expect(
    await codes(`guardrails: { input: [judge, polite] }\n${main('', 'user')}${judge}`),
  ).toEqual([]);
});
