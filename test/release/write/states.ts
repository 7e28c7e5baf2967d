import { deepEqual } from 'node:assert/strict';
import { join } from 'node:path';
import { mock } from 'node:test';
import { pathToFileURL } from 'node:url';
import type * as Troupe from '../../../src/index.ts';
import { serveProvider } from '../../support/provider/server.ts';
import { play, resume, type Move } from '../play.ts';
import { BOTS } from '../releases.ts';
import { writeJson, type Target } from './target.ts';

interface Scenario extends Troupe.ConversationOptions {
  /** `desk` by default. Only `advice` has a model. */
  bot?: string;
  before: (string | Move)[];
  /** Each is one way to go on from the state. */
  after: (string | Move)[][];
}

const START = { start: true };
const SILENCE = {};
const calls = (...all: [string, object][]) => ({
  calls: all.map(([name, args], at) => ({ name, args, id: `call_${name}_${at}` })),
});
const diaryEntry = (day: string) => `On ${day} ${'I walked by the river. '.repeat(8)}`;

const SCENARIOS: Record<string, Scenario> = {
  'not-started': { args: { customer: 'Ann' }, before: [], after: [['Order tea', 'assam']] },
  'user-step': { before: ['Give feedback'], after: [['I was happy'], ['Cancel']] },
  'user-step-with-tries': { before: ['Give feedback', 'Hm'], after: [['Hm', 'Hm']] },
  ask: { before: ['Send money'], after: [['20', 'Bo', 'yes'], ['Cancel'], ['Order tea', '3']] },
  'ask-with-buttons': {
    before: ['Book seats', '2'],
    after: [['/click: back', 'ann@example.com'], ['1'], ['Actually, make it 3']],
  },
  'ask-refused': { before: ['Book seats', '12', '11'], after: [['10'], ['4']] },
  'ask-with-doubt': {
    before: ['Plan a visit', '03/04/2031'],
    after: [['/click: 3 April 2031'], ['4 March 2031'], ['Cancel']],
  },
  confirmation: {
    before: ['Send money', '20', 'Bo'],
    after: [['yes'], ['no'], ['Hm', 'yes'], ['Actually, make it 30', 'yes']],
  },
  'confirmation-interrupted': {
    before: ['Send money', '20', 'Bo', 'Order tea'],
    after: [['assam', 'yes']],
  },
  'sealed-args': {
    before: ['Send money', '20', 'Bo', 'yes'],
    after: [['Actually, make it 30'], ['/click: Paper'], ['2']],
  },
  correctable: {
    before: ['Book seats', '2', 'front'],
    after: [
      ['Actually, make it 3', 'ann@example.com'],
      ['Actually, the back', 'ann@example.com'],
    ],
  },
  corrected: {
    before: ['Book seats', '2', 'front', 'Actually, make it 3'],
    after: [['ann@example.com'], ['Actually, make it 5', 'ann@example.com']],
  },
  'corrected-and-refused': {
    before: ['Book seats', '2', 'front', 'Actually, make it 30'],
    after: [
      ['2', 'ann@example.com'],
      ['3', 'ann@example.com'],
    ],
  },
  digression: {
    before: ['Send money', '20', 'Book seats', 'Order tea'],
    after: [
      ['assam', '2', 'front', 'ann@example.com', 'Bo', 'yes'],
      ['Cancel', 'Cancel', 'Bo'],
    ],
  },
  'digression-from-user-step': {
    before: ['Give feedback', 'Order tea'],
    after: [['assam', 'I was happy']],
  },
  'queued-requests': {
    before: ['Order tea and then book 4 seats'],
    after: [['assam', 'back', 'ann@example.com']],
  },
  'which-request': {
    before: ['Money for tea'],
    after: [['2', '20'], ['/click: Order tea.'], ['Book seats']],
  },
  'resting-ensemble': {
    args: { customer: 'Ann' },
    before: ['Order tea', 'assam'],
    after: [['Order tea', 'matcha'], ['When are you open?'], ['Blue whales']],
  },
  'called-flow': { before: ['Change my address'], after: [['1234', 'Mill Lane']] },
  subflow: { before: ['Change my address', '1234'], after: [['Mill Lane']] },
  loop: { before: ['Choose meals', 'Soup'], after: [['Fish', 'Rice']] },
  'script-agent': {
    before: ['Count my words', 'one two'],
    after: [['three', 'enough', 'Order tea']],
  },
  'class-fields': { before: ['Fill my basket', 'apples'], after: [['pears']] },
  'kb-agent': { agent: 'hours', before: [START], after: [['Where is the shop?']] },
  'learnt-facts': {
    agent: 'alumni',
    before: ['Bo graduated from Yale.'],
    after: [['Who graduated from Yale?']],
  },
  ended: { agent: 'tea', before: ['assam'], after: [['Order tea', 'matcha']] },

  'exit-timer': { bot: 'leaving', before: ['Hello'], after: [[SILENCE, 'no'], ['Hello']] },
  'exit-question': {
    bot: 'leaving',
    before: ['Hello', SILENCE],
    after: [['no'], ['yes'], [SILENCE]],
  },
  'exit-agent': {
    bot: 'leaving',
    agent: 'rating',
    before: ['Hello', SILENCE],
    after: [['5'], ['Hello']],
  },

  'llm-agent': {
    bot: 'advice',
    before: [{ user: 'A kettle?', model: [calls(['price_of', { item: 'kettle' }]), 'It is 30.'] }],
    after: [
      [
        {
          user: 'I have 25',
          model: [calls(['finish', { message: 'Too little.', args: { budget: 25 } }])],
          prompted: ['A kettle?', 'The kettle costs 30', 'It is 30.'],
        },
      ],
    ],
  },
  'llm-confirmation': {
    bot: 'advice',
    before: [
      {
        user: 'Buy a kettle',
        model: [
          calls(
            ['price_of', { item: 'kettle' }],
            ['buy', { item: 'kettle' }],
            ['price_of', { item: 'cup' }],
          ),
        ],
      },
    ],
    after: [
      [
        {
          user: 'yes',
          model: ['Done.'],
          prompted: ['The kettle costs 30', 'Bought the kettle', 'The cup costs 15'],
        },
      ],
      [{ user: 'no', model: ['As you wish.'], prompted: ['The kettle costs 30'] }],
    ],
  },
  'agent-as-tool': {
    bot: 'advice',
    before: [
      {
        user: 'Some cups',
        model: [
          calls(['price_of', { item: 'cup' }], ['quantity', {}], ['price_of', { item: 'pot' }]),
        ],
      },
    ],
    after: [
      [
        {
          user: '2',
          model: ['Two cups.'],
          prompted: ['The cup costs 15', 'The user chose 2.', 'The pot costs 15'],
        },
      ],
    ],
  },
  summary: {
    bot: 'advice',
    agent: 'diary',
    before: [
      { user: diaryEntry('Monday'), model: ['I see.'] },
      { user: diaryEntry('Tuesday'), model: ['Go on.', 'The user likes rivers.'] },
    ],
    after: [[{ user: 'Well?', model: ['Rivers.'], prompted: ['The user likes rivers.'] }]],
  },
};

