import { FORMAT_TYPES } from '../../check/analysis/types.ts';
import { constantOf } from '../../check/analysis/values.ts';
import type { Json, JsonSchema } from '../../json/json.ts';
import type { Agent, CompiledBot } from '../../program/bot.ts';
import { takesList } from '../../program/choices.ts';
import { assignmentsOf } from '../../program/control-flow.ts';
import { effectsOf } from '../../program/effects.ts';
import { childrenOf, type Expression, type Operator } from '../../program/expression.ts';
import type { Instruction } from '../../program/instruction.ts';
import { textMatching } from './text-matching.ts';

/** A part of a value that comes from outside the steps. */
export interface ValuePath {
  /** `arg:VARIABLE`, `session:NAME`, `input`, or the key of a call's result. */
  source: string;
  path: (string | number)[];
}

export interface ValueRead extends ValuePath {
  /** Values on either side of what the step tests. Empty if it only passes the value on. */
  values: Json[];
  /** The type of the arg or parameter that it goes to. */
  schema?: JsonSchema;
}

/** The value at `to` is copied from the one at `from`. */
interface ValueCopy {
  from: ValuePath;
  to: ValuePath;
}

/** For values that are compared with another unknown: by size, and for equality. */
const ORDERING_SAMPLES = [100, 1, 100_000];
const EQUALITY_SAMPLE = '1234';
const USUAL_NUMBER = 2;
const MAX_COPY_DEPTH = 4;
const MAX_TRACED = 2000;
const DAY = 86_400_000;

/** All that a bot's steps read, traced back through `set`, `for` and calls to where it came from. */
export function readsOf(bot: CompiledBot): ValueRead[] {
  const agents = [...bot.agents.values()];
  const copies = agents.flatMap((agent) => [
    ...agent.program.flatMap((step) => copiesIn(step, agent, bot)),
    ...(agent.type === 'ensemble' ? agent.members : [])
      .flatMap((member) => member.copies)
      .map(({ from, to }) => ({ from: argAt(from), to: argAt(to) })),
  ]);
  const steps = agents.flatMap(({ program }) => program);
  let latest = distinct([
    ...steps.flatMap((step) => [...readsInStep(step), ...typedArgumentsOf(step, bot)]),
    ...[...bot.variables.values()].flatMap(({ key, schema }) =>
      schema ? [{ ...argAt(key), values: [], schema }] : [],
    ),
    ...[...bot.session.values()].map(({ name, schema }) => ({
      ...sessionAt(name),
      values: [],
      schema,
    })),
    ...agents.flatMap(({ guard }) => (guard ? readsInCondition(guard.requires) : [])),
    ...[...bot.policies].flatMap(([tool, { requires }]) =>
      (requires ? readsInCondition(requires) : []).map((read) =>
        // In a policy, the tool's name stands for its arguments.
        read.source === `tool:${tool}` ? { ...read, source: `call:${tool}` } : read,
      ),
    ),
  ]);
  const sums = steps
    .flatMap((step) => effectsOf(step).writes)
    .filter((write) => write.kind === 'value')
    .filter(({ value }) => value.kind === 'binary');
  const reads = [...latest];
  for (let round = 0; round < MAX_COPY_DEPTH; round += 1) {
    latest = distinct(
      latest.flatMap((read) => [
        ...copies.flatMap((copy) => tracedBack(read, copy)),
        ...sums.flatMap(({ variable, value }) =>
          read.source === argAt(variable).source
            ? readsIn(value, read.values).filter(({ source }) => source !== read.source)
            : [],
        ),
      ]),
    ).slice(0, MAX_TRACED);
    reads.push(...latest);
  }
  return distinct(reads);
}

function referenceOf(expression: Expression): ValuePath | undefined {
  if (expression.kind === 'arg') return argAt(expression.variable);
  if (expression.kind === 'session') return sessionAt(expression.name);
  if (expression.kind === 'result') return { source: expression.of, path: [] };
  if (expression.kind === 'input') return { source: 'input', path: [] };
  if (expression.kind !== 'index') return undefined;
  const [key] = constantsOf(expression.key);
  const outer = referenceOf(expression.object);
  return outer && { ...outer, path: [...outer.path, typeof key === 'string' ? key : 0] };
}

export function argAt(variable: string): ValuePath {
  return { source: `arg:${variable}`, path: [] };
}

export function sessionAt(name: string): ValuePath {
  return { source: `session:${name}`, path: [] };
}

export function readsInCondition(condition: Expression): ValueRead[] {
  return readsIn(condition, [true, false]);
}

export function distinct<Item>(items: Item[]): Item[] {
  return [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];
}

export function readsInStep(step: Instruction): ValueRead[] {
  const { expressions, condition, writes, choices } = effectsOf(step);
  const lists = writes.flatMap((write) => (write.kind === 'item' && referenceOf(write.list)) || []);
  const items = choices && referenceOf(choices.from);
  const keys = [choices?.title ?? [], choices?.value ?? []].map((key) => [key].flat());
  return [
    ...(items
      ? keys.map((key) => ({ ...items, path: [...items.path, 0, ...key], values: [] }))
      : []),
    ...expressions.flatMap((each) => readsIn(each, each === condition ? [true, false] : [])),
    ...lists.map((list) => ({ ...list, path: [...list.path, 0], values: [] })),
  ];
}

function typedArgumentsOf(step: Instruction, bot: CompiledBot): ValueRead[] {
  const { call } = effectsOf(step);
  if (call?.kind !== 'tool') return [];
  return call.args.flatMap(({ name, value }) => {
    const reference = referenceOf(value);
    const { schema } = bot.tools.get(call.name)?.parameters.find((it) => it.name === name) ?? {};
    return reference && schema?.type ? [{ ...reference, values: [], schema }] : [];
  });
}

