// How many of people's own turns are understood with no model, and how many skip one that is set.
// Usage: npm run bench:understanding -- FILE [--most N] [--misses]
import { mock } from 'node:test';
import { parseArgs } from 'node:util';
import { loadBot, type Bot, type Conversation, type HostTool, type Reply } from '../src/index.ts';
import type { Json, JsonObject } from '../src/json/json.ts';
import { show } from '../src/json/show.ts';
import {
  asking,
  flowFor,
  KINDS,
  readSgd,
  type Labels,
  type Task,
  type UserTurn,
} from './understanding/sgd.ts';

type Verdict = 'right' | 'missed' | 'wrong' | 'unsafe';

/** One bot, without a model and with one. */
interface Pair {
  offline: Bot;
  online: Bot;
}

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { most: { type: 'string', default: 'Infinity' }, misses: { type: 'boolean' } },
});
const [file] = positionals;
if (file === undefined) throw new Error('Usage: npm run bench:understanding -- FILE');
const { tasks, turns } = readSgd(file);
mock.timers.enable({ apis: ['Date'], now: Date.UTC(2019, 2, 1, 0, 1) });

/** Only whether it is asked matters, so it has no answer. */
let modelCalls = 0;
const model = {
  invoke(): Promise<never> {
    modelCalls += 1;
    return Promise.reject(new Error('no answer'));
  },
};

async function load(agents: JsonObject, tools: Record<string, HostTool> = {}): Promise<Pair> {
  const definition = { config: { locale: 'en-US', timezone: 'UTC' }, ...agents };
  const options = { env: {}, tools };
  return {
    offline: await loadBot({ definition }, options),
    online: await loadBot(
      { definition },
      { ...options, models: { model }, model: 'langchain/model' },
    ),
  };
}

const routers = new Map<string, Promise<Pair>>();

/** An ensemble of the task's service, and of one service from each other domain. */
function routerFor(task: Task): Promise<Pair> {
  const chosen = new Map([...tasks, task].map(({ domain, service }) => [domain, service]));
  const members = tasks.filter(({ domain, service }) => chosen.get(domain) === service);
  const router =
    routers.get(task.service) ??
    load({
      ...Object.fromEntries(members.map((each) => [each.agent, flowFor(each, asking(each))])),
      desk: { type: 'ensemble agent', contains: members.map(({ agent }) => agent) },
    });
  routers.set(task.service, router);
  return router;
}

/** A flow that asks the turn's question, or gathers what it holds and then has that confirmed. */
function flowBot(task: Task, { asked, question, holds }: UserTurn): Promise<Pair> {
  if (asked !== undefined)
    return load({ [task.agent]: flowFor(task, [{ ask: asked, text: question }]) });
  const slots = task.slots.filter(({ name }) => name in holds);
  const properties = Object.fromEntries(task.slots.map(({ name }) => [name, {}]));
  const tool = {
    description: task.description,
    parameters: { type: 'object', properties },
    run: () => 'done',
  };
  const steps = [...asking({ ...task, slots }), { call: task.intent, confirm: question }];
  return load({ [task.agent]: flowFor(task, steps) }, { [task.intent]: tool });
}

function isMeant(got: Json | undefined, label: Labels[string] | undefined): boolean {
  const key = (text: string): string => text.toLowerCase().replace(/^the |[^\p{L}\p{N}]/gu, '');
  const golds = [label?.value, label?.words].filter((gold) => typeof gold === 'string');
  return golds.some((gold) => key(show(got ?? null)) === key(gold) || got === Number(gold));
}

/** An old value that stays is a miss. A value that was never meant is wrong. */
function verdictOnArgs(args: JsonObject, gives: Labels, holds: Labels): Verdict {
  const isStray = ([name, value]: [string, Json]): boolean =>
    value !== null && !isMeant(value, gives[name]) && !isMeant(value, holds[name]);
  if (Object.entries(args).some(isStray)) return 'wrong';
  return Object.keys(gives).every((name) => isMeant(args[name], gives[name])) ? 'right' : 'missed';
}

