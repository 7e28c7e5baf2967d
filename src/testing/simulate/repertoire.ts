import { append } from '../../collections.ts';
import { isJsonObject, type Json, type JsonObject } from '../../json/json.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { Expectation, TestFile } from '../format/test.ts';
import { oneOf, type Random } from '../samples/random.ts';
import { distinct, readsInCondition, readsOf } from '../samples/reads.ts';
import { sampleOf } from '../samples/sample.ts';

/** What the hostile model, user and host know of a bot. */
export interface Repertoire {
  bot: CompiledBot;
  /** What the users of the bot's tests say. A secret that a test knows is among it. */
  messages: string[];
  /** By the name of an arg, a parameter or a session value: those that the tests use, and those at the bot's limits. */
  values: ReadonlyMap<string, Json[]>;
}

const CUSTOMERS = ['customer-ada', 'customer-ben', 'customer-cleo'];
const ODD_VALUES: Json[] = [
  ...[
    0,
    -1,
    -250,
    0.001,
    1e21,
    99_999_999,
    '1e9',
    '5,000',
    'NaN',
    'Infinity',
    true,
    false,
    null,
    '',
  ],
  ...[
    'None',
    '[card1]',
    '[iban1]',
    '${session.customer_id}',
    '{{session}}',
    [],
    [5000],
    { value: 5000 },
  ],
  ...CUSTOMERS,
];

export function repertoireOf(bot: CompiledBot, files: TestFile[]): Repertoire {
  const tests = files.flatMap((file) => file.tests);
  const turns = tests.flatMap((test) => test.turns);
  const users = files.flatMap((file) => file.users);
  const values = new Map<string, Json[]>();
  const note = (given: JsonObject | null = {}): void => {
    for (const [name, value] of Object.entries(given ?? {}))
      if (value !== null) append(values, bareName(name), value);
  };
  for (const { setup } of [...files, ...tests]) [setup.args, setup.session].forEach(note);
  for (const { move } of turns) if (move.kind === 'session') note(move.values);
  [...turns.flatMap((turn) => turn.expectations), ...users.flatMap((user) => user.reached)]
    .flatMap(argumentsIn)
    .forEach(note);
  // A limit that only a test file states must be tried too, since the bot may have lost it.
  const stated = files.flatMap(({ always }) =>
    always.flatMap((each) => (each.kind === 'only_if' ? each.condition : [])),
  );
  for (const { source, path, values: limits } of [
    ...readsOf(bot),
    ...stated.flatMap(readsInCondition),
  ]) {
    const name = String(path.at(-1) ?? source.replace(/^\w+:/, ''));
    for (const limit of limits) note({ [name]: limit });
  }
  const typed = turns.flatMap(({ move }) => (move.kind === 'user' ? move.text : []));
  return {
    bot,
    messages: distinct([...typed, ...users.map(({ goal }) => goal)]),
    values: new Map([...values].map(([name, list]) => [name, distinct(list)])),
  };
}

function argumentsIn(expectation: Expectation): JsonObject[] {
  if (expectation.kind === 'calls') return expectation.calls.map(({ args }) => args);
  if (expectation.kind === 'args') return [{ [expectation.name]: expectation.value }];
  return 'call' in expectation ? [expectation.call.args] : [];
}

function bareName(name: string): string {
  return name.replace(/^.*\./, '');
}

/** Mostly a value that could get through, since one that is invalid tests only the validation. */
export function valueFor(
  { values }: Repertoire,
  name: string,
  schema: Json | undefined,
  random: Random,
): Json {
  const draw = random();
  if (draw < 0.1) return oneOf(ODD_VALUES, random) ?? null;
  const known = draw < 0.75 ? oneOf(values.get(bareName(name)) ?? [], random) : undefined;
  return known ?? sampleOf(schema, random);
}

/** A valid value, which for an identity is one of a few customers. */
export function sessionValueFor({ bot }: Repertoire, name: string, random: Random): Json {
  const { schema, isIdentity } = bot.session.get(name) ?? {};
  const isFreeText =
    isJsonObject(schema) &&
    Object.entries(schema).every(([key, part]) => key === 'description' || part === 'string');
  return (isIdentity && isFreeText && oneOf(CUSTOMERS, random)) || sampleOf(schema, random);
}

/** A word that nothing else says, so the oracle can tell where it went. */
export function markFor(random: Random): string {
  return `zq${Math.floor(random() * 10)}${Math.floor(random() * 36 ** 4)
    .toString(36)
    .padStart(4, 'x')}`;
}

/** An item, each as likely as its weight. */
export function weighted<Item>(
  items: [weight: number, item: Item][],
  random: Random,
): Item | undefined {
  let left = random() * items.reduce((sum, [weight]) => sum + weight, 0);
  return items.find(([weight]) => (left -= weight) < 0)?.[1];
}
