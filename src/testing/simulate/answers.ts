import { readArg } from '../../engine/args.ts';
import { evaluate } from '../../engine/evaluate.ts';
import { placeOf } from '../../engine/place.ts';
import type { State } from '../../engine/state.ts';
import { candidatesOf, titleOf } from '../../engine/understanding/candidates.ts';
import { lookaheadFrom, type OpenArg } from '../../engine/understanding/lookahead.ts';
import type { Json } from '../../json/json.ts';
import { instructionAt, type Agent, type CompiledBot } from '../../program/bot.ts';
import { effectsOf, partsOf } from '../../program/effects.ts';
import type { Expression } from '../../program/expression.ts';
import type { Move } from '../format/test.ts';
import { waitsForOthers } from '../samples/desk.ts';
import type { Random } from '../samples/random.ts';
import { sampleOf, wordsFor } from '../samples/sample.ts';
import { textMatching } from '../samples/text-matching.ts';

const FREE_TEXT = ['Alex', 'Something else'];

export function saying(text: string): Move {
  return { kind: 'user', text };
}

/** The different ways in which a willing user could answer what the bot is waiting for. */
export function properAnswers(bot: CompiledBot, state: State, random?: Random): Move[] {
  const frame = state.stack.at(-1);
  if (!frame || waitsForOthers(state)) return [];
  if (frame.wait?.for === 'confirmation') return ['yes', 'no'].map(saying);
  const clicks = state.buttons.map(({ title }): Move => ({ kind: 'click', title }));
  const { agent, index } = placeOf(bot, frame);
  const { asks, wait } = effectsOf(instructionAt(agent, index));

  let texts: string[];
  if (asks !== undefined) {
    texts = clicks.length > 0 ? [] : wordsForArg(bot, state, asks, random);
  } else if (wait?.always && !wait.leavesMessage) {
    const { claims, args } = lookaheadFrom(bot, state, index + 1);
    const open = args.filter(({ variable }) => readArg(state, variable) === null);
    texts = [
      ...claims.flatMap(({ examples }) => examples),
      ...soughtValues(bot, state, ({ kind }) => kind === 'input').map((value) => wordsFor(value)),
      ...(claims.length > 0 ? ['yes', 'no'] : []),
      ...open.flatMap((arg) => statementsOf(bot, state, arg, random)),
    ];
    if (claims.length + clicks.length === 0) texts.push(...agent.examples, ...FREE_TEXT);
  } else {
    texts = requestsOpenTo(bot, state);
    if (agent.type !== 'ensemble') texts.push(...requestsFor(agent), 'yes', ...FREE_TEXT);
  }
  return [...clicks, ...[...new Set(texts)].filter((text) => text.trim() !== '').map(saying)];
}

/** What a user could ask of the agents that are not at work. */
export function requestsOpenTo(bot: CompiledBot, { stack }: State): string[] {
  return candidatesOf(bot, stack).flatMap(({ agent }) => requestsFor(agent));
}

function requestsFor(agent: Agent): string[] {
  const questions = agent.type === 'kb' ? agent.faq.map(({ question }) => question) : [];
  const written = [...agent.examples, ...questions.slice(0, 3)];
  return written.length > 0 ? written : [titleOf(agent)];
}

/** Each value both bare and named, since a `user` step may have several args open. */
function statementsOf(bot: CompiledBot, state: State, arg: OpenArg, random?: Random): string[] {
  return wordsForArg(bot, state, arg.variable, random).flatMap((words) => [
    words,
    `my ${arg.name.replaceAll('_', ' ')} is ${words}`,
  ]);
}

/** Values of the variable's type, and those that the bot's conditions look for in it. */
export function wordsForArg(
  bot: CompiledBot,
  state: State,
  variable: string,
  random?: Random,
): string[] {
  const schema = bot.variables.get(variable)?.schema;
  const isIt = (part: Expression): boolean => part.kind === 'arg' && part.variable === variable;
  const members = schema?.type === 'boolean' ? [true, false] : schema?.enum;
  const values = Array.isArray(members)
    ? members
    : [...soughtValues(bot, state, isIt), sampleOf(schema), sampleOf(schema, random)];
  return values.map((value) => wordsFor(value, schema));
}

/** What the subject is compared with, as things stand, and the numbers on either side of that. */
function soughtValues(
  bot: CompiledBot,
  state: State,
  isSubject: (part: Expression) => boolean,
): Json[] {
  const parts = [...bot.agents.values()].flatMap(({ program }) => program.flatMap(partsOf));
  return parts
    .flatMap((part): Json[] => {
      if (part.kind === 'match' && isSubject(part.subject))
        return [textMatching(part.pattern) ?? null];
      if (part.kind !== 'binary' || !/^(?:[=!<>]=?|in)$/.test(part.operator)) return [];
      const other = isSubject(part.left) ? part.right : isSubject(part.right) && part.left;
      return other ? [evaluate({ bot, state }, other)].flat() : [];
    })
    .flatMap((value): Json[] => {
      if (typeof value === 'number') return [value, value + 1, value - 1];
      return typeof value === 'object' ? [] : [value];
    });
}
