import type { Claim } from '../../spec/expression.ts';
import { termsOf } from '../../spec/terms.ts';
import { readArg } from '../args.ts';
import type { Heard, Request, State } from '../state.ts';
import type { OpenArg } from './openings.ts';
import { matcherOf } from './similarity.ts';
import {
  answers,
  verdicts,
  type Meaning,
  type Option,
  type Situation,
  type Task,
} from './situation.ts';
import { isCancelling, isClearNo, isClearYes, isNegated } from './yes-no.ts';

const ENOUGH_TO_ROUTE = 0.2;
const ENOUGH_TO_CLAIM = 0.4;

/** An open question takes nearly any words, so only a close match leads away from it. */
const ENOUGH_TO_INTERRUPT = 0.5;
const TOO_CLOSE_TO_CALL = 0.9;

/** Understanding without a model: by examples, descriptions and names. */
export function understandOffline(state: State, { text, task, options }: Situation): Meaning {
  const heard = task && heardOffline(state, task, text);
  const claimed = heard !== undefined && Object.values(heard.claims).includes(true);
  if (heard && (claimed || task.question === undefined)) {
    return { intent: 'continue', heard, requests: [] };
  }
  if (task && isCancelling(text)) return { intent: 'cancel', requests: [] };

  const likeliest = rank(text, options, task ? ENOUGH_TO_INTERRUPT : ENOUGH_TO_ROUTE);
  const requests = likeliest.map((option) => requestOffline(state, option, text));
  if (requests.length > 0) return { intent: requests.length > 1 ? 'ambiguous' : 'route', requests };

  const isAnswer = task?.openings.claims.length === 0 || isClearYes(text) || isClearNo(text);
  return heard && isAnswer ? { intent: 'continue', heard, requests: [] } : { intent: 'none' };
}

export function requestOffline(state: State, option: Option, text: string): Request {
  const { path, passages } = option;
  const [best] = passages;
  if (answers(best)) return { path, text, answer: { text: best.text, sources: [best.source] } };
  return { path, text, heard: heardOffline(state, option, text) };
}

export function heardOffline(state: State, task: Task, text: string): Heard {
  const { claims } = task.openings;
  const made = claimsMade(claims, text);
  const asked = claims.length === 0 ? argAskedFor(state, task) : undefined;
  return {
    args: asked ? { [asked.variable]: text.trim() } : {},
    claims: verdicts(task.openings, made),
  };
}

/** The best option, with any that are as good. */
function rank(text: string, options: Option[], floor: number): Option[] {
  const matcher = matcherOf(options.map(textsOf));
  const scores = matcher.scores(text);
  const scored = options.map((option, at) => {
    if (option.agent.type !== 'kb') return { option, score: scores[at] ?? 0 };
    const [best] = option.passages;
    if (!answers(best)) return { option, score: 0 };
    return {
      option,
      score: best.question === undefined ? best.score / 2 : matcher.compare(text, best.question),
    };
  });
  const best = Math.max(0, ...scored.map(({ score }) => score));
  return scored
    .filter(({ score }) => score >= floor && score >= best * TOO_CLOSE_TO_CALL)
    .map(({ option }) => option)
    .slice(0, 4);
}

function textsOf({ agent, within, openings }: Option): string[] {
  return [
    ...[agent, ...within].flatMap(({ name, description, examples }) => [
      name.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2'),
      description,
      ...examples,
    ]),
    ...openings.claims.flatMap(({ examples }) => examples),
  ];
}

function claimsMade(claims: Claim[], text: string): string[] {
  for (const isKind of [isClearYes, isClearNo]) {
    const alike = isKind(text) ? claims.filter(({ examples }) => examples.some(isKind)) : [];
    if (alike.length > 0) return alike.map(({ id }) => id);
  }
  // "I don't want a refund" has all the words of "I want a refund", and "yes, but" those of "yes".
  const comparable = claims.map(({ examples }) =>
    examples.filter((example) => isNegated(example) === isNegated(text) && !isClearYes(example)),
  );
  const scores = matcherOf(comparable).scores(text);
  const best = Math.max(ENOUGH_TO_CLAIM, ...scores);
  return claims.filter((_, at) => scores[at] === best).map(({ id }) => id);
}

/** The arg that a question is most likely after: one that it names, or one that is read next. */
function argAskedFor(state: State, { openings, question }: Task): OpenArg | undefined {
  if (question === undefined) return undefined;
  const asked = new Set(termsOf(question));
  const isNamed = ({ name }: OpenArg): boolean => termsOf(name).some((term) => asked.has(term));
  const isRead = ({ variable }: OpenArg): boolean => openings.reads.includes(variable);
  const empty = openings.args.filter(({ variable }) => readArg(state, variable) === null);
  return (
    empty.find(isNamed) ??
    empty.find(isRead) ??
    openings.args.find(isNamed) ??
    empty[0] ??
    openings.args.find(isRead)
  );
}
