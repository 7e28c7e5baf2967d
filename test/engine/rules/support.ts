import fc from 'fast-check';
import { expect } from 'vitest';
import { loadBot, type BotOptions, type JsonObject, type TurnEvent } from '../../../src/index.ts';

/* What the rules' properties share: a runner, generators, a hostile model and a conversation. */

/** `RULES_SEED` and `RULES_TIMES` try other cases, and more of them. */
const SEED = Number(process.env.RULES_SEED ?? 15);
const TIMES = Number(process.env.RULES_TIMES ?? 1);

/** Checks a rule, and that each of the `situations` came up, so that it can't hold for nothing. */
export async function holds<Case, Situation extends string>(
  cases: fc.Arbitrary<Case>,
  { runs, situations }: { runs: number; situations: Situation[] },
  play: (given: Case, saw: (situation: Situation, when?: unknown) => void) => Promise<void>,
) {
  const seen = new Set<Situation>();
  const saw = (situation: Situation, ...when: unknown[]) =>
    void (when.every(Boolean) && seen.add(situation));
  const property = fc.asyncProperty(cases, (given) => play(given, saw));
  await fc.assert(property, { seed: SEED, numRuns: runs * TIMES });
  expect(
    situations.filter((name) => !seen.has(name)),
    'never came up',
  ).toEqual([]);
}

export type ValueOf<Cases> = Cases extends fc.Arbitrary<infer Value> ? Value : never;

export function listOf<T>(item: fc.Arbitrary<T>, minLength: number, maxLength: number) {
  return fc.array(item, { minLength, maxLength, size: 'max' });
}

/** One of the keys, each as often as its weight says. Shrinks to the first. */
export function weighted<Key extends string>(weights: Record<Key, number>) {
  const keys = Object.entries<number>(weights).flatMap(([key, n]) =>
    Array<Key>(n).fill(key as Key),
  );
  return fc.noBias(fc.constantFrom(...keys));
}

/** What the user does in each turn. `luck` seeds the turn's other choices, the model's too. */
export function movesOf<Kind extends string>(weights: Record<Kind, number>, most: number) {
  const move = fc.record({ kind: weighted(weights), luck: fc.noBias(fc.nat(9999)) });
  return fc.noBias(listOf(move, 1, most));
}

export type Pick = <T>(from: readonly T[]) => T;

export function dice(seed: number): Pick {
  let state = seed;
  return (from) => {
    state = (Math.imul(state ^ (state >>> 15), 0x2c1b3c6d) + 0x9e3779b9) >>> 0;
    return from[(state >>> 8) % from.length]!;
  };
}

/** `desk` contains `wing` and `annex`, and `wing` contains `vault`. */
const PATHS = {
  desk: ['desk'],
  wing: ['desk', 'wing'],
  vault: ['desk', 'wing', 'vault'],
  annex: ['desk', 'annex'],
};
export type Ensemble = keyof typeof PATHS;

/** For each member, the ensembles that it is in, outermost first. */
export function layoutOf<Member extends string>(...members: Member[]) {
  const path = fc.constantFrom(...Object.values(PATHS));
  const paths = Object.fromEntries(members.map((member) => [member, path]));
  return fc.record(paths) as fc.Arbitrary<Record<Member, Ensemble[]>>;
}

/** The layout's ensembles, each with the keys that `more` gives it. */
export function ensemblesOf(
  layout: Record<string, Ensemble[]>,
  more: (name: Ensemble) => object = () => ({}),
) {
  const paths = Object.entries(layout).map(([member, path]) => [...path, member]);
  const ensembles = [...new Set(Object.values(layout).flat())].map((name) => {
    const next = paths.flatMap((path) => (path.includes(name) ? path[path.indexOf(name) + 1] : []));
    return [name, { type: 'ensemble agent', contains: [...new Set(next)], ...more(name) }];
  });
  return { ...Object.fromEntries(ensembles), main: { steps: [{ call: 'desk' }] } };
}

/** An agent that the user asks for by its name. */
export function member(type: 'flow' | 'llm' | 'kb', name: string, keys: object) {
  return { [name]: { type: `${type} agent`, description: name, examples: [name], ...keys } };
}

/** A host tool that takes these parameters. */
export function toolOf(names: string[], run: (args: JsonObject) => unknown, more: object = {}) {
  const properties = Object.fromEntries(names.map((name) => [name, {}]));
  return { parameters: { type: 'object', properties }, run, ...more };
}

interface Schema {
  type?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
}
interface Request {
  messages: { role: string; content: string }[];
  tools: { name: string; parameters: Schema }[];
  /** Of the JSON that is asked for. */
  schema?: Schema;
}
export type Model = (request: Request) => { text?: string; calls?: [string, unknown][] };

export const failingModel: Model = () => {
  throw new Error('The model is down.');
};

/** Ends each llm agent at once, and reads nothing into a message. */
export const obligingModel: Model = ({ schema }) =>
  schema
    ? { text: JSON.stringify({ ...blankOf(schema), intent: 'none' }) }
    : { calls: [['finish', { message: 'Bye.' }]] };

/** Reads a message as a new value for the arg that the pattern finds, if it is offered. */
export function correctingModel(arg: RegExp, value: number): Model {
  return ({ schema }) => {
    const names = schema?.properties?.args?.items?.properties?.name?.enum ?? [];
    const args = names.filter((name) => arg.test(String(name))).map((name) => ({ name, value }));
    return { text: JSON.stringify({ ...blankOf(schema), intent: 'correct', args }) };
  };
}

export function blankOf({ properties = {} }: Schema = {}) {
  const blanks: JsonObject = { array: [], string: '', boolean: false };
  return Object.fromEntries(Object.entries(properties).map(([k, { type }]) => [k, blanks[type!]]));
}

