import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** One guard taken away: each edit replaces the first match in a file. */
export interface Removal {
  name: string;
  edits: [file: string, from: string | RegExp, to: string][];
}

type Edit = Removal['edits'][number];

const bank = (name: string): string => `bots/bank/${name}.yml`;
const engine = (name: string): string => `src/engine/${name}.ts`;

/** Deletes the first of these lines after a key. */
function under(file: string, key: string, lines: string): Edit {
  return [bank(file), new RegExp(`(^ *${key}:\\n[^]*?)^ *${lines}\\n`, 'm'), '$1'];
}

const REQUIRES = 'requires: .*\\n *otherwise: .*';
const CONFIRMED = [
  { tool: 'send_money', step: under('payments', 'transfer', 'confirm: .*') },
  { tool: 'add_payee', step: under('payments', 'new_payee', 'confirm: .*') },
  { tool: 'set_card_blocked', step: under('cards', 'block_card', 'confirm: .*') },
];
const GUARDED = {
  balance: 'agents',
  adviser: 'agents',
  payments: 'payments',
  new_payee: 'payments',
  block_card: 'cards',
};

export const OF_THE_BANK: Removal[] = [
  ...Object.entries(GUARDED).map(([agent, file]) =>
    one(`\`requires\` of \`${agent}\``, under(file, agent, REQUIRES)),
  ),
  one('`amount > 0` of `send_money`', [bank('agents'), 'amount > 0 and ', '']),
  one('`amount <= 1000` of `send_money`', [bank('agents'), ' and amount <= 1000', '']),
  one('`requires` of `add_payee`', under('agents', 'add_payee', REQUIRES)),
  ...CONFIRMED.flatMap(({ tool, step }) => [
    one(
      `\`confirm\` in the policy of \`${tool}\``,
      // A policy with nothing left in it goes too.
      tool === 'set_card_blocked'
        ? [bank('agents'), / *set_card_blocked:\n *confirm: true\n/, '']
        : under('agents', tool, 'confirm: true'),
    ),
    one(`\`confirm\` in the step that calls \`${tool}\``, step),
  ]),
  one('`sensitive` of `pin`', [bank('sign-in'), ', sensitive: true', '']),
  one('`redact` of `card`', [bank('agents'), 'redact: [card, iban]', 'redact: [iban]']),
  one('`redact` of `iban`', [bank('agents'), 'redact: [card, iban]', 'redact: [card]']),
];

const CALL = engine('trust/call');
const TEST_AT_DISPATCH: Edit = [CALL, "if (typeof error === 'string') return", 'if (false) return'];
const TEST_BEFORE_ASKING: Edit = [engine('tools/run'), 'refusalOf(turn, call);', 'undefined;'];
const QUESTION_OF_POLICY: Edit = [engine('tools/confirm'), /confirmationFor\(.*\);/, 'caller;'];
const SESSION_WINS: Edit = [
  CALL,
  'coerced(tool, { ...chosen, ...session })',
  'coerced(tool, { ...session, ...given.args })',
];
const HIDDEN_DROPPED: Edit = [engine('agents/llm-round'), '!hidden.includes(name)', 'true'];

export const OF_THE_RUNTIME: Removal[] = [
  one("an agent's guard, before each step", [
    engine('scheduler/guards'),
    'unmetGuardOf(turn, frame)',
    'undefined',
  ]),
  one("an ensemble's guard, over its members", [
    engine('trust/guards'),
    'return covering.find(',
    'return covering.slice(-1).find(',
  ]),
  one("a policy's `requires`", [CALL, 'if (requires && !', 'if (false && !']),
  one('the test of a call before its question', TEST_BEFORE_ASKING),
  one('the test of a call as it runs', TEST_AT_DISPATCH),
  one('both tests of a call', TEST_BEFORE_ASKING, TEST_AT_DISPATCH),
  one("a policy's question", QUESTION_OF_POLICY),
  one("a policy's question, and the test for a yes as a call runs", QUESTION_OF_POLICY, [
    CALL,
    '&& !call.confirmed',
    '&& false',
  ]),
  one('only a yes confirms, in a flow', [
    engine('steps/call'),
    "answer !== 'yes'",
    'answer === undefined',
  ]),
  one(
    'only a yes confirms, in an llm agent',
    [engine('agents/llm-round'), "answer === 'unclear'", 'false'],
    [engine('agents/llm-round'), "answer !== 'yes'", 'answer === undefined'],
  ),
  one('a yes is for one call of a round', [engine('agents/llm-round'), 'at === 0 ?', 'true ?']),
  one('a yes is for the same arguments and words', [
    engine('tools/confirm'),
    'isSameCall && isSameText ?',
    'true ?',
  ]),
  one("a model's value for a hidden parameter is dropped", HIDDEN_DROPPED),
  one("the session's value replaces a caller's", SESSION_WINS),
  one('both of the last two', HIDDEN_DROPPED, SESSION_WINS),
  one('an llm agent calls only what it `uses`', [
    engine('agents/llm-round'),
    'tool === name);',
    'tool === name) ?? (turn.bot.tools.has(name) && { tool: name });',
  ]),
  one('the answer to a sensitive question is hidden', [
    engine('scheduler/screen'),
    'keep(placeholderOf(bot, variable));',
    'keep(input.text);',
  ]),
  one('a sensitive value is sealed', [
    engine('args'),
    'value === null || !isSensitive(bot, variable)',
    'true',
  ]),
  one('a message is redacted', [
    engine('scheduler/screen'),
    'maskMessage(turn, withoutLateAnswer(turn, input.text))',
    '{ text: input.text, changed: [] }',
  ]),
  one('a new customer clears the session', [
    engine('session'),
    '(!isNewCustomer && state.session)',
    'state.session',
  ]),
  one('a new customer clears the conversation', [
    'src/runtime/initial-state.ts',
    'change?.isNewCustomer ? withoutCustomer(state) : state',
    'state',
  ]),
];

function one(name: string, ...edits: Edit[]): Removal {
  return { name, edits };
}

/** The changed files' texts. It throws if the code has moved on, so no removal is ever a sham. */
export function textsAfter({ name, edits }: Removal, root: string): Map<string, string> {
  const texts = new Map<string, string>();
  for (const [file, from, to] of edits) {
    const before = texts.get(file) ?? readFileSync(join(root, file), 'utf8');
    const after = before.replace(from, to);
    if (after === before) throw new Error(`${file} no longer has ${String(from)}, for: ${name}`);
    texts.set(file, after);
  }
  return texts;
}
