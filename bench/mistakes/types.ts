import { append, HERE, withSteps, type Edits, type Subject, type Variant } from './subject.ts';

const ARGS = [
  'size: [small, large]',
  'count: { type: integer, minimum: 1, maximum: 9 }',
  'day: date',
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
  'idle until or retry': typed(
    `- ask: count\n- ask: size\n  until: count > 2${HERE}`,
    `- ask: size\n  tries: 1\n  retry: Small or large?${HERE}`,
  ),
  'loop whose ask is skipped': typed(`- label: again${HERE}\n- ask: size\n- next: again${HERE}`),
  'missing include': atTop('include: more.yml', 'include: flows/*.yml'),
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
    testing('count >= 9 or size != "small"'),
  ),
};
