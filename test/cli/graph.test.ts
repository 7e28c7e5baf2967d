import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { troupe } from '../support/cli.ts';
import { folderWith } from '../support/folder.ts';

const SHOP = {
  'tools.ts': 'export function pay(amount: number) { return amount; }',
  'agents.yml': `
order:
  type: flow agent
  description: Order tea.
  args: [tins]
  steps:
    - label: ask
    - bot: How many?
      buttons: [One, Two]
    - user
    - if: (tins > 9) or (tins < 0)
      then:
        - set: { tins: None }
        - next: ask
          tries: 2
        - return: error, Too many.
    - else if: the user claims "none"
      then:
        - call: advice
      else:
        - call: checkout
    - bot: "Bye, {{tins}}"
  checkout:
    - call: pay
      args: { amount: tins }
      confirm: true
advice: { type: llm agent, description: Recommend a tea., prompt: Advise., uses: [pay] }
desk: { type: ensemble agent, contains: [order, advice], fallback: Sorry?, exit: default }
main: { steps: [call: desk] }`,
};

const graph = (files: Record<string, string>, ...flags: string[]) =>
  troupe(['graph', '.', ...flags], { cwd: folderWith(files) });

test('draws a bot as a tree', async () => {
  expect((await graph(SHOP)).stdout).toMatchInlineSnapshot(`
    "flow agent main
    └─ call ensemble agent desk
       ├─ flow agent order
       │  ├─ call llm agent advice (shown elsewhere)
       │  └─ call tool pay
       ├─ llm agent advice
       │  └─ uses tool pay
       ├─ fallback policy Sorry?
       └─ exit policy default
    "
  `);
});

test('says which question may be skipped', async () => {
  const bot = {
    'agents.yml': 'main: { args: [a, b], steps: [ask: a, { ask: b, optional: true }] }',
  };
  expect((await graph(bot, '--agent', 'main')).stdout).toContain('├─ ask a\n├─ optional ask b\n');
});

test("draws an agent's steps as they are nested", async () => {
  expect((await graph(SHOP, '--agent', 'order')).stdout).toMatchInlineSnapshot(`
    "flow agent order
    ├─ ask: bot How many? [One] [Two]
    ├─ user
    ├─ if (tins > 9) or (tins < 0)
    │  ├─ set tins = None
    │  ├─ next ask (2 tries)
    │  └─ return error, Too many.
    ├─ else
    │  ├─ if the user claims "none"
    │  │  └─ call advice
    │  └─ else
    │     └─ call checkout
    ├─ bot Bye, {{tins}}
    └─ end

    subflow checkout
    ├─ confirm, call pay
    └─ end
    "
  `);
});

test('Mermaid has an arrow for each way that control can go', async () => {
  const { stdout } = await graph(SHOP, '--agent', 'order', '--format', 'mermaid');
  expect(stdout.replace(/ *classDef.*\n/g, '')).toMatchInlineSnapshot(`
    "flowchart TD
      n0("<b>flow agent</b><br>order"):::flow
      n1("<b>subflow</b><br>checkout"):::flow
      n2("<b>bot</b><br>How many? #91;One#93; #91;Two#93;"):::say
      n3(["user"]):::wait
      n4{{"<b>if</b><br>(tins #62; 9) or (tins #60; 0)"}}:::branch
      n5("<b>set</b><br>tins = None"):::set
      n6(["<b>next</b><br>ask (2 tries)"]):::jump
      n7(["<b>return</b><br>error, Too many."]):::terminal
      n8{{"<b>if</b><br>the user claims #34;none#34;"}}:::branch
      n9("<b>call</b><br>advice"):::llm
      n10("<b>call</b><br>checkout"):::flow
      n11("<b>bot</b><br>Bye, #123;#123;tins#125;#125;"):::say
      n12(["end"]):::terminal
      n13(["<b>confirm, call</b><br>pay"]):::tool
      n14(["end"]):::terminal
      n0 --> n2
      n1 --> n13
      n2 --> n3
      n3 --> n4
      n4 -->|"yes"| n5
      n4 -->|"no"| n8
      n5 --> n6
      n6 -.-> n2
      n6 -->|"no tries left"| n7
      n8 -->|"yes"| n9
      n8 -->|"no"| n10
      n9 --> n11
      n10 --> n11
      n10 -.-> n1
      n11 --> n12
      n13 --> n14
    "
  `);
});

