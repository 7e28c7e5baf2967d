import fc from 'fast-check';
import { test } from 'vitest';
import {
  chatWith,
  correctingModel,
  dice,
  ensemblesOf,
  holds,
  hostileModel,
  layoutOf,
  listOf,
  member,
  only,
  toolOf,
  weighted,
  type Model,
  type ValueOf,
} from './support.ts';

/* Two flows call the same tool, the same agents and a subflow of one name, and report what they get. */

const CALLS = { tool: 3, agent: 2, asker: 2, subflow: 3 };
const calls = listOf(weighted(CALLS), 1, 3);
type Call = keyof typeof CALLS | 'task';

const digression = fc.record({
  to: weighted({ other: 3, chat: 1, faq: 1 }),
  /** It is itself interrupted. */
  nests: fc.boolean(),
  ends: weighted({ answered: 4, cancelled: 1 }),
  luck: fc.nat(9999),
});

const cases = fc.record({
  layout: layoutOf('task', 'other', 'chat', 'faq'),
  hasGates: fc.boolean(),
  task: calls,
  other: listOf(weighted({ ...CALLS, task: 1 }), 1, 3),
  /** One for each of the task's questions. */
  turns: listOf(
    fc.record({
      corrects: weighted({ no: 5, yes: 1 }),
      digression: fc.option(digression, { freq: 2 }),
    }),
    8,
    8,
  ),
});

const RESULTS = {
  tool: ['look.total', 'look.error'],
  agent: ['helper.n', 'helper.result', 'look.total'],
  asker: ['asker.n', 'asker.extra', 'asker.result'],
  subflow: ['check.result', 'look.total'],
  task: ['task.success'],
};

const lookUp = [
  { call: 'look', args: { n: 'n' } },
  { if: 'look.error', then: [{ bot: 'Not found.' }] },
];

function flowOf(name: string, own: Call[]) {
  const callOf = (call: Call) => {
    if (call === 'tool') return lookUp;
    if (call === 'subflow' || call === 'task') return [{ call: call === 'task' ? call : 'check' }];
    return [{ call: call === 'agent' ? 'helper' : call, args: { n: 'n' } }];
  };
  // A task that made no such call reads the conversation's last, so it reads only its own.
  const reportOf = (made: Call[]) => {
    const text = [...new Set(made.flatMap((call) => RESULTS[call]))].map((path) => `\${${path}}`);
    return [
      { call: 'report', args: { n: 'n', text: `got ${text.join(' ')}` } },
      { bot: `Got ${text.join(' ')}.` },
    ];
  };
  return member('flow', name, {
    args: ['n', ...own.map((_, at) => `then${at}`)].map((arg) => ({ [arg]: 'integer' })),
    steps: [
      { ask: 'n', text: `Which one for ${name}?` },
      ...own.flatMap((call, at) => [
        ...callOf(call),
        { ask: `then${at}`, text: `Number ${at} for ${name}?` },
        ...reportOf(own.slice(0, at + 1)),
      ]),
    ],
    check: [...lookUp, { return: 'success, checked ${n}' }],
  });
}

function botOf({ layout, hasGates, task, other }: ValueOf<typeof cases>) {
  const gate = {
    steps: [
      { call: 'look', args: { n: 99 } },
      { call: 'helper', args: { n: 98 } },
    ],
  };
  const integers = [{ n: 'integer' }, { extra: 'integer' }];
  return {
    ...ensemblesOf(layout, () => (hasGates ? gate : {})),
    ...flowOf('task', task),
    ...flowOf('other', other),
    ...member('llm', 'chat', { prompt: 'Chat.', uses: ['look', 'helper'] }),
    ...member('kb', 'faq', { faq: [{ q: 'faq', a: 'An answer.' }] }),
    helper: {
      type: 'flow agent',
      description: 'Helps.',
      args: [integers[0]],
      steps: [...lookUp, { return: 'success, helped ${n}' }],
    },
    asker: {
      type: 'flow agent',
      args: integers,
      steps: [
        ...lookUp,
        { ask: 'extra', text: 'What extra for ${n}?' },
        { return: 'success, ${n} ${extra} ${look.total}' },
      ],
    },
  };
}

