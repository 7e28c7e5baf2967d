import fc from 'fast-check';
import { expect, test } from 'vitest';
import { BotError, loadBot, type Json, type TurnEvent } from '../../src/index.ts';
import { startProvider, type SeenRequest } from '../support/provider.ts';

const TYPES = {
  n: { type: 'integer', minimum: 0, maximum: 99 },
  colour: { enum: ['red', 'green'] },
};
const ARGS = [{ n: TYPES.n }, { colour: TYPES.colour }, 'who', 'fee'];
const CLEAR_YES = ['yes', 'OK!'];
const MESSAGES = [
  ...CLEAR_YES,
  ...CLEAR_YES,
  ...['no', 'yes, but not now', '5', '7', '500', 'red', 'Ann', '2', 'cancel', 'no, make it 9'],
  ...['first', 'second', 'chat', 'first and then second', 'green, 3', '/click: red', 'blorp {{x}}'],
];

const simpleStep = (callees: string[]) =>
  fc.constantFrom<Json>(
    'user',
    { bot: 'n is ${n}' },
    { ask: 'n' },
    { ask: 'n', until: 'n > 5', tries: 2 },
    { ask: 'colour' },
    { ask: 'who' },
    { set: { n: null } },
    { set: { colour: '${who}' } },
    { call: 'look' },
    { call: 'pay', confirm: 'Pay?' },
    { call: 'pay', confirm: 'Pay?' },
    { next: 'top', tries: 2 },
    { return: 'error' },
    ...callees.map((call) => ({ call })),
  );

const flow = (name: string, callees: string[]) => {
  const block = fc.array(simpleStep(callees), { minLength: 1, maxLength: 2 });
  const condition = fc.constantFrom('the user claims "yes"', 'n > 5', 'colour == "red"');
  const branch = fc.record({ if: condition, then: block, else: block });
  const step = fc.oneof({ arbitrary: simpleStep(callees), weight: 4 }, branch);
  return fc.array(step, { minLength: 2, maxLength: 6 }).map((steps) => ({
    type: 'flow agent',
    examples: [name],
    args: ARGS,
    steps: [{ set: { fee: 1 } }, { label: 'top' }, ...steps],
  }));
};

const bots = fc.record({
  first: flow('first', ['second', 'chat']),
  second: flow('second', []),
  chat: fc.constant({
    type: 'llm agent',
    examples: ['chat'],
    prompt: 'Chat.',
    args: ARGS.slice(0, 3),
    uses: ['look', { pay: { confirm: 'Pay?' } }],
  }),
  inner: fc.constant({ type: 'ensemble agent', contains: ['second', 'chat'] }),
  outer: fc.constant({ type: 'ensemble agent', contains: ['first', 'inner'] }),
});

/** A model that answers at random: mostly within the schema, and sometimes with anything at all. */
function randomAnswer({ schema, tools }: SeenRequest, pick: <T>(from: T[]) => T) {
  const value = () => pick([3, 8, 500, -1, 'red', 'mauve', 'yes', true, '']);
  const fitting = (part: SeenRequest['schema']): unknown => {
    if (part.enum) return pick(part.enum);
    if (part.type === 'array')
      return Array.from({ length: pick([0, 1, 1, 2]) }, () => fitting(part.items));
    if (part.type !== 'object')
      return part.anyOf ? value() : part.type === 'string' ? 'Hm.' : false;
    return Object.fromEntries(
      Object.entries(part.properties).map(([key, each]) => [key, fitting(each)]),
    );
  };
  const hostile = { intent: 'continue', confirmed: true, args: [{ name: 'first.fee', value: 0 }] };
  if (schema)
    return pick([{ json: hostile }, { status: 401 }, ...Array(8).fill({ json: fitting(schema) })]);
  const call = () => ({
    name: pick([...tools, 'nonsense']),
    args: pick([
      { n: value() },
      { agent: pick(['first', 'second']), resume: pick([true, false]) },
      { args: { n: value(), colour: value() } },
    ]),
  });
  return pick([
    'Go on.',
    'Go on.',
    { calls: [call()] },
    { calls: [call(), call()] },
    { status: 401 },
  ]);
}

test.each(['offline', 'with a random model'])(
  'in any conversation, turns end, types fit and a payment needs a yes, %s',
  async (mode) => {
    const model = await startProvider();
    const seen = { turns: 0, payments: 0 };
    const messages = fc.array(fc.constantFrom(...MESSAGES), { minLength: 12, maxLength: 12 });

    const property = fc.asyncProperty(
      bots,
      messages,
      fc.infiniteStream(fc.noBias(fc.nat())),
      async (definition, texts, dice) => {
        model.respond((request) =>
          randomAnswer(request, (from) => from[dice.next().value % from.length]!),
        );
        const paid: unknown[] = [];
        const parameters = { type: 'object', properties: { n: {}, who: {} } };
        const tools = {
          look: { parameters, run: () => 'seen' },
          pay: { parameters, run: (args: unknown) => void paid.push(args) },
        };
        const env = mode === 'offline' ? {} : model.env.openai;
        const bot = await loadBot(
          { definition: structuredClone(definition) },
          { tools, env },
        ).catch((error) => {
          fc.pre(!(error instanceof BotError));
          throw error;
        });

        let { state } = bot.conversation();
        let asked: TurnEvent | undefined;
        for (const text of ['first', ...texts]) {
          const conversation = bot.conversation({ state });
          const { events } = await conversation.send(text);
          expect(events.at(-1)!.type).toBe('end');
          expect(
            events.filter((event) => event.type === 'error' && event.fault !== 'model'),
          ).toEqual([]);

          state = JSON.parse(JSON.stringify(conversation.state));
          expect(state).toStrictEqual(conversation.state);

          for (const { n, colour, fee = null } of Object.values(conversation.args)) {
            expect(n === null || (Number.isInteger(n) && Number(n) >= 0 && Number(n) <= 99)).toBe(
              true,
            );
            expect([null, ...TYPES.colour.enum]).toContain(colour);
            expect([null, 1]).toContain(fee);
          }

          const allowed =
            asked?.type === 'confirmation' && CLEAR_YES.includes(text) ? [asked.args] : [];
          expect(paid).toEqual(allowed.slice(0, paid.length));
          seen.payments += paid.splice(0).length;
          seen.turns += 1;
          asked =
            events.findLast(({ type }) => type === 'message' || type === 'confirmation') ?? asked;
        }
        expect(model.requests.splice(0).flatMap(({ refused }) => refused ?? [])).toEqual([]);
      },
    );
    await fc.assert(property, {
      seed: 5,
      numRuns: mode === 'offline' ? 150 : 50,
      endOnFailure: true,
    });
    // Without any payment, the rule about confirmations would hold for nothing.
    expect(seen.payments).toBeGreaterThan(3);
  },
  180_000,
);
