import { append, find, HERE, insertAbove, misspell, replace, steps, toolNames } from './subject.ts';
import { withSteps, type Edits, type Spot, type Subject, type Variant } from './subject.ts';

function flow(name: string, body: string): string {
  return `${name}:\n  type: flow agent\n  steps:\n${body.replace(/^/gm, '    ')}\n`;
}

export const CONTROL_FLOW: Edits = {
  'unreachable step': (bot) => [
    ...withSteps(`- next: onward\n- bot: One moment.${HERE}\n- label: onward`)(bot),
    ...withSteps('- call: extra', flow('extra', `- return: success\n- bot: Bye.${HERE}`))(bot),
  ],
  'unreachable agent': (bot) => [append(bot, flow(`survey${HERE}`, '- bot: How did we do?'))],
  'loop that never waits': withSteps(
    `- label: again${HERE}\n- bot: One moment.\n- next: again${HERE}`,
  ),
  'loop whose user step is lost': withSteps(
    '- call: extra',
    `extra:\n  type: flow agent\n  args: [city]\n  steps:\n    - label: ask${HERE}\n    - bot: Which city?\n    - if: city == None\n      then:\n        - next: ask${HERE}\n    - user`,
  ),
  'agents that call each other': withSteps(
    '- call: ping',
    flow('ping', `- call: pong${HERE}`) + flow('pong', `- call: ping${HERE}`),
  ),
  'claims before any message': (bot) =>
    steps(bot)
      .filter(({ agent }) => agent === 'main')
      .slice(0, 1)
      .map((step) =>
        insertAbove(bot, step, `- if: the user claims "yes"${HERE}\n  then:\n    - bot: Good.`),
      ),
  'one example on two branches': withSteps(
    `- user\n- if: the user claims "Yes", "Fine"\n  then:\n    - bot: Good.\n- else if: the user claims "No", "fine"${HERE}\n  then:\n    - bot: A pity.`,
  ),
  'else without if': (bot) => [
    ...withSteps(`- bot: Well.\n- else:${HERE}\n    - bot: A pity.`)(bot),
    ...find(bot, 'key', /\/if$/)
      .filter((key) => !/^(else )?if:/.test(itemBefore(bot, key)?.value ?? ''))
      .map((key) => replace(bot, key, `else if${HERE}`)),
  ],
};

function itemBefore({ spots }: Subject, key: Spot): Spot | undefined {
  const path = key.path.replace(/\/if$/, '');
  return spots.findLast(
    (each) => each.role === 'item' && each.path === path && each.start < key.start,
  );
}

function toolCalls(bot: Subject): { step: Spot; tool: string }[] {
  return find(bot, 'item', /\/-$/).flatMap((step) => {
    const tool = /^call: (\w+)/.exec(step.value)?.[1] ?? '';
    return toolNames(bot).includes(tool) ? [{ step, tool }] : [];
  });
}

/** An edit of each argument that the bot gives to a tool. */
function inArguments(
  edit: (bot: Subject, key: Spot, step: Spot, random: () => number) => Variant[],
): Edits[string] {
  return (bot, random) =>
    toolCalls(bot).flatMap(({ step }) =>
      find(bot, 'key', /\/-\/args\/(-\/)?[^/]+$/)
        .filter(({ start }) => start > step.start && start < step.end)
        .flatMap((key) => edit(bot, key, step, random)),
    );
}

function isDeclared({ toolFile }: Subject, parameter: string, types: string): boolean {
  return new RegExp(`[(,] ?${parameter}: (?:${types})[,)]`).test(toolFile?.text ?? '');
}

export const DATA_FLOW: Edits = {
  // A flow's arg that no step sets is no mistake: the user's words can fill it.
  'arg read before it is set': withSteps(
    '- call: extra',
    `extra:\n  type: flow agent\n  args: [coupon]\n  steps:\n    - bot: Your coupon is \${coupon}.${HERE}\n    - set: { coupon: SAVE10 }`,
  ),
  'result read before its call': (bot) =>
    toolCalls(bot)
      .filter(({ tool }) => bot.text.split(`call: ${tool}`).length === 2)
      .flatMap(({ step, tool }) => [
        insertAbove(bot, step, `- bot: It is \${${tool}.result}.${HERE}`),
        insertAbove(bot, step, `- if: ${tool}.success${HERE}\n  then:\n    - bot: Good.`),
      ]),
  'missing argument': (bot) =>
    toolNames(bot)
      .filter((tool) => new RegExp(`${tool}\\(\\w+(: \\w+)?[,)]`).test(bot.toolFile?.text ?? ''))
      .flatMap((tool) => withSteps('- call: extra', flow('extra', `- call: ${tool}${HERE}`))(bot)),
  'unknown argument': inArguments((bot, key, _, random) => [
    replace(bot, key, misspell(key.value, random) + HERE),
  ]),
  'wrongly typed argument': inArguments((bot, key) => {
    const value = bot.spots.find(({ role, start }) => role === 'value' && start > key.start);
    const wrong = [
      ...(isDeclared(bot, key.value, 'number|int|float') ? ['"plenty"', '[1, 2]'] : []),
      ...(isDeclared(bot, key.value, 'string|str') ? ['{ first: 1 }'] : []),
    ];
    return value ? wrong.map((text) => replace(bot, value, text + HERE)) : [];
  }),
  'comparison that never holds': (bot) =>
    find(bot, 'value', /\/if$/).flatMap((spot) => {
      const arg = /^(\w+) == None$/.exec(spot.value)?.[1];
      if (arg === undefined) return [];
      return [
        `${arg} > 10 and ${arg} < 5`,
        `${arg} == "a" and ${arg} == "b"`,
        `${arg} > None`,
        `len(${arg}) < 0`,
        `${arg} != ${arg}`,
      ].map((condition) => replace(bot, spot, condition + HERE));
    }),
  'bad regular expression': (bot) =>
    ['[0-9', '(yes|no', '*5', 'a{3,1}', '[9-0]'].flatMap((pattern) =>
      withSteps(
        `- user\n- if: re.match("${pattern}", _user_input)${HERE}\n  then:\n    - bot: Good.`,
      )(bot),
    ),
};
