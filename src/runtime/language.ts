import { memo } from '../collections.ts';
import { listed } from '../diagnostics/report.ts';
import type { TurnEvent } from '../engine/events.ts';
import { evaluateText, evaluateTitles } from '../engine/evaluate.ts';
import { currentTask, draftOf, secretAskedFor, userWaitOf, type State } from '../engine/state.ts';
import type { Input } from '../engine/turn.ts';
import { detectLanguage, vocabularyOf, type Vocabulary } from '../language/detect.ts';
import { languageOf } from '../language/packs.ts';
import { indexOf, type BotLanguage, type CompiledBot } from '../program/bot.ts';
import { codeOf, findLanguage, inLanguage, textKey, translated } from '../program/languages.ts';
import { UsageError } from './errors.ts';

/* Which of a bot's languages a conversation is in. */

const CLICK = /^\s*\/click:/;

/** How many words that only the other language has it takes to change to it. */
const LEAST_WORDS = { usually: 2, inFreeText: 3 };

/** The tag of the bot's language that serves the host's. Throws a `UsageError` if it has none. */
export function hostTag(bot: CompiledBot, wanted: string): string {
  const tag = typeof wanted === 'string' ? spokenTag(bot, wanted) : undefined;
  if (tag !== undefined) return tag;
  const tags = bot.languages?.map((each) => each.tag) ?? [codeOf(bot.locale)];
  throw new UsageError(
    `The bot has no language ${JSON.stringify(wanted)}. It has ${listed(tags, 'and')}. Use one of those, or add to its \`languages\`.`,
  );
}

/** The tag of the bot's language that serves this one, if any does. */
export function spokenTag(bot: CompiledBot, wanted: string): string | undefined {
  if (bot.languages) return findLanguage(bot, wanted)?.tag;
  return codeOf(wanted) === codeOf(bot.locale) ? bot.locale : undefined;
}

/** The language of the next turn: the host's, or else the one that the user last clearly wrote in. */
export function languageFor(bot: CompiledBot, state: State, input: Input): State['language'] {
  const isChosen = state.language?.from === 'host' && findLanguage(bot, state.language.tag);
  if (!bot.languages || isChosen || input.kind !== 'message') return state.language;
  if (isClick(state, input.text) || secretAskedFor(state) !== undefined) return state.language;
  const tag = otherLanguageOf(input.text, bot, state)?.tag;
  return tag === undefined ? state.language : { tag, from: 'user' };
}

/** The language that a message is clearly in, unless that is the conversation's already. */
function otherLanguageOf(text: string, bot: CompiledBot, state: State): BotLanguage | undefined {
  const isFirst = state.transcript.every(({ kind }) => kind !== 'user');
  const vocabularies = vocabulariesOf(bot);
  const languages = [...vocabularies.keys()];
  const { locale } = inLanguage(bot, state.language?.tag);
  const current = languages.find(({ tag }) => codeOf(tag) === codeOf(locale));
  const [quoted, ...others] = languages.filter((each) => isRequestIn(each, text));
  const isQuoted = quoted && others.length === 0 && (isFirst || /\S\s+\S/.test(text));
  const { language, lead = 0 } = isQuoted
    ? { language: quoted, lead: Infinity }
    : (detectLanguage(text, vocabularies, current) ?? {});
  if (!language || language === current) return undefined;

  const { isClearYes, isClearNo, isThanks, isGreeting } = languageOf(language.locale);
  // People borrow these from any language.
  if (!isFirst && [isClearYes, isClearNo, isThanks].some((is) => is(text))) return undefined;
  const least = wantsFreeText(bot, state) ? LEAST_WORDS.inFreeText : LEAST_WORDS.usually;
  return lead >= least || (isFirst && isGreeting(text)) ? language : undefined;
}

function isRequestIn(language: BotLanguage, text: string): boolean {
  return requestsOf(language).has(languageOf(language.locale).normalize(text));
}

