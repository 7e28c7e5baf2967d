import { placeOf } from '../../engine/place.ts';
import type { State } from '../../engine/state.ts';
import { candidatesOf, titleOf } from '../../engine/understanding/candidates.ts';
import {
  lookaheadAtStart,
  lookaheadFrom,
  type Lookahead,
} from '../../engine/understanding/lookahead.ts';
import type { Json, JsonObject } from '../../json/json.ts';
import { instructionAt, type Agent } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Move } from '../format/test.ts';
import { awaitedEvent, eventMove, hostArgsOf, PERSON_WRITES, untilDue } from '../samples/desk.ts';
import { distinct } from '../samples/reads.ts';
import { wordsFor } from '../samples/sample.ts';
import type { SearchSpace } from './search-space.ts';
import { combinationsOf } from './values.ts';

const UNFORESEEN = 'Purple elephants';
const MOST_EXAMPLES = 3;

/** What a person, the host or the clock could do next. Of the events that no flow waits for, only these are sent. */
export function deskMovesAt(
  state: State,
  now: number,
  space: SearchSpace,
  events: string[],
): Move[] {
  if (state.turns === 0) return [];
  if (state.escalation?.person !== undefined) return [{ kind: 'release' }];
  if (state.escalation) return [PERSON_WRITES, ...untilDue(state, now)];
  const awaited = awaitedEvent(space.bot, state);
  return [
    ...(awaited ? eventMoves(awaited.name, space, awaited.args) : []),
    ...(awaited || state.events ? untilDue(state, now) : []),
    ...events.flatMap((name) => eventMoves(name, space)),
  ];
}

function eventMoves(event: string, { bot, values }: SearchSpace, given: JsonObject = {}): Move[] {
  const options = hostArgsOf(bot, event).map(({ name, variable }) =>
    (values.get(variable) ?? []).map((value): [string, Json] => [name, value]),
  );
  return combinationsOf(options).flatMap((entries) =>
    eventMove(bot, event, { ...Object.fromEntries(entries), ...given }),
  );
}

/** What is worth doing next in a conversation, with the most natural first. */
export function movesAt(state: State, now: number, space: SearchSpace): Move[] {
  const { bot } = space;
  const frame = state.stack.at(-1);
  if (!frame) {
    const first = state.turns === 0 && bot.agents.get(state.alone ?? bot.start);
    if (!first) return [];
    const words = first.type === 'flow' ? wordsAtStart(first, state, space) : [];
    return [{ kind: 'start' }, ...typed(words)];
  }
  if (frame.wait?.for === 'confirmation') return typed(['yes', 'no']);

  if (frame.wait?.for === 'event') return [];

  const clicks = state.buttons.map(({ title }): Move => ({ kind: 'click', title }));
  const { agent, index } = placeOf(bot, frame);
  const step = instructionAt(agent, index);
  const { asks, wait } = effectsOf(step);
  if (asks !== undefined) {
    const { claims } = lookaheadFrom(bot, state, index);
    const examples = claims.flatMap((claim) => claim.examples.slice(0, MOST_EXAMPLES));
    const answers = wordsOfArg(asks, space);
    const both = examples.flatMap((example) =>
      answers.slice(0, 1).map((it) => `${it}. ${example}`),
    );
    return [...clicks, ...typed([...answers, ...examples, ...both, ...inputsOf(space)])];
  }
  const requests = candidatesOf(bot, state.stack).flatMap(({ agent: member }) => {
    const ahead = wordsAtStart(member, state, space);
    const [request = ''] = requestsFor(member);
    return [...requestsFor(member), ...ahead.map((words) => `${request}. ${words}`)];
  });
  const silence = state.timer ? untilDue(state, now) : [];
  if (!wait?.always) return [...typed([...requests, UNFORESEEN]), ...clicks, ...silence];

  const lookahead = lookaheadFrom(bot, state, index + 1);
  const unoffered = lookahead.clicks.filter(
    (title) => !state.buttons.some((it) => it.title === title),
  );
  return [
    ...clicks,
    ...typed([
      ...(agent.type === 'ensemble' ? requests : []),
      ...wordsAhead(lookahead, space),
      ...lookahead.args.flatMap(({ variable }) => wordsOfArg(variable, space)),
      ...unoffered.map((title) => `/click: ${title}`),
      ...(lookahead.claims.length > 0 ? [] : ['Okay']),
      UNFORESEEN,
      'No',
    ]),
  ];
}

/** Ways to ask an ensemble for a member. */
function requestsFor(agent: Agent): string[] {
  const questions = agent.type === 'kb' ? agent.faq.map(({ question }) => question) : [];
  const examples = [...agent.examples, ...questions].slice(0, MOST_EXAMPLES);
  return examples.length > 0 ? examples : [titleOf(agent), agent.name.replaceAll('_', ' ')];
}

/** What must come with the message that starts an agent, since it won't be asked for. */
function wordsAtStart(agent: Agent, state: State, space: SearchSpace): string[] {
  const lookahead = lookaheadAtStart(space.bot, state, agent);
  const asked = agent.program.flatMap((step) => effectsOf(step).asks ?? []);
  const args = lookahead.args.filter(({ variable }) => !asked.includes(variable));
  return wordsAhead({ ...lookahead, args }, space);
}

/** Messages that settle what the steps ahead read: claims, args, or both at once. */
function wordsAhead({ claims, args, reads }: Lookahead, space: SearchSpace): string[] {
  const examples = claims.flatMap((claim) => claim.examples.slice(0, MOST_EXAMPLES));
  const isTested = (variable: string): boolean =>
    reads.includes(variable) &&
    space.reads.some(({ source, values }) => source === `arg:${variable}` && values.length > 0);
  const values = combinationsOf(
    args.filter(({ variable }) => isTested(variable)).map((arg) => wordsOfArg(arg.variable, space)),
  )
    .map((words) => words.join(', '))
    .filter(Boolean);
  const both = claims.flatMap(({ examples: [first] }) => values.map((it) => `${first}, ${it}`));
  return [...examples, ...values, ...inputsOf(space), ...both];
}

function wordsOfArg(variable: string, { bot, values }: SearchSpace): string[] {
  const schema = bot.variables.get(variable)?.schema;
  return (values.get(variable) ?? []).map((value) => wordsFor(value, schema));
}

/** Whole messages that a condition on `_user_input` looks for. */
function inputsOf({ reads }: SearchSpace): string[] {
  return reads
    .flatMap(({ source, values }) => (source === 'input' ? values : []))
    .filter((value) => value !== null)
    .map((value) =>
      Array.isArray(value) ? value.map((it) => wordsFor(it)).join('') : wordsFor(value),
    );
}

function typed(texts: string[]): Move[] {
  return distinct(texts.filter((text) => text.trim() !== '')).map((text) => ({
    kind: 'user',
    text,
  }));
}
