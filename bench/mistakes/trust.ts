import { find, HERE, lineStart, replace, withSteps, type Edits, type Subject } from './subject.ts';

const SESSION = 'member: string\nvouched: { type: boolean, default: false }';
const TOOLS = {
  typescript: `
/** @readonly */
export function vouch(code: string): string { return code; }
/** @readonly */
export function points_of(member: string): number { return 0; }
/** @once */
export function spend(points: number): void {}
`,
  python: `

def vouch(code: str) -> str:
    """@readonly"""
    return code


def points_of(member: str) -> int:
    """@readonly"""
    return 0


def spend(points: int) -> None:
    """@once"""
`,
};
const POLICY = 'spend: { requires: session.vouched and points <= 100 }';
const GUESS = 'guess:\n  type: llm agent\n  prompt: Guess.\n  args: [hint]\n  returns: string';

/** Adds entries to a top-level section, which the bot may have already. */
function withEntries(text: string, section: string, entries: string): string {
  const lines = `${section}:\n${entries.replace(/^/gm, '  ')}\n`;
  const heading = new RegExp(`^${section}:\\n`, 'm');
  return heading.test(text) ? text.replace(heading, () => lines) : `${text}\n${lines}`;
}

/** Each case is a flow, `extra`, that the bot calls at each place in turn. Other agents may follow it. */
function withFlow(...cases: string[]): Edits[string] {
  return (bot) => {
    const { entry, toolFile } = bot;
    if (!toolFile) return [];
    const tools = toolFile.text + TOOLS[toolFile.name.endsWith('.py') ? 'python' : 'typescript'];
    return cases
      .flatMap((text) => withSteps('- call: extra', `extra:\n  type: flow agent\n${text}`)(bot))
      .map(({ [entry]: text = '' }) => ({
        [entry]: withEntries(withEntries(text, 'session', SESSION), 'policies', POLICY),
        [toolFile.name]: tools,
      }));
  };
}

function flow(args: string, ...steps: string[]): string {
  return `  args: [${args}]\n  steps:\n${steps.map((step) => `    - ${step}\n`).join('')}`;
}

const signIn = (value: string, mark = HERE): string => `set: { session.member: ${value} }${mark}`;
const withPin = (...steps: string[]): string =>
  flow('secret: { type: string, sensitive: true }, copy', 'ask: secret', ...steps);
const guarded = (requires: string, helper: string, mark = HERE): string =>
  `  requires: ${requires}\n  otherwise: helper${mark}\n${flow('', 'bot: Welcome.')}helper:\n  type: flow agent\n${helper}`;
const SPEND = '{ call: spend, args: { points: 5 } }';
const VOUCH = 'set: { session.vouched: true }';

/** Takes its `requires` and `otherwise` from each flow of the bot's own, and marks its calls. */
function withoutGuard(bot: Subject): ReturnType<Edits[string]> {
  const flows = find(bot, 'value', /^\/[^/]+\/type$/).filter(({ value }) => value === 'flow agent');
  return find(bot, 'key', /^\/[^/]+\/requires$/)
    .filter(({ agent }) => flows.some((each) => each.agent === agent))
    .map((key) => {
      const start = lineStart(bot, key);
      const end = start + bot.text.slice(start).search(/^\S|$(?![^])/m);
      const rest = bot.text.slice(start, end).replace(/^ *(requires|otherwise):.*\n/gm, '');
      return replace(bot, { start, end }, rest.replace(/- call: .*/g, `$&${HERE}`));
    });
}

