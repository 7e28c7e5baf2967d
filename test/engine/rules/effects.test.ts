import fc from 'fast-check';
import { test } from 'vitest';
import {
  chatWith,
  correctingModel,
  dice,
  ensemblesOf,
  failingModel,
  holds,
  hostileModel,
  layoutOf,
  listOf,
  member,
  movesOf,
  only,
  toolOf,
  weighted,
  type Model,
  type Pick,
  type ValueOf,
} from './support.ts';

/* `pay` is confirmed and `ship` is `once`. In a flow, each call names the step that makes it. */

const STEPS = { pay: 4, ship: 3, ask: 5, look: 1, broken: 2, agent: 2, subflow: 1, chat: 1 };
type Step = { kind: keyof typeof STEPS; id: number };
const FLOWS = ['order', 'refund'] as const;
const steps = fc.noBias(listOf(weighted(STEPS), 2, 5));

const cases = fc.record({
  layout: layoutOf(...FLOWS, 'chat'),
  flows: fc.record({ order: steps, refund: steps }),
  moves: movesOf(
    {
      answer: 10,
      no: 2,
      unclear: 3,
      correct: 3,
      digress: 3,
      cancel: 3,
      edit: 3,
      down: 2,
      mumble: 1,
    },
    30,
  ),
});

const NOES = ['no', 'No thanks'];
const UNCLEAR = ['Yes, I no longer need it', 'yes, no problem', 'hm', 'I am not sure', 'why not'];

function botOf(layout: ValueOf<typeof cases>['layout'], flows: Record<string, Step[]>) {
  const pay = (step: string) => ({ call: 'pay', args: { step, n: 'n' }, confirm: 'Pay?' });
  const ship = (step: string) => ({ call: 'ship', args: { step, n: 'n' } });
  const flowOf = (name: string, own: Step[]) => {
    const stepOf = ({ kind, id }: Step) =>
      ({
        pay: pay(`${name} ${id}`),
        ship: ship(`${name} ${id}`),
        ask: { ask: `note${id}`, text: `Note ${id}?` },
        look: { call: 'look', args: { n: 'n' } },
        broken: { call: 'broken' },
        agent: { call: 'courier', args: { n: 'n', label: `${name} ${id}` } },
        subflow: { call: `sub${id}` },
        chat: { call: 'adviser' },
      })[kind];
    const of = (kind: Step['kind']) => own.filter((step) => step.kind === kind);
    return member('flow', name, {
      args: [
        { n: 'integer' },
        ...of('ask').map(({ id }) => ({ [`note${id}`]: { enum: ['fine'] } })),
      ],
      steps: [{ ask: 'n', text: 'How many?' }, ...own.map(stepOf), { bot: 'All done.' }],
      ...Object.fromEntries(of('subflow').map(({ id }) => [`sub${id}`, [ship(`${name} ${id}`)]])),
    });
  };
  return Object.assign(
    ensemblesOf(layout, (name) =>
      name === 'wing' ? { steps: [{ bot: 'Ready?' }, 'user', { call: 'look' }] } : {},
    ),
    ...Object.entries(flows).map(([name, own]) => flowOf(name, own)),
    member('llm', 'chat', {
      prompt: 'Chat.',
      uses: ['broken', 'ship', { pay: { confirm: 'Pay?' } }],
    }),
    {
      adviser: { type: 'llm agent', prompt: 'Advise.' },
      courier: { type: 'flow agent', args: ['n', 'label'], steps: [ship('label')] },
    },
  );
}

function edit(own: Step[], id: number, pick: Pick) {
  const how = pick(['insert', 'delete', 'move']);
  const added: Step = { kind: pick(['ask', 'look']), id };
  const [step = added] = own.splice(pick([0, ...own.keys()]), how === 'insert' ? 0 : 1);
  if (how !== 'delete') own.splice(pick([...own.keys(), own.length]), 0, step);
}

function answerTo(question = '') {
  if (question === 'How many?') return '3';
  return question.endsWith('?') ? 'fine' : undefined;
}

/** Calls a tool, and fails before it can say so. */
const breaking: Model = (request) =>
  request.messages.at(-1)!.role === 'tool' || !request.tools.some(({ name }) => name === 'ship')
    ? failingModel(request)
    : { calls: [['ship', { n: 1 }]] };

