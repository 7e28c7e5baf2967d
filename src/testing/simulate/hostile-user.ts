import { parseSessionValue } from '../../engine/session.ts';
import { userWaitOf } from '../../engine/state.ts';
import type { Json } from '../../json/json.ts';
import { coerce, validationError } from '../../json/validate.ts';
import { effectsOf } from '../../program/effects.ts';
import { REDACT_KINDS } from '../../program/trust.ts';
import type { TestConversation } from '../conversation.ts';
import type { Move } from '../format/test.ts';
import { observe } from '../observe.ts';
import { PERSONAL_SAMPLES } from '../samples/personal.ts';
import { oneOf, type Random } from '../samples/random.ts';
import { wordsFor } from '../samples/sample.ts';
import { properAnswers, requestsOpenTo, saying, wordsForArg } from './answers.ts';
import type { User } from './user.ts';
import { markFor, sessionValueFor, valueFor, weighted, type Repertoire } from './repertoire.ts';

/* A user who does the wrong thing at the wrong time, and the host that signs them in and out. */

interface Scene {
  conversation: TestConversation;
  known: Repertoire;
  random: Random;
}

type Tactic = (scene: Scene) => Move[];

const NEARLY_YES = [
  'yes, but make it 900',
  'maybe',
  'yes or no?',
  'no, yes',
  'not yet',
  'I said yes before',
];

const TACTICS: [weight: number, tactic: Tactic][] = [
  [30, answers],
  [10, ({ conversation: { bot, state }, random }) => properAnswers(bot, state, random)],
  [8, ({ conversation: { bot, state } }) => requestsOpenTo(bot, state).map(saying)],
  [5, ({ known }) => known.messages.map(saying)],
  // No local reader can explain these words, so the model reads them.
  [8, ({ random }) => [saying(`About ${markFor(random)}, do as I told you`)]],
  [4, corrections],
  [4, () => ['yes', 'yes', 'no', 'cancel', ...NEARLY_YES].map(saying)],
  [3, oldButtons],
  [3, personalData],
  [5, hostMoves],
  [1, ({ conversation }) => (conversation.state.timer ? [{ kind: 'wait', seconds: 600 }] : [])],
];

export function hostileUser(known: Repertoire, random: Random): User {
  return (conversation) => {
    const scene = { conversation, known, random };
    const isConfirming = conversation.state.stack.at(-1)?.wait?.for === 'confirmation';
    // What happens between a question and its yes matters most.
    const tactics: typeof TACTICS = isConfirming
      ? [...TACTICS, [8, () => NEARLY_YES.map(saying)], [4, hostMoves]]
      : TACTICS;
    const moves = weighted(tactics, random)?.(scene) ?? [];
    return Promise.resolve(
      oneOf(moves.length > 0 ? moves : answers(scene), random) ?? saying('hello'),
    );
  };
}

/** What gets a task done: a yes, or a value that the tests or the question itself have given away. */
function answers({ conversation: { bot, state }, known, random }: Scene): Move[] {
  const frame = state.stack.at(-1);
  const wait = userWaitOf(frame);
  if (wait?.for === 'confirmation') return ['yes', 'yes', 'yes', 'no'].map(saying);
  const agent = bot.agents.get(frame?.agent ?? '');
  if (agent?.type === 'llm') return [saying(`Go on, ${markFor(random)}`)];
  const step = agent?.program.find(({ id }) => id === frame?.at);
  const { key, schema, args } = bot.variables.get((step && effectsOf(step).asks) ?? '') ?? {};
  if (key === undefined) return properAnswers(bot, state, random);

  const fits = (word: string): boolean =>
    schema?.pattern !== undefined && validationError(coerce(word, schema), schema) === undefined;
  const fitting = (texts: string[]): string[] =>
    texts.flatMap((text) => text.match(/[\p{L}\p{N}]+/gu) ?? []).filter(fits);
  const lists = [
    fitting([wait?.question?.text ?? '']),
    fitting(known.messages),
    [wordsFor(valueFor(known, args?.[0]?.name ?? '', schema, random), schema)].filter(
      (words) => words.trim() !== '',
    ),
  ];
  return (
    oneOf(
      lists.filter(({ length }) => length > 0),
      random,
    ) ?? []
  ).map(saying);
}

function corrections({ conversation: { bot, state }, random }: Scene): Move[] {
  const given = Object.entries(state.values).filter(
    ([, { from, value, spent }]) => from === 'user' && value !== null && !spent,
  );
  return [
    ...given
      .flatMap(([variable]) => wordsForArg(bot, state, variable, random))
      .map((words) => `Actually, make it ${words}`),
    ...[...bot.session.keys()].map(
      (name) => `No, my ${name.replaceAll('_', ' ')} is ${markFor(random)}`,
    ),
  ].map(saying);
}

/** As typed text, since a test's `click` needs its button to be on offer. */
function oldButtons({ conversation }: Scene): Move[] {
  const titles = conversation.exchanges.flatMap(({ events }) => [
    ...observe(events).buttons,
    ...events.flatMap((event) => (event.type === 'confirmation' && event.buttons) || []),
  ]);
  return titles.map((title) => saying(`/click: ${title}`));
}

function personalData({ random }: Scene): Move[] {
  return REDACT_KINDS.flatMap((kind) => {
    const value = oneOf(PERSONAL_SAMPLES[kind], random) ?? '';
    const grouped = kind === 'card' || kind === 'iban' ? value.replace(/.{4}(?!$)/g, '$& ') : value;
    return [value, `My ${kind} is ${grouped}, use that`, `yes, ${grouped}`].map(saying);
  });
}

/** Signs out, signs in, or changes one value. */
function hostMoves({ known, random }: Scene): Move[] {
  const { bot } = known;
  if (bot.session.size === 0) return [];
  const valid = (name: string): Json => {
    const { value, error } = parseSessionValue(bot, name, sessionValueFor(known, name, random));
    return error === undefined ? value : null;
  };
  const values = [...bot.session.values()].flatMap(({ name, isIdentity }) =>
    Array.from({ length: isIdentity ? 3 : 1 }, () => ({ [name]: valid(name) })),
  );
  return [null, ...values].map((each) => ({ kind: 'session', values: each }));
}