export const TRUST: Edits = {
  "user's word in a session value": withFlow(
    flow('code', 'ask: code', signIn('code')),
    flow('', 'user', signIn('_user_input')),
    flow('code, copy', 'ask: code', 'set: { copy: "m-${code}" }', signIn('copy')),
    flow(
      'codes: array',
      'ask: codes',
      `for: code\n      in: codes\n      do:\n        - ${signIn('code')}`,
    ),
    flow('code', 'ask: code', 'call: vouch', signIn('vouch.error')),
  ),
  "model's word in a session value": withFlow(
    flow('', '{ call: guess, args: { hint: a } }', signIn('guess.result')) + GUESS,
    flow('', '{ call: vouch, infer: true }', signIn('vouch.code')),
    `${flow('', 'call: talk', signIn('talk.who'))}talk:\n  type: llm agent\n  prompt: Ask who it is.\n  args: [who]`,
  ),
  'sensitive value in a prompt': withFlow(
    `${withPin('call: talk')}talk:\n  type: llm agent\n  prompt: Check \${extra.secret}.${HERE}`,
    withPin(`{ call: guess, args: { hint: secret } }${HERE}`) + GUESS,
    withPin(`{ call: vouch, infer: "Use \${secret}." }${HERE}`),
  ),
  'sensitive value in a reply': withFlow(
    withPin(`bot: You said \${secret}.${HERE}`),
    withPin('set: { copy: secret }', `bot: "It is {{copy}}."${HERE}`),
    withPin(`{ call: vouch, args: { code: secret }, confirm: "Use \${vouch.code}?" }${HERE}`),
  ),
  'sensitive value in a web tool': withFlow(
    withPin(`{ call: web_search, args: { query: secret } }${HERE}`),
    withPin(
      'set: { copy: "https://example.com/${secret}" }',
      `{ call: fetch_page, args: { url: copy } }${HERE}`,
    ),
  ),
  'sensitive arg with no safe source': withFlow(
    flow(
      'secret: { type: string, sensitive: true }',
      'user',
      `set: { secret: _user_input }${HERE}`,
    ),
    `${flow('', 'call: talk')}talk:\n  type: llm agent\n  prompt: Ask for it.\n  args: [secret: { type: string, sensitive: true }]${HERE}`,
  ),
  'call with its policy unmet': withFlow(
    flow('', SPEND + HERE),
    flow('', `call: points_of${HERE}`),
    flow('', `{ if: not session.vouched, then: [${SPEND}] }${HERE}`),
    flow('', VOUCH, `{ call: spend, args: { points: 500 } }${HERE}`),
  ),
  'guard removed': withoutGuard,
  "otherwise that can't help": withFlow(
    guarded('session.vouched', flow('code', 'ask: code', 'call: vouch')),
    guarded('session.vouched', flow('', 'set: { session.vouched: false }')),
    guarded('session.vouched', `  requires: session.vouched\n${flow('', VOUCH)}`),
    guarded(
      'session.member != None',
      flow('', 'call: points_of', signIn('"${points_of.result}"', '')),
    ),
  ),
  'arg named as a session value': withFlow(`  args: [member]${HERE}\n  steps:\n    - ask: member`),
  'session value set in a concurrent loop': withFlow(
    flow('', `{ for: n, in: [1, 2], concurrency: 2, do: [${VOUCH}] }${HERE}`),
  ),
};

export const HARMLESS_TRUST: Edits = {
  "session value from a tool's result": withFlow(
    flow('code', 'ask: code', 'call: vouch', signIn('vouch.result', ''), 'call: points_of'),
    flow('code', 'ask: code', `{ if: code == "open", then: [${VOUCH}, ${SPEND}] }`),
  ),
  'sensitive value for a tool': withFlow(
    withPin('{ call: vouch, args: { code: secret } }', 'bot: It says ${vouch.result}.'),
  ),
  'guarded call': withFlow(
    `  requires: session.vouched\n${flow('points: integer', 'ask: points', 'call: spend')}`,
    flow('', `{ if: session.vouched, then: [${SPEND}] }`),
    guarded(
      'session.vouched',
      flow('code', 'ask: code', 'call: vouch', `{ if: vouch.result, then: [${VOUCH}] }`),
      '',
    ),
  ),
};
