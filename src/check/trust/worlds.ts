import { append, memo } from '../../collections.ts';
import type { Json } from '../../json/json.ts';
import { coerce } from '../../json/validate.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Expression } from '../../program/expression.ts';
import type { Argument } from '../../program/instruction.ts';
import { sessionParametersOf, type SessionValue } from '../../program/trust.ts';
import { constantOf } from '../analysis/values.ts';
import type { ToolCall } from './calls.ts';
import {
  all,
  conditionOf,
  outcomeOf,
  probesFor,
  sessionSubject,
  subjectOf,
  testsIn,
  type Condition,
  type Test,
} from './conditions.ts';

/** Some session values, by subject, as they may be at one moment. Any other is not known. */
export type World = ReadonlyMap<string, Json | undefined>;

/** Past this many, the first ones stand for all. */
const MAX_WORLDS = 256;
/** Each step may be followed for each pair of worlds: the one that its agent started in, and its own. */
const MAX_WORK = 1_000_000;

export const conditionFor = memo(conditionOf);

/** What the runtime tests before it runs a tool: its session parameters, and its policy. */
export function requirementsOf({ tool }: Pick<ToolCall, 'tool'>, bot: CompiledBot): Condition {
  const bound = sessionParametersOf(bot, tool);
  const { requires } = bot.policies.get(tool.name) ?? {};
  return all([
    ...tool.parameters
      .filter(({ name, required }) => required && bound.includes(name))
      .map(({ name }): Condition => ({
        subject: sessionSubject(name),
        operator: '!=',
        value: null,
      })),
    ...(requires ? [conditionFor(requires)] : []),
  ]);
}

/** Whether the call is sure to be refused. An argument counts only if it is fixed. */
export function isRefused(call: ToolCall, world: World, bot: CompiledBot): boolean {
  const { tool, args, open } = call;
  const outcome = outcomeOf(requirementsOf(call, bot), (subject) => {
    if (world.has(subject)) return world.get(subject);
    const parameter = tool.parameters.find(({ name }) => subject === `${tool.name}.${name}`);
    if (!parameter || open.includes(parameter.name)) return undefined;
    const { value } = args.find(({ name }) => name === parameter.name) ?? {};
    if (!value) return parameter.required ? undefined : null;
    const known = valueIn(world, value);
    return known === undefined ? undefined : coerce(known, parameter.schema);
  });
  return outcome === false;
}

function valueIn(world: World, value: Expression): Json | undefined {
  return value.kind === 'session' ? world.get(subjectOf(value)) : constantOf(value);
}

export function holdsIn(world: World, condition: Expression): boolean | undefined {
  return outcomeOf(conditionFor(condition), (subject) => world.get(subject));
}

/** The tests in all of a bot's conditions, by subject. */
const testsOf = memo((bot: CompiledBot) => {
  const written = [
    ...[...bot.policies.values()].map(({ requires }) => requires),
    ...[...bot.agents.values()].flatMap((agent) => [agent.guard?.requires, ...conditionsOf(agent)]),
  ];
  const tests = new Map<string, Test[]>();
  for (const each of written) {
    for (const test of each ? testsIn(conditionFor(each)) : []) append(tests, test.subject, test);
  }
  return tests;
});

/** For each session value's subject, the values that the bot's conditions can tell apart. */
const probesOf = memo(
  (bot: CompiledBot) =>
    new Map(
      [...bot.session.values()].map(({ name, schema }) => {
        const subject = sessionSubject(name);
        return [subject, probesFor(testsOf(bot).get(subject) ?? [], schema)];
      }),
    ),
);

function conditionsOf({ program }: Agent): Expression[] {
  return program.flatMap((step) => effectsOf(step).condition ?? []);
}

/** The session values that a condition tests by themselves. */
export function sessionSubjectsIn(condition: Condition, bot: CompiledBot): string[] {
  const subjects = testsIn(condition).map(({ subject }) => subject);
  return [...probesOf(bot).keys()].filter((subject) => subjects.includes(subject));
}

/** Every way in which the host can give these values. */
export function worldsOf(subjects: string[], bot: CompiledBot): World[] {
  return subjects.reduce<World[]>(
    (worlds, subject) => spread(worlds, subject, probesOf(bot).get(subject) ?? []),
    [new Map()],
  );
}

/**
 * All the session values that bear on a bot's paths, unless following them together takes too long.
 * A step that sets two of them lets a guard on one vouch for the other.
 */
export function subjectsWorthFollowing(bot: CompiledBot): string[] | undefined {
  const bound = [...bot.tools.values()].flatMap((tool) => sessionParametersOf(bot, tool));
  const subjects = [...bot.session.values()].flatMap(({ name, isIdentity }) => {
    const subject = sessionSubject(name);
    return isIdentity || bound.includes(name) || testsOf(bot).has(subject) ? subject : [];
  });
  const count = subjects.reduce(
    (product, each) => product * (probesOf(bot).get(each)?.length ?? 1),
    1,
  );
  const steps = [...bot.agents.values()].reduce((sum, { program }) => sum + program.length, 0);
  return count > MAX_WORLDS || count * count * steps > MAX_WORK ? undefined : subjects;
}

/** Whether a host would start with this. It says nothing of a customer without saying who it is. */
export function isLikelyStart(world: World, bot: CompiledBot): boolean {
  const isUnset = ({ name, schema }: SessionValue): boolean => {
    const subject = sessionSubject(name);
    const [held, first] = [world.get(subject), schema.default ?? null];
    if (held === undefined || first === null) return (held ?? null) === null;
    const tests = testsOf(bot).get(subject) ?? [];
    return tests.every((test) => outcomeOf(test, () => held) === outcomeOf(test, () => first));
  };
  const values = [...bot.session.values()];
  const identities = values.filter(({ isIdentity }) => isIdentity);
  const isNobody = identities.every(({ name }) => world.get(sessionSubject(name)) === null);
  return identities.length === 0 || !isNobody || values.every(isUnset);
}

function spread(worlds: World[], subject: string, values: (Json | undefined)[]): World[] {
  return worlds
    .flatMap((world) => values.map((value) => new Map(world).set(subject, value)))
    .slice(0, MAX_WORLDS);
}

/** What a `set` of session values can leave. */
export function worldsAfter(
  writes: Argument[],
  before: World,
  agent: Agent,
  bot: CompiledBot,
): World[] {
  const cleared = (name: string): Json => bot.session.get(name)?.schema.default ?? null;
  const signsOut = writes.some(
    ({ name, value }) =>
      bot.session.get(name)?.isIdentity &&
      constantOf(value) === null &&
      before.get(sessionSubject(name)) !== null,
  );
  let worlds = [before];
  for (const { name, schema } of bot.session.values()) {
    const subject = sessionSubject(name);
    const { value } = writes.find((write) => write.name === name) ?? {};
    if (!before.has(subject) || (!value && !signsOut)) continue;
    const known = value ? valueIn(before, value) : null;
    if (known !== undefined) {
      worlds = spread(worlds, subject, [coerce(known ?? cleared(name), schema)]);
    } else {
      // A tool's word can be any value, unless the steps test it. It is taken not to be `None`.
      const given = (probesOf(bot).get(subject) ?? []).filter((probe) => probe !== null);
      worlds = spread(worlds, subject, value && isTested(value, agent) ? [undefined] : given);
    }
  }
  return worlds;
}

function isTested(value: Expression, agent: Agent): boolean {
  const source = subjectOf(value.kind === 'index' ? value.object : value);
  return conditionsOf(agent).some((condition) => subjectOf(condition).includes(source));
}