/**
 * Fails, talks nonsense, or gives any answer or call that fits, with `values` for the args.
 * Its words repeat each secret that it has just been shown.
 */
export function hostileModel(pick: Pick, values: unknown[]): Model {
  return (request) => {
    const { messages, tools, schema } = request;
    const secrets = `${messages[0]!.content} ${messages.at(-1)!.content}`.match(/SECRET_\w+/g);
    const words = ['Go on?', ...(secrets ?? [])].join(' ');
    const fitting = ({ type, items, properties, enum: options }: Schema, key = ''): unknown => {
      if (key === 'reply' || key === 'message' || key === 'answer') return words;
      if (options) return pick(options);
      if (items) return Array.from({ length: pick([0, 1, 1, 2]) }, () => fitting(items));
      if (!properties) return type === 'boolean' ? pick([true, false]) : pick(values);
      return Object.fromEntries(Object.entries(properties).map(([k, s]) => [k, fitting(s, k)]));
    };
    const call = (): [string, unknown] => {
      const { name, parameters } = pick([...tools, ...tools, { name: 'nonsense', parameters: {} }]);
      return [name, fitting(parameters)];
    };

    const mood = pick([0, 1, 2, 3, 4, 5, 6, 7, 8, 9]);
    if (mood === 0) return failingModel(request);
    if (schema) return { text: mood === 1 ? 'No JSON.' : JSON.stringify(fitting(schema)) };
    return mood < 5 ? { text: words } : { calls: mood < 9 ? [call()] : [call(), call()] };
  };
}

/** A chat model in this process, which streams. */
function runnableOf(model: Model, tools: Request['tools'] = []) {
  const invoke = async (input: unknown) => {
    const messages = input as Request['messages'];
    const schema = /JSON Schema:\n(.*)$/.exec(messages[0]!.content)?.[1];
    const { text = '', calls = [] } = model({
      messages,
      tools,
      schema: schema && JSON.parse(schema),
    });
    const tool_calls = calls.map(([name, args], at) => ({ id: `call_${at}`, name, args }));
    return { content: text, tool_calls, response_metadata: {} };
  };
  return {
    invoke,
    stream: async (input: unknown) =>
      (async function* () {
        yield await invoke(input);
      })(),
    bindTools: (offers: unknown[]) =>
      runnableOf(
        model,
        offers.map((offer) => (offer as { function: Request['tools'][number] }).function),
      ),
  };
}

type EventOf<Type> = Extract<TurnEvent, { type: Type }>;

export function only<Type extends TurnEvent['type']>(events: TurnEvent[], ...types: Type[]) {
  return events.filter((event): event is EventOf<Type> => types.includes(event.type as Type));
}

/** A conversation whose state goes through JSON between turns, and whose bot can be edited. */
export async function chatWith(
  definition: object,
  {
    tools,
    args,
    isOffline,
  }: { tools: BotOptions['tools']; args?: JsonObject; isOffline?: boolean },
) {
  let model = obligingModel;
  const load = (edited: object) =>
    loadBot(
      { definition: JSON.parse(JSON.stringify(edited)) },
      {
        tools,
        env: {},
        models: { model: runnableOf((request) => model(request)) },
        model: isOffline ? 'offline' : 'langchain/model',
      },
    );
  let bot = await load(definition);
  let { state } = bot.conversation({ args });
  const log: string[] = [];

  const chat = {
    /** The bot's last words in the last turn that was not dropped. */
    shown: undefined as EventOf<'message' | 'confirmation'> | undefined,
    /** The id of the open question. */
    question: undefined as string | undefined,

    async edit(edited: object) {
      log.push('(the bot is edited)');
      bot = await load(edited);
    },

    /** Without `text`, the bot opens the conversation. */
    async turn(text?: string, options: { model?: Model; question?: string } = {}) {
      const { question } = options;
      model = options.model ?? obligingModel;
      const conversation = bot.conversation({ state, trace: true });
      const { events } = await (text
        ? conversation.send(text, { question })
        : conversation.start());
      conversation.close();
      state = JSON.parse(JSON.stringify(conversation.state));
      log.push(`> ${text ?? ''} ${question ?? ''}`, ...events.flatMap(lineOf));

      const [end, ...more] = only(events, 'end');
      chat.check(end && end === events.at(-1) && more.length === 0, 'A turn has one end');
      const faults = only(events, 'error').filter(({ fault }) => fault !== 'model');
      chat.check(faults.length === 0, 'Only a model fails a turn');
      const said = only(events, 'message', 'confirmation');
      if (!end!.dropped) chat.shown = said.at(-1);
      chat.question = end!.question;
      return { events, end: end!, args: conversation.args, said: said.map(({ text }) => text) };
    },

    /** Fails with the conversation so far. */
    check(isTrue: unknown, rule: string) {
      if (!isTrue) expect.fail([rule, ...log].join('\n'));
    },
  };
  return chat;
}

function lineOf(event: TurnEvent): string | never[] {
  switch (event.type) {
    case 'message':
    case 'confirmation':
    case 'error':
      return `  ${event.type}: ${JSON.stringify(event.text)}`;
    case 'tool_call':
      return `  tool: ${event.tool} ${JSON.stringify(event.args)}`;
    case 'tool_result':
      return event.error ? `  failed: ${event.error}` : [];
    case 'usage':
      return `  model: ${event.call?.reply.text} ${JSON.stringify(event.call?.reply.calls)}`;
    case 'finish':
      return `  finish: ${event.agent} ${event.status}`;
    default:
      return [];
  }
}