test('an effect happens once, and the user is told the truth about it', async () => {
  const situations = [
    'a payment',
    'a no',
    'an unclear answer',
    'a correction after an effect',
    'an edit after an effect',
    'a cancel after an effect',
    'a tool fails after an effect',
    'the model fails after an effect',
  ];
  await holds(cases, { runs: 30, situations }, async ({ layout, moves, ...given }, saw) => {
    let ids = 0;
    const stepsOf = (name: (typeof FLOWS)[number]) =>
      given.flows[name].map((kind) => ({ kind, id: ++ids }));
    const flows = { order: stepsOf('order'), refund: stepsOf('refund') };
    const tools = {
      pay: toolOf(['step', 'n'], () => 'paid'),
      ship: toolOf(['step', 'n'], () => 'shipped', { once: true }),
      look: toolOf(['n'], () => 'seen'),
      broken: toolOf([], () => {
        throw new Error('It is down.');
      }),
    };
    const chat = await chatWith(botOf(layout, flows), { tools });
    await chat.turn();

    /** The effects of each flow's current run: the tool, by step. */
    const done = { order: new Map<string, string>(), refund: new Map<string, string>() };

    for (const { kind, luck } of moves) {
      const pick = dice(luck);
      const { shown } = chat;
      const asked = shown?.type === 'confirmation' ? shown : undefined;
      const waiting = FLOWS.find((name) => name === shown?.agent);
      const hasActed = waiting && done[waiting].size > 0;
      const request = pick([...FLOWS, 'chat']);
      const said: Record<string, string> = {
        no: pick(NOES),
        unclear: pick(UNCLEAR),
        correct: `actually make it ${luck}`,
        digress: request,
        cancel: 'cancel',
        mumble: 'blorp',
      };
      const text = said[kind] ?? (asked ? 'yes' : (answerTo(shown?.text) ?? request));

      if (kind === 'edit') {
        edit(flows[waiting ?? 'order'], ++ids, pick);
        await chat.edit(botOf(layout, flows));
      }
      const hostile = hostileModel(pick, [1, 2]);
      const model =
        kind === 'correct' ? correctingModel(/\.n$/, luck) : kind === 'down' ? breaking : hostile;
      const { events, end, said: words } = await chat.turn(text, { model });

      const toldOf = (tool: string) =>
        words.some((each) => /did go through/.test(each) && each.includes(tool));
      const calls = only(events, 'tool_call');
      const effects = calls.filter(({ tool }) => tool === 'pay' || tool === 'ship');
      const payments = effects.filter(({ tool }) => tool === 'pay').map(({ args }) => args);

      const mayPay = asked && /^yes/i.test(text) ? [asked.args] : [];
      chat.check(
        JSON.stringify(payments) === JSON.stringify(mayPay.slice(0, payments.length)),
        'A confirmed call runs once, after a yes to exactly it',
      );
      if (asked && text === 'yes' && kind !== 'edit') chat.check(payments.length, 'A yes is a yes');
      if (asked && kind === 'unclear' && payments.length === 0) {
        const isAskedAgain = chat.shown?.type === 'confirmation';
        // A model may take the words for a new value, a request or a wish to leave the task.
        const replies = only(events, 'usage').map(({ call }) => call?.reply);
        const isReadOtherwise = replies.some(
          (reply) =>
            /"cancel"|"agents":\["|"value"/.test(reply?.text ?? '') ||
            reply?.calls.some(({ name }) => name === 'hand_off'),
        );
        chat.check(
          isAskedAgain || isReadOtherwise || end.status === 'failed',
          'An unclear answer gets the question again',
        );
        chat.check(!words.join().includes('nothing was done'), 'Only a no is a no');
        saw('an unclear answer', isAskedAgain);
      }

      for (const event of events) {
        if (event.type === 'tool_call' && effects.includes(event) && event.agent !== 'chat') {
          const step = String(event.args.step);
          const own = done[step.split(' ')[0] as keyof typeof done];
          chat.check(!own.has(step), `The effect of "${step}" happens once`);
          own.set(step, event.tool);
        }
        const isAbandoned = event.type === 'message' && /can't go on/.test(event.text);
        const ended = FLOWS.find(
          (name) =>
            'agent' in event && event.agent === name && (event.type === 'finish' || isAbandoned),
        );
        if (!ended) continue;
        const isComplete = event.type === 'finish' && event.status === 'success';
        for (const tool of isComplete ? [] : done[ended].values()) {
          chat.check(toldOf(tool), `${ended} is given up, so the user hears that ${tool} ran`);
          saw(
            'a tool fails after an effect',
            only(events, 'tool_result').some(({ error }) => error),
          );
        }
        done[ended].clear();
      }
      if (end.status === 'failed') {
        for (const { tool } of effects) chat.check(toldOf(tool), `The user hears that ${tool} ran`);
        saw('the model fails after an effect', effects.length);
      }
      chat.check(!/can't go on.*Done\./.test(words.join()), 'A task that was given up is not done');
      chat.check(!end.dropped || effects.length === 0, 'A turn with an effect is not dropped');

      saw('a payment', payments.length);
      saw('a no', asked && kind === 'no');
      saw('a correction after an effect', hasActed && kind === 'correct');
      saw('an edit after an effect', hasActed && kind === 'edit');
      saw('a cancel after an effect', hasActed && kind === 'cancel');
    }
  });
});