const tools = {
  look: toolOf(['n'], ({ n }) => {
    if (Number(n) % 7 === 0) throw new Error(`No ${n}.`);
    return { total: Number(n) * 10 };
  }),
  report: toolOf(['n', 'text'], () => 'reported'),
};

type Chat = Awaited<ReturnType<typeof chatWith>>;

/** Asks for another member, and goes on until that has ended. Returns the tools that it called. */
async function digress(chat: Chat, given: ValueOf<typeof digression>) {
  const { to, nests, ends, luck } = given;
  const pick = dice(luck);
  // A hand-off would give up this digression for another.
  const hostile = hostileModel(pick, [51, 52, 56]);
  const model: Model = (request) =>
    hostile({ ...request, tools: request.tools.filter(({ name }) => name !== 'hand_off') });
  const called: string[] = [];

  for (let turn = 0, hasStarted = false; ; turn++) {
    chat.check(turn < 30, 'A digression ends');
    if (to === 'other' && nests && turn === 2) {
      called.push(...(await digress(chat, { ...given, to: pick(['chat', 'faq'] as const) })));
    }
    const reply = to === 'chat' ? 'go on' : ends === 'cancelled' && turn > 1 ? 'cancel' : 60 + turn;
    const { events, end } = await chat.turn(hasStarted ? String(reply) : to, {
      ...(to === 'chat' && turn < 3 && { model }),
    });
    hasStarted ||= !end.dropped;
    called.push(...only(events, 'tool_call').map(({ tool }) => tool));
    if (to === 'faq' || only(events, 'finish').some(({ agent }) => agent === to)) return called;
  }
}

test("a task's calls and words are the same with and without digressions", async () => {
  const situations = [
    'the same tool',
    'the same agent',
    'the same subflow',
    'the waiting task itself',
    'in the middle of a called agent',
    'an llm agent calls the same tool',
    'a correction after a digression',
  ];
  await holds(cases, { runs: 20, situations }, async (given, saw) => {
    const [plain, busy] = [
      await chatWith(botOf(given), { tools }),
      await chatWith(botOf(given), { tools }),
    ];
    const both = async (text?: string, model?: Model) => {
      const [expected, got] = [
        await plain.turn(text, { model }),
        await busy.turn(text, { model }),
      ].map(({ events, said }) => ({
        calls: only(events, 'tool_call').map(({ tool, args }) => [tool, args]),
        said,
        isDone: only(events, 'finish').some(({ agent }) => agent === 'task'),
      }));
      const wanted = JSON.stringify(expected);
      busy.check(JSON.stringify(got) === wanted, `Without digressions, it is ${wanted}`);
      return expected!.isDone;
    };
    await both();
    await both('task');

    for (const [at, { corrects, digression }] of given.turns.entries()) {
      if (digression) {
        const called = await digress(busy, digression);
        busy.check(busy.shown?.text === plain.shown?.text, 'The task asks its question again');
        const shares = (...kinds: Call[]) =>
          at > 0 &&
          digression.to === 'other' &&
          kinds.some(
            (kind) => given.task.slice(0, at).includes(kind) && given.other.includes(kind),
          );
        saw('the same tool', shares('tool'));
        saw('the same agent', shares('agent', 'asker'));
        saw('the same subflow', shares('subflow'));
        saw('the waiting task itself', digression.to === 'other' && given.other.includes('task'));
        saw('in the middle of a called agent', plain.shown?.agent === 'asker');
        saw('an llm agent calls the same tool', digression.to === 'chat' && called.length > 0);
        saw('a correction after a digression', at > 0 && corrects === 'yes');
      }
      const isCorrection = at > 0 && corrects === 'yes';
      const model = isCorrection ? correctingModel(/^task\.n$/, 20 + at) : undefined;
      if (await both(isCorrection ? `sorry, the first was ${20 + at}` : `${at + 5}`, model)) break;
    }
  });
});