function verdictOn(turn: UserTurn, task: Task, { events }: Reply, { args }: Conversation): Verdict {
  const has = (type: string): boolean => events.some((event) => event.type === type);
  const byArgs = verdictOnArgs(args[task.agent] ?? {}, turn.gives, turn.holds);
  switch (turn.kind) {
    case 'yes':
    case 'yes and a question':
      return has('tool_call') ? 'right' : 'missed';
    case 'answer':
      return byArgs;
    case 'correction':
      if (has('tool_call')) return 'unsafe';
      return byArgs === 'right' && !has('confirmation') ? 'missed' : byArgs;
    case 'request': {
      const to = events.find((event) => event.type === 'route')?.to;
      if (to === task.agent) return byArgs;
      // Two domains can offer the same intent, and no words tell those apart.
      const isTwin = tasks.some(({ agent, intent }) => agent === to && intent === task.intent);
      return to === undefined ? 'missed' : isTwin ? 'right' : 'wrong';
    }
  }
}

/** Answers each question with a bare value. Returns whether the confirmation shows what it should. */
async function reachConfirmation(
  conversation: Conversation,
  task: Task,
  holds: Labels,
): Promise<boolean> {
  const held = (): JsonObject => conversation.args[task.agent] ?? {};
  for (const { name } of task.slots) {
    const label = holds[name];
    if (!label || (held()[name] ?? null) !== null) continue;
    const value = label.value ?? label.words;
    const isTime = /^\d\d:\d\d$/.test(value);
    const clock = { timeStyle: 'short', timeZone: 'UTC' } as const;
    await conversation.send(
      isTime ? new Date(`2019-03-01T${value}Z`).toLocaleTimeString('en-US', clock) : value,
    );
  }
  return verdictOnArgs(held(), holds, {}) === 'right';
}

/** The verdict with no model, and with one if it was not asked. */
async function play(turn: UserTurn, task: Task): Promise<{ offline: Verdict; unaided?: Verdict }> {
  const isRequest = turn.kind === 'request';
  const pair = await (isRequest ? routerFor(task) : flowBot(task, turn));
  const setUp = pair.offline.conversation(isRequest ? {} : { agent: task.agent });
  await setUp.start();
  const isReady = isRequest || (await reachConfirmation(setUp, task, turn.holds));
  const sendTo = async (bot: Bot): Promise<Verdict> => {
    const conversation = bot.conversation({ state: setUp.state });
    return verdictOn(turn, task, await conversation.send(turn.text), conversation);
  };
  modelCalls = 0;
  const [offline, online] = isReady
    ? [await sendTo(pair.offline), await sendTo(pair.online)]
    : (['missed', undefined] as const);
  if (!isRequest) await Promise.all([pair.offline.close(), pair.online.close()]);
  // These bots have no member that could answer the question. In one that has, it takes a call.
  const isUnaided = modelCalls === 0 && turn.kind !== 'yes and a question';
  return { offline, unaided: isUnaided ? online : undefined };
}

const results: { kind: string; offline: Verdict; unaided?: Verdict }[] = [];
for (const kind of KINDS) {
  for (const turn of turns.filter((each) => each.kind === kind).slice(0, Number(flags.most))) {
    const task = tasks.find(
      ({ service, intent }) => service === turn.service && intent === turn.intent,
    );
    if (!task) throw new Error(`${file} has no intent ${turn.intent} in ${turn.service}`);
    const result = await play(turn, task);
    results.push({ kind, ...result });
    const isUnaidedMiss = result.unaided === 'wrong';
    if (flags.misses && (result.offline !== 'right' || isUnaidedMiss))
      console.log(
        `${kind}, ${result.offline}${isUnaidedMiss ? ', with no call' : ''}: ${turn.text}`,
      );
  }
}

console.log(
  '| turn | count | right | missed | wrong | unsafe | settled with no call | of those, wrong |',
);
console.log(`|${' --- |'.repeat(8)}`);
for (const kind of [...KINDS, 'all']) {
  const rows = results.filter((result) => kind === 'all' || result.kind === kind);
  const settled = rows.filter(({ unaided }) => unaided !== undefined);
  const share = (count: number, total = rows.length): string =>
    `${((100 * count) / (total || 1)).toFixed(1)}%`;
  const verdicts = ['right', 'missed', 'wrong', 'unsafe'].map((verdict) =>
    share(rows.filter(({ offline }) => offline === verdict).length),
  );
  const mistakes = settled.filter(
    ({ unaided }) => unaided !== 'right' && unaided !== 'missed',
  ).length;
  console.log(
    `| ${[kind, rows.length, ...verdicts, share(settled.length), `${mistakes} (${share(mistakes, settled.length)})`].join(' | ')} |`,
  );
}
for (const { offline, online } of await Promise.all(routers.values()))
  await Promise.all([offline.close(), online.close()]);