test('a file named .svg gets an SVG, whose steps carry their ids', async () => {
  const cwd = folderWith(SHOP);
  const ran = await troupe(['graph', '.', '--agent', 'order', '--output', 'order.svg'], { cwd });
  expect(ran).toEqual({ status: 0, stdout: '', stderr: '' });
  const svg = readFileSync(join(cwd, 'order.svg'), 'utf8');
  expect(svg).toMatch(/data-instruction="\/wait@\w+#1"/);
  expect(svg.match(/marker-end/g)).toHaveLength(16);
  expect(svg).not.toMatch(/NaN|undefined/);
});

test.each([
  ['tree', 'bot <b>"]) [31m `a` $$ direction LR &'],
  ['mermaid', '#60;b#62;#34;#93;) #91;31m #96;a#96; #36;#36; direction#32;LR #38;'],
  ['svg', '&#60;b&#62;&#34;]) [31m `a` $$ direction'],
])("an author's text stays text in %s", async (format, shown) => {
  const yaml = 'main: { steps: [bot: "<b>\\"]) \\e[31m\\n`a` $$ direction LR \\u202e&"] }';
  const { stdout } = await graph({ 'agents.yml': yaml }, '--agent', 'main', '--format', format);
  expect(stdout).toContain(shown);
  expect(stdout).not.toContain('\u202e');
});

test.each([
  [['--agent', 'ordr'], 'Did you mean "order"?'],
  [['--output', 'agents.yml'], "one of the bot's own files"],
  [['--output', 'nowhere/bot.svg'], 'There is no folder nowhere'],
])('refuses %j', async (flags, message) => {
  expect(await graph(SHOP, ...flags)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test('refuses a bot with errors, and an SVG too large to lay out', async () => {
  const wrong = await graph({ 'agents.yml': 'main: { steps: [call: nobody] }' });
  expect(wrong).toMatchObject({ status: 1, stdout: '', stderr: expect.stringContaining('nobody') });
  const long = { 'agents.yml': `main: { steps: [${'bot: Hi, '.repeat(600)}] }` };
  expect((await graph(long, '--agent', 'main', '--format', 'svg')).stderr).toContain(
    'may have 1000',
  );
});

test('draws events, queues and time limits', async () => {
  const desk = {
    'agents.yml': `
escalation: person
events:
  paid: { args: [order] }
  soon: { steps: [bot: Soon., call: help] }
  shipped: { steps: [bot: It has left.] }
person: { type: flow agent, steps: [{ escalate: support, within: 5m }] }
help: { type: llm agent, prompt: Help., uses: [escalate: { queue: billing }] }
main:
  args: [order, when]
  steps:
    - { wait: paid, args: { order: order }, within: 1h }
    - { schedule: soon, at: when, before: 1d }
    - escalate: support
    - unschedule: soon`,
  };
  expect((await graph(desk)).stdout).toMatchInlineSnapshot(`
    "flow agent main
    ├─ wait (within 1h) event paid
    ├─ schedule (1d before when) event soon
    │  └─ call llm agent help
    │     └─ escalate queue billing
    ├─ escalate queue support
    └─ unschedule event soon (shown elsewhere)

    escalation flow agent person
    └─ escalate (within 5m) queue support

    event shipped
    "
  `);
  expect((await graph(desk, '--agent', 'main')).stdout).toMatchInlineSnapshot(`
    "flow agent main
    ├─ wait paid (order: order) within 1h
    ├─ schedule soon 1d before when
    ├─ escalate support
    ├─ unschedule soon
    └─ end
    "
  `);
});
