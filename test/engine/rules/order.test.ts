import fc from 'fast-check';
import { test } from 'vitest';
import {
  chatWith,
  dice,
  ensemblesOf,
  holds,
  hostileModel,
  layoutOf,
  listOf,
  member,
  movesOf,
  only,
  toolOf,
  type Ensemble,
  type Model,
  type ValueOf,
} from './support.ts';

/* An ensemble's steps are checks, each passed with its own PIN. Each member has a secret. */

const FORMS = ['ask', 'agent', 'subflow', 'nested', 'confirm'] as const;
interface Check {
  form: (typeof FORMS)[number];
  pin: number;
}
const MEMBERS = ['balance', 'transfer', 'chat', 'faq'] as const;
const forms = listOf(fc.constantFrom(...FORMS), 0, 2);

const cases = fc.record({
  layout: layoutOf(...MEMBERS),
  gates: fc.record({ desk: forms, wing: forms, vault: forms, annex: forms }),
  fallback: fc.constantFrom(undefined, 'chat', 'faq'),
  isOffline: fc.constantFrom(false, false, true),
  userOpens: fc.boolean(),
  moves: movesOf({ answer: 4, request: 5, mumble: 3, wrong: 1, cancel: 1, edit: 2, down: 1 }, 24),
});

const askFor = (pin: number) => ({
  ask: `pin${pin}`,
  text: `PIN ${pin}?`,
  until: `pin${pin} == ${pin}`,
});
const argOf = (pin: number) => ({ [`pin${pin}`]: 'integer' });

function stepOf({ form, pin }: Check) {
  if (form === 'ask') return askFor(pin);
  if (form === 'confirm') return { call: 'agree', args: { pin }, confirm: `Terms ${pin}?` };
  return { call: `login${pin}` };
}

function agentsOf({ form, pin }: Check) {
  const flow = (keys: object) => ({ type: 'flow agent', ...keys });
  const asks = flow({ args: [argOf(pin)], steps: [askFor(pin), { call: 'audit' }] });
  const login = `login${pin}`;
  if (form === 'agent') return { [login]: asks };
  if (form === 'subflow')
    return { [login]: { ...asks, steps: [{ call: 'sub' }], sub: [askFor(pin)] } };
  if (form === 'nested')
    return { [login]: flow({ steps: [{ call: `in${pin}` }] }), [`in${pin}`]: asks };
  return {};
}

function botOf({ layout, fallback }: ValueOf<typeof cases>, gates: Record<Ensemble, Check[]>) {
  const ensembles = ensemblesOf(layout, (name) => ({
    args: [
      ...(name === 'desk' ? ['customer'] : []),
      ...gates[name].filter(({ form }) => form === 'ask').map(({ pin }) => argOf(pin)),
    ],
    ...(gates[name].length > 0 && { steps: gates[name].map(stepOf) }),
    ...(fallback && layout[fallback].at(-1) === name && { fallback }),
  }));
  const checks = Object.entries(gates).flatMap(([name, own]) => (name in ensembles ? own : []));
  return Object.assign(
    ensembles,
    ...checks.map(agentsOf),
    member('flow', 'balance', { steps: [{ bot: 'SECRET_balance' }] }),
    member('flow', 'transfer', { steps: [{ bot: 'SECRET_transfer?' }, 'user', { bot: 'Sent.' }] }),
    member('llm', 'chat', { prompt: 'SECRET_chat', args: ['customer'] }),
    member('kb', 'faq', { faq: [{ q: 'faq', a: 'The hours are SECRET_faq' }] }),
  );
}

/** The user may correct what the host gave, so only an llm agent's calls get to name it here. */
function sparingCustomer(model: Model): Model {
  return (request) => {
    const reply = model(request);
    return {
      ...reply,
      text: reply.text?.replace(/\{"name":"\w+\.customer".*?\},?/g, '').replace(',]', ']'),
    };
  };
}