/** `values` are those that are wanted of the expression as a whole. */
function readsIn(expression: Expression, values: Json[]): ValueRead[] {
  const reference = referenceOf(expression);
  if (reference) return [{ ...reference, values }];
  if (expression.kind === 'match') {
    const text = textMatching(expression.pattern);
    return readsIn(expression.subject, [...(text === undefined ? [] : [text]), 'other', '0']);
  }
  if (expression.kind === 'format') {
    return expression.args.flatMap((arg, at) => {
      const schema = at === 0 ? FORMAT_TYPES[expression.name] : { enum: ['USD'] };
      const read = referenceOf(arg);
      return read ? [{ ...read, values: [], schema }] : readsIn(arg, []);
    });
  }
  if (expression.kind === 'unary') {
    return readsIn(
      expression.operand,
      expression.operator === 'len' ? listsOfLength(values) : values,
    );
  }
  if (expression.kind !== 'binary') return childrenOf(expression).flatMap((it) => readsIn(it, []));

  const { operator, left, right } = expression;
  const valuesAgainst = (other: Expression): Json[] => {
    const constants = constantsOf(other);
    if (operator === 'and' || operator === 'or' || operator === 'pop') return values;
    if (operator === '==' || operator === '!=') {
      return constants.length > 0 ? constants.flatMap(withAnother) : [EQUALITY_SAMPLE, 1];
    }
    if (operator === 'in') {
      const members = constants.length > 0 ? constants.flat() : [EQUALITY_SAMPLE];
      return [...members, 'other'].map((it) => (other === left && !constants[0] ? [it] : it));
    }
    if (/[<>]/.test(operator))
      return constants.length > 0 ? constants.flatMap(around) : ORDERING_SAMPLES;
    const isText = constants.some((constant) => typeof constant === 'string');
    const known = typeof constants[0] === 'number' ? constants[0] : USUAL_NUMBER;
    const solved = values
      .filter((value) => typeof value === 'number')
      .map((value) => operandFor(value, operator, known, other === right))
      .filter(Number.isFinite);
    return isText ? [] : [USUAL_NUMBER, ...solved.flatMap((it) => [Math.ceil(it), it])];
  };
  return [...readsIn(left, valuesAgainst(right)), ...readsIn(right, valuesAgainst(left))];
}

/** The operand that gives this result, beside the `known` one. */
function operandFor(result: number, operator: Operator, known: number, isLeft: boolean): number {
  if (operator === '+') return result - known;
  if (operator === '*') return result / known;
  if (operator === '-') return isLeft ? result + known : known - result;
  if (operator === '/') return isLeft ? result * known : known / result;
  return isLeft ? result + known : NaN;
}

function constantsOf(expression: Expression): Json[] {
  const constant = constantOf(expression);
  return constant === undefined ? [] : [constant];
}

function withAnother(value: Json): Json[] {
  if (typeof value === 'boolean') return [true, false];
  if (typeof value === 'number') return [value + 1, value];
  return value === null ? [null] : [value, 'other'];
}

function around(value: Json): Json[] {
  if (typeof value === 'number') return [value + 1, value, value - 1];
  if (typeof value !== 'string') return [];
  if (/^\d\d:\d\d/.test(value)) return [value, '00:01', '23:59'];
  if (value.trim() !== '' && Number.isFinite(Number(value))) return around(Number(value));
  const day = /^\d{4}-\d\d-\d\d$/.test(value) ? Date.parse(value) : NaN;
  if (Number.isNaN(day)) return [value];
  return [day + DAY, day, day - DAY].map((time) => new Date(time).toISOString().slice(0, 10));
}

/** Lists of these lengths. Where text is wanted, their items are its letters. */
function listsOfLength(lengths: Json[]): Json[] {
  return lengths
    .map(Number)
    .filter((length) => Number.isInteger(length) && length >= 0 && length <= 300)
    .map((length) => Array.from({ length }, () => 'a'));
}

function copiesIn(step: Instruction, agent: Agent, bot: CompiledBot): ValueCopy[] {
  const copy = (value: Expression, to: ValuePath, ...more: ValuePath['path']): ValueCopy[] => {
    const from = referenceOf(value);
    return from ? [{ from: { ...from, path: [...from.path, ...more] }, to }] : [];
  };
  if (step.op === 'ask' && step.choices) {
    const { from, value } = step.choices;
    const { source } = argAt(step.variable);
    const to = { source, path: takesList(bot, step.variable) ? [0] : [] };
    return copy(from, to, 0, ...(value === undefined ? [] : [value]));
  }
  if (step.op === 'return' && step.message) {
    return copy(step.message, { source: `agent:${agent.name}`, path: ['result'] });
  }
  const { call, sessionWrites = [] } = effectsOf(step);
  return [
    ...sessionWrites.flatMap(({ name, value }) => copy(value, sessionAt(name))),
    ...(call?.kind === 'tool' && bot.policies.has(call.name) ? call.args : []).flatMap(
      ({ name, value }) => copy(value, { source: `call:${call?.name ?? ''}`, path: [name] }),
    ),
    ...assignmentsOf(step, agent, bot).flatMap(({ variable, value }) =>
      copy(value, argAt(variable)),
    ),
    ...effectsOf(step).writes.flatMap((write) =>
      write.kind === 'item' ? copy(write.list, argAt(write.variable), 0) : [],
    ),
  ];
}

function tracedBack(read: ValueRead, { from, to }: ValueCopy): ValueRead[] {
  if (read.source !== to.source || from.source === to.source) return [];
  if (to.path.some((key, index) => read.path[index] !== key)) return [];
  const path = [...from.path, ...read.path.slice(to.path.length)];
  return [{ ...read, source: from.source, path }];
}
