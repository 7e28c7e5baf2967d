import type { Topic } from '../../language/features.ts';
import type { Language } from '../../language/language.ts';
import type { ConceptMention } from '../../language/requests.ts';
import type { Agent } from '../../program/bot.ts';
import { effectsOf } from '../../program/effects.ts';
import type { Match } from './rank.ts';
import { labelsOf, shares, termsIn } from './topics.ts';

/** A high score says only that a message is about a flow. This says why it may not ask for it. */
export function doubtThatWanted(
  text: string,
  best: Match,
  matches: Match[],
  language: Language,
): string | undefined {
  if (!acts(best.agent)) return undefined;
  const action = otherAction(text, best.topic, language);
  if (action) return `nothing that the author wrote for it says "${action}"`;
  if (saysHalf(text, best, matches, language))
    return 'the message has only half of what the task is called';
  if (asksAbout(text, best, language)) return 'the message asks about a task, and not for it';
  return undefined;
}

/** An action that the message names, if the topic has none of them, by any word. */
function otherAction(text: string, topic: Topic, language: Language): string | undefined {
  const { wordsOf, termsOf, stem, requests } = language;
  const words = wordsOf(text);
  const own = termsIn(topic, language);
  const actions = requests.mentionsIn(words).filter(({ concept }) => concept.kind === 'action');
  const isKnown = ({ concept, start, end }: ConceptMention): boolean =>
    own.has(stem(concept.name)) ||
    termsOf(words.slice(start, end).join(' ')).every((term) => own.has(term));
  return actions.some(isKnown) ? undefined : actions[0]?.concept.name;
}

/** For "Cancel a membership", neither "keep my membership" nor "cancel my class" is enough. */
function saysHalf(text: string, best: Match, matches: Match[], language: Language): boolean {
  const actions = actionsOf(best.agent, language);
  if (actions.length === 0) return false;
  const own = termsIn(best.topic, language);
  const said = [...termsIn({ texts: [text] }, language)];
  const [shared, ...more] = said.filter((term) => own.has(term));
  if (shared === undefined || more.length > 0) return false;
  if (!shares({ texts: [text] }, actions, 'action', language))
    return termsIn({ texts: labelsOf(best.agent) }, language).has(shared);
  // An unknown word may be another name for the task's object, but another task's word is not.
  const others = matches
    .filter(({ passage }) => !passage)
    .map(({ topic }) => termsIn(topic, language));
  return said.some((term) => term !== shared && others.some((terms) => terms.has(term)));
}

/** "Is it safe to send money?" is no request, unless the flow's examples are such questions. */
function asksAbout(text: string, match: Match, language: Language): boolean {
  const { agent, topic } = match;
  const { isQuestion, requests } = language;
  const { isWish, isRemark, conceptsOf, withPlainNegations } = requests;
  if (isWish(text)) return false;
  const isAlike = (own: string): boolean => isRemark(own) && isQuestion(own) === isQuestion(text);
  const isAside = isRemark(text) ? !topic.texts.some(isAlike) : onlyMentions(text, match, language);
  if (isAside && changesThings(agent, language)) return true;
  const aspects = isQuestion(text) ? conceptsOf(withPlainNegations(text), 'aspect') : [];
  return aspects.length > 0 && !shares(topic, aspects, 'aspect', language);
}

/** In "skip the transfer" and "I hate tea", a word that the topic lacks governs the only one it has. */
function onlyMentions(text: string, { agent, topic }: Match, language: Language): boolean {
  // A number is mostly a value for the task, and `saysHalf` judges a task that is named for an action.
  if (/\p{N}/u.test(text) || actionsOf(agent, language).length > 0) return false;
  const own = termsIn({ texts: [...topic.texts, ...topic.hints] }, language);
  const termsOf = (part: string): string[] => [...termsIn({ texts: [part] }, language)];
  const byWord = language.wordsOf(text).map(termsOf);
  const first = byWord.find(({ length }) => length > 0) ?? [];
  const isOwn = (term: string): boolean => own.has(term);
  return !first.some(isOwn) && termsOf(text).filter(isOwn).length === 1;
}

/** The actions that an agent is named for. */
function actionsOf(agent: Agent, { requests }: Language): string[] {
  return labelsOf(agent).flatMap((label) => requests.conceptsOf(label, 'action'));
}

function changesThings(agent: Agent, language: Language): boolean {
  const calls = agent.program.map((step) => effectsOf(step).call);
  const isConfirmed = calls.some((call) => call?.kind === 'tool' && call.confirm !== undefined);
  return isConfirmed || actionsOf(agent, language).length > 0;
}

/** A flow that only says something is an answer, as a FAQ's is. */
function acts({ type, args, program }: Agent): boolean {
  return type === 'flow' && (args.length > 0 || program.some((step) => effectsOf(step).call));
}