const movesOf = (moves: (string | Move)[]) =>
  moves.map((move) => (typeof move === 'string' ? { user: move } : move));

/** A state at every kind of wait, each with the ways in which the release went on from it. */
export async function writeStates({ build, folder }: Target) {
  const { loadBot }: typeof Troupe = await import(pathToFileURL(join(build, 'dist/index.js')).href);
  for (const [name, scenario] of Object.entries(SCENARIOS)) {
    const { bot: botName = 'desk', before, after, ...options } = scenario;
    const provider = await serveProvider();
    const hasModel = botName === 'advice';
    const bot = await loadBot(join(BOTS, botName), { env: hasModel ? provider.env.openai : {} });

    // Written long ago, so that a stored timer is due at once.
    mock.timers.enable({ apis: ['Date'], now: Date.UTC(2025, 0, 1) });
    const conversation = bot.conversation(options);
    await play(conversation, movesOf(before), provider);
    mock.timers.reset();

    const { state } = conversation;
    const continuations = [];
    for (const moves of after) {
      const played = await resume(bot, state, movesOf(moves), provider);
      const prompted = (all: Move[]) => all.flatMap((move) => move.prompted ?? []);
      deepEqual(prompted(played.next), prompted(movesOf(moves)));
      continuations.push(played);
    }
    writeJson(join(folder, 'states', `${name}.json`), {
      bot: botName,
      hasModel,
      state,
      continuations,
    });
    await Promise.all([bot.close(), provider.close()]);
  }
}