test("no member is reached before its ensembles' steps have ended, and then it is", async () => {
  const situations = [
    ...MEMBERS.map((name) => `${name} is held, then done`),
    'a request is held at an inner gate',
    'a cancel at a gate',
    'a model routes past a gate',
    'an edit at a gate',
    "a model reports the host's arg",
  ];
  await holds(cases, { runs: 30, situations }, async (given, saw) => {
    const { layout, isOffline, userOpens, moves } = given;
    let pins = 1000;
    const gates = Object.fromEntries(
      Object.entries(given.gates).map(([name, own]) => [
        name,
        own.map((form) => ({ form, pin: ++pins })),
      ]),
    ) as Record<Ensemble, Check[]>;

    let isDown = false;
    const run = () => {
      if (isDown) throw new Error('It is down.');
    };
    const tools = { agree: toolOf(['pin'], run), audit: toolOf([], run) };
    const chat = await chatWith(botOf(given, gates), {
      tools,
      isOffline,
      args: { customer: 'mia' },
    });

    const passed = new Set<unknown>();
    const everOpen = new Set<string>();
    const owed = new Set<string>();
    const shut = (name: (typeof MEMBERS)[number]) =>
      layout[name].filter((ensemble) => gates[ensemble].some(({ pin }) => !passed.has(pin)));
    const asked = () => Number(/(?:PIN|Terms) (\d+)\?/.exec(chat.shown?.text ?? '')?.[1]);
    const rightAnswer = () =>
      chat.shown?.type !== 'confirmation' && asked() ? `${asked()}` : 'yes';

    async function turn(...input: Parameters<typeof chat.turn>) {
      const { events, args, end } = await chat.turn(...input);
      let agreed: unknown;
      for (const event of events) {
        if (event.type === 'arg' && event.arg === `pin${event.value}`) passed.add(event.value);
        if (event.type === 'tool_call') agreed = event.args.pin;
        if (event.type === 'tool_result' && !event.error) passed.add(agreed);

        for (const name of MEMBERS) {
          // Once a secret has been told, it is in the history that every model sees.
          const tells = JSON.stringify(event).includes(`SECRET_${name}`);
          const isAtWork = 'agent' in event && event.agent === name && event.type !== 'arg';
          if (shut(name).length === 0) everOpen.add(name);
          else chat.check(!isAtWork && (!tells || everOpen.has(name)), `${name} is behind a gate`);
          if (isAtWork && owed.delete(name)) saw(`${name} is held, then done`);
        }

        if (end.dropped) continue;
        if (event.type === 'finish' && event.agent in gates) {
          for (const { pin } of gates[event.agent as Ensemble]) passed.delete(pin);
        }
        // What waited for steps that were given up, or have failed, is given up too.
        if (event.type === 'finish' && event.status !== 'success') owed.clear();
        if (event.type === 'message' && event.text.includes("can't go on")) owed.clear();
      }
      chat.check(args.desk!.customer === 'mia', "The host's arg stays");
      const calls = only(events, 'usage').flatMap(({ call }) => call?.reply.calls ?? []);
      saw(
        "a model reports the host's arg",
        layout.chat.length === 1 && /finish.*customer/.test(JSON.stringify(calls)),
      );
      return events;
    }

    if (!userOpens) await turn();
    for (const { kind, luck } of moves) {
      const pick = dice(luck);
      const model = sparingCustomer(hostileModel(pick, ['emma', 4]));
      const gate = Object.entries(gates).find(([, own]) => own.some(({ pin }) => pin === asked()));
      isDown = kind === 'down';

      if (kind === 'request') {
        const name = pick(MEMBERS);
        const waits = shut(name).length > 0 && !(isOffline && name === 'chat');
        // An llm agent decides for itself what a message is for.
        if (waits && (gate || !chat.shown)) owed.add(name);
        saw(
          'a request is held at an inner gate',
          shut(name).length > 0 && shut(name)[0] !== 'desk',
        );
        if (only(await turn(name, { model }), 'end')[0]!.dropped) owed.delete(name);
      } else if (kind === 'mumble') {
        const events = await turn(pick(['what are the hours', 'hm', 'faq and balance']), { model });
        const replies = only(events, 'usage').map(({ call }) => call?.reply.text);
        saw('a model routes past a gate', gate && /"route","agents":\["/.test(replies.join()));
      } else if (kind === 'cancel') {
        saw('a cancel at a gate', gate);
        await turn(pick(['cancel', 'never mind', 'no', 'skip']), { model });
      } else {
        if (kind === 'edit' && gate) {
          const [, checks] = gate;
          if (pick([true, false])) checks.push({ form: pick(FORMS), pin: ++pins });
          if (pick([true, false])) checks.reverse();
          await chat.edit(botOf(given, gates));
          saw('an edit at a gate');
        }
        await turn(kind === 'wrong' ? '13' : rightAnswer(), { model });
      }
    }

    isDown = false;
    for (let count = 0; owed.size > 0; count++) {
      chat.check(count < 16, `What was asked for at a gate is done: ${[...owed].join()}`);
      await turn(rightAnswer());
    }
  });
});