/** The examples and FAQ questions that are written in a language. */
const requestsOf = memo(({ agents, locale, texts }: BotLanguage): Set<string> => {
  const written = new Set(texts.values());
  const requests = [...agents.values()].flatMap((agent) => [
    ...agent.examples,
    ...(agent.type === 'kb' ? agent.faq.map(({ question }) => question) : []),
  ]);
  return new Set(requests.filter((each) => written.has(each)).map(languageOf(locale).normalize));
});

/**
 * A click on a button by its title in another language is a click on that button. The user may
 * still see it so after a change, and a program or a test may know only the author's titles.
 */
export function withCurrentTitle(bot: CompiledBot, { buttons }: State, input: Input): Input {
  const { language, languages = [] } = bot;
  if (!language || input.kind !== 'message' || !isClick({ buttons }, input.text)) return input;
  const clicked = textKey(input.text.replace(CLICK, '')).toLowerCase();
  const isClicked = (title: string): boolean => textKey(title).toLowerCase() === clicked;
  if (buttons.some(({ title, request }) => request && isClicked(title))) return input;
  if ([...language.texts.values()].some(isClicked)) return input;

  const titles = languages.flatMap(({ texts }) =>
    [...texts].flatMap(([source, text]) => (isClicked(text) ? translated(bot, source) : [])),
  );
  const title = titles.find((each) => buttons.some((button) => button.title === each)) ?? titles[0];
  return title === undefined ? input : { ...input, text: `/click: ${title}` };
}

/** The bot in the language that a turn was in, for what an interface adds to its reply. */
export function botOfTurn(bot: CompiledBot, events: TurnEvent[]): CompiledBot {
  return inLanguage(bot, events.findLast((event) => event.type === 'end')?.language);
}

/** Words can't tell regions apart, so the first of each language stands for it. */
const vocabulariesOf = memo(({ languages = [] }: CompiledBot): Map<BotLanguage, Vocabulary> => {
  const distinct = languages.filter(
    (one) => languages.find(({ tag }) => codeOf(tag) === codeOf(one.tag)) === one,
  );
  return new Map(distinct.map((each) => [each, vocabularyOf(each.locale, each.texts.values())]));
});

function isClick({ buttons }: Pick<State, 'buttons'>, text: string): boolean {
  const typed = text.trim().toLowerCase();
  return CLICK.test(text) || buttons.some(({ title }) => title.toLowerCase() === typed);
}

/** An answer to such a question is often a name, an address or a title, in any language. */
function wantsFreeText(bot: CompiledBot, { stack }: State): boolean {
  const frame = stack.at(-1);
  const agent = frame && bot.agents.get(frame.agent);
  const step = agent?.program[indexOf(agent, frame?.at ?? '')];
  if (step?.op !== 'ask') return false;
  const { type = 'string', enum: members, format } = bot.variables.get(step.variable)?.schema ?? {};
  return type === 'string' && members === undefined && format === undefined;
}

/**
 * A `bot` step's question is kept to be asked again, so it is put into the new language. An `ask`
 * words its question each time. So does a confirmation, which takes no yes to other words.
 */
export function withLanguage(bot: CompiledBot, before: State, language: State['language']): State {
  if (!bot.languages || !language || language === before.language) return before;
  const state = { ...draftOf(before), language };
  const view = inLanguage(bot, language.tag);
  if (view === inLanguage(bot, before.language?.tag)) return state;
  for (const [depth, frame] of state.stack.entries()) {
    const [agent, wait] = [view.agents.get(frame.agent), userWaitOf(frame)];
    const step = agent?.program[indexOf(agent, wait?.question?.step ?? '')];
    if (!wait || step?.op !== 'say') continue;
    // As its own task sees the conversation, without what a digression has changed.
    const stack = state.stack.slice(0, depth + 1);
    const values = { ...state.values, ...currentTask(stack)[0]?.savedArgs };
    const environment = { bot: view, state: { ...state, stack, values } };
    const text = evaluateText(environment, step.text);
    wait.question = { text, buttons: evaluateTitles(environment, step.buttons), step: step.id };
  }
  return state;
}
