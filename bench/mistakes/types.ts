import { append, HERE, withSteps, type Edits, type Subject, type Variant } from './subject.ts';

const ARGS = [
  'size: [small, large]',
  'count: { type: integer, minimum: 1, maximum: 9 }',
  'day: date',
  'cups: { default: 1 }',
  'fee: { currency: EUR }',
  'stay: duration',
];

/** Calls one more flow, with typed args, for each of these bodies. */
function typed(...bodies: string[]): (bot: Subject) => Variant[] {
  return (bot) => bodies.flatMap((body) => flowWith(ARGS, body)(bot));
}

function flowWith(args: string[], body: string): (bot: Subject) => Variant[] {
  const list = args.map((arg) => `    - ${arg}`).join('\n');
  const steps = body.replace(/^/gm, '    ');
  return withSteps(
    '- call: extra',
    `extra:\n  type: flow agent\n  args:\n${list}\n  steps:\n${steps}`,
  );
}

function atTop(...settings: string[]): (bot: Subject) => Variant[] {
  return (bot) => settings.map((lines) => append(bot, lines + HERE));
}

function testing(condition: string): string {
  return `- ask: size\n- ask: count\n- if: ${condition}\n  then:\n    - bot: Good.`;
}

/** The same, in a bot that has one more tool. */
function withTool(...bodies: string[]): (bot: Subject) => Variant[] {
  return (bot) => {
    if (!bot.toolFile) return [];
    const { name, text } = bot.toolFile;
    const tool = name.endsWith('.py')
      ? 'def brew(pots: int): pass'
      : 'export function brew(pots: number) {}';
    return typed(...bodies)(bot).map((variant) => ({ ...variant, [name]: `${text}\n${tool}\n` }));
  };
}

/** For kinds that a bot written with `ask` has little to spoil for: faulty steps to add. */
export const ADDED: Edits = {
  'unknown label': typed(`- label: again\n- user\n- next: agian${HERE}`),
  'unknown arg in set': typed(`- set: { sise: small }${HERE}`),
  'unknown arg in a condition': typed(testing(`cuont > 2${HERE}`)),
  'duplicate label': typed(`- label: again${HERE}\n- user\n- label: again${HERE}`),
  'unknown argument': withTool(`- call: brew\n  args: { post: 2 }${HERE}`),
  'wrongly typed argument': withTool(
    ...['plenty', 'day', 'size'].map(
      (value) => `- ask: day\n- ask: size\n- call: brew\n  args: { pots: ${value} }${HERE}`,
    ),
  ),
  'comparison that never holds': typed(
    ...['count > 6 and count < 5', 'count > None', 'len(size) < 0', 'size != size'].map((test) =>
      testing(test + HERE),
    ),
  ),
};

export const TYPES: Edits = {
  'bad type': (bot) =>
    [
      'numbr',
      '{ minimum: 5, maximum: 1 }',
      '{ pattern: "[0-9" }',
      '{ type: int, default: some }',
    ].flatMap((type) => flowWith([`count: ${type}${HERE}`], '- ask: count')(bot)),
  'unknown arg in ask': typed(`- ask: sise${HERE}`, `- ask: Which size?${HERE}`),
  'set that misfits its arg': typed(
    ...['size: medium', 'count: 0', 'count: many', 'day: 2030-02-30'].map(
      (set) => `- set: { ${set} }${HERE}`,
    ),
  ),
  'button that misfits its arg': typed(
    `- ask: size\n  buttons: [Small, Medium]${HERE}`,
    `- ask: count\n  buttons: [1, 10]${HERE}`,
    `- ask: day\n  buttons: [Today, Blue]${HERE}`,
  ),
  'comparison that a type rules out': typed(
    ...['size == "medium"', 'count > 9', 'count == 0'].map((test) => testing(test + HERE)),
  ),
  'faulty choices or buttons': typed(
    ...[
      'choices: [{ label: One, value: 1 }]',
      'choices: [{ title: One, value: 1 }, { title: Two, value: 1 }]',
      'choices: [1, few]',
      'buttons: extra.cups',
    ].map((line) => `- ask: count\n  ${line}${HERE}`),
  ),
  'wrong format': typed(
    ...['money(fee, "USD")', 'money(fee, EUR)', 'date(fee)', 'round(fee)'].map(
      (call) => `- ask: fee\n- bot: It is \${${call}}.${HERE}`,
    ),
  ),
  'duration compared with something else': typed(
    ...['8', '"8 hours"'].map((limit) => `- ask: stay\n  until: stay <= ${limit}${HERE}`),
  ),
  'idle until or ask': typed(
    `- ask: count\n- ask: size\n  until: count > 2${HERE}`,
    `- ask: cups${HERE}`,
  ),
  'loop whose ask is skipped': typed(`- label: again${HERE}\n- ask: size\n- next: again${HERE}`),
  'missing include': (bot) =>
    /^include:/m.test(bot.text) ? [] : atTop('include: more.yml', 'include: flows/*.yml')(bot),
  'bad phrase': atTop('phrases: { godbye: Bye. }', 'phrases:\n  ask: Your ${name}?'),
  'bad locale or time zone': atTop('config: { locale: English }', 'config: { timezone: London }'),
  '`${env.NAME}` outside the config': typed(`- bot: Call \${env.PHONE}.${HERE}`),
};

export const HARMLESS_TYPES: Edits = {
  'typed args': typed(
    '- set: { size: LARGE, count: "3", day: None }',
    '- ask: size\n  buttons: [Small, Large (16 oz), Cancel]\n- ask: day\n  buttons: [Tomorrow]',
    '- ask: count\n  until: count != 4\n  retry: Not ${count}, please.',
    '- label: again\n- ask: size\n- set: { size: None }\n- next: again',
    '- ask: count\n  choices: [1, { title: A pair, value: 2 }]',
    '- ask: fee\n- ask: stay\n  until: stay <= "PT8H"\n- bot: ${money(fee)} for ${duration(stay)}.',
    testing('count >= 9 or size != "small"'),
  ),
};
