import { spaced } from '../../language/words.ts';
import type { CompiledBot } from '../../program/bot.ts';
import type { TaskRequest } from '../request.ts';
import type { State } from '../state.ts';
import { memberOf, summaryOf } from './candidates.ts';

type Button = State['buttons'][number];

const MOST_CHARACTERS = 40;
/** An example with a number or a name in it would put words in the user's mouth. */
const HAS_VALUE = /\p{N}| \p{Lu}\p{L}/u;

/** A short title for each request. They differ from each other, and from those that are `taken`. */
export function titlesOf(
  bot: CompiledBot,
  requests: TaskRequest[],
  taken: string[] = [],
): string[] {
  const lists = requests.map((request) => possibleTitles(bot, request));
  const used = new Set(taken.map(plain));
  return lists.map((own, at) => {
    const others = new Set(lists.flatMap((list, other) => (other === at ? [] : list.map(plain))));
    const isFree = (title: string): boolean => !used.has(plain(title));
    // A title that two members share says nothing of either.
    const title =
      own.find((each) => isFree(each) && !others.has(plain(each))) ??
      own.find(isFree) ??
      `${own[0] ?? ''} (${at + 1})`;
    used.add(plain(title));
    return title;
  });
}

/** The best first. */
function possibleTitles(bot: CompiledBot, request: TaskRequest): string[] {
  const agent = memberOf(bot, request);
  const { title, description, examples, name } = agent;
  const summary = description && summaryOf(agent);
  const [sentence = ''] = summary.split(/(?<=[.!?]) (?=\p{Lu})/u);
  // An example of a kb agent is one question among many.
  const general = agent.type === 'kb' ? [] : examples.filter((each) => !HAS_VALUE.test(each));
  const short = [summary, sentence, ...general];
  return [
    request.answer?.question ?? '',
    title,
    ...short.filter(({ length }) => length <= MOST_CHARACTERS),
    spaced(name).replace(/^\p{Ll}/u, (first) => first.toUpperCase()),
  ]
    .map((each) => each.replace(/\s+/g, ' ').trim())
    .filter(Boolean);
}

/** Whether a request says no more than what its member is called. */
export function isTitleOnly(bot: CompiledBot, request: TaskRequest): boolean {
  return !request.answer && possibleTitles(bot, request).includes(request.text);
}

/** The title that a button had in 0.1.0. Programs and tests may still use it. */
export function earlierTitleOf(bot: CompiledBot, { title, request }: Button): string {
  const agent = bot.agents.get(request?.path.at(-1) ?? '');
  return agent ? summaryOf(agent) : title;
}

/** The button on offer that has this title, or had it. */
export function buttonTitled(
  bot: CompiledBot,
  { buttons }: State,
  title: string,
): Button | undefined {
  return (
    buttons.find((button) => button.title === title) ??
    buttons.find((button) => button.request && plain(earlierTitleOf(bot, button)) === plain(title))
  );
}

function plain(title: string): string {
  return title
    .trim()
    .toLowerCase()
    .replace(/[.!?]$/, '');
}
