import { memo } from '../../collections.ts';
import { isJsonObject, type JsonSchema } from '../../json/json.ts';
import { requestSpaceOf, type Topic, type RequestSpace } from '../../language/features.ts';
import type { Language } from '../../language/language.ts';
import type { Concept } from '../../language/requests.ts';
import { topicOf } from '../../language/similarity.ts';
import { spaced } from '../../language/words.ts';
import { delegatesOf, type Agent, type CompiledBot, type KbAgent } from '../../program/bot.ts';
import type { Passage } from '../ports.ts';
import { newState } from '../state.ts';
import { factsOf, type Candidate } from './candidates.ts';
import { lookaheadAtStart, startsByWaiting } from './lookahead.ts';

/* All that the author wrote about what an agent or a passage is for. */

/** By the agents, which stay the same from turn to turn in each of a bot's languages. */
const spacesOf = memo<CompiledBot['agents'], Map<Language, RequestSpace>>(() => new Map());

/** Made once for a bot, so that a word has one weight whichever members are candidates. */
export function spaceOf(bot: CompiledBot, language: Language): RequestSpace {
  const spaces = spacesOf(bot.agents);
  const space = spaces.get(language) ?? requestSpaceOf(allTopicsOf(bot), language);
  spaces.set(language, space);
  return space;
}

function allTopicsOf(bot: CompiledBot): Topic[] {
  const agents = [...bot.agents.values()];
  const members = new Set(agents.flatMap(delegatesOf));
  return agents
    .filter(({ name }) => members.has(name))
    .flatMap((agent) => [
      topicOfMember(bot, { agent, within: [] }),
      ...(agent.type === 'kb' ? agent.faq : []).map(({ question, answer }) =>
        topicOfPassage({ question, text: answer }),
      ),
    ]);
}

/** An agent's topics, by the nested ensembles that it is reached through. */
const topicsOf = memo<Agent, Map<string, Topic>>(() => new Map());

export function topicOfMember(
  bot: CompiledBot,
  { agent, within }: Pick<Candidate, 'agent' | 'within'>,
): Topic {
  const key = JSON.stringify(within.map(({ name }) => name));
  const known = topicsOf(agent).get(key);
  if (known) return known;

  const { claims, args, clicks } = lookaheadAtStart(bot, newState(''), agent);
  const owners = [agent, ...within];
  const topic = topicOf(
    [
      ...owners.flatMap((each) => [...labelsOf(each), ...each.examples]),
      ...factsOf(agent),
      ...(startsByWaiting(agent) ? claims : []).flatMap(({ examples }) => examples),
      ...clicks,
    ],
    [
      // A name in a label or a fact is the agent's subject, where one in an example is just a value.
      ...owners.flatMap(labelsOf),
      ...factsOf(agent),
      ...args.flatMap(({ name, schema }) => [spaced(name), ...wordingOf(schema)]),
    ],
  );
  topicsOf(agent).set(key, topic);
  return topic;
}

/** Before any search, a kb agent stands for all the questions of its FAQ. */
export function wholeTopicOf(bot: CompiledBot, agent: Agent): Topic {
  return agent.type === 'kb' ? topicOfKb(agent) : topicOfMember(bot, { agent, within: [] });
}

const topicOfKb = memo((agent: KbAgent) => {
  const questions = agent.faq.map(({ question }) => question);
  return topicOf([...labelsOf(agent), ...agent.examples, ...factsOf(agent), ...questions]);
});

export function topicOfPassage({
  question,
  heading,
  text,
}: Pick<Passage, 'question' | 'heading' | 'text'>): Topic {
  const subject = question ?? heading ?? '';
  return topicOf([subject], [subject, text]);
}

/** The terms of a topic's texts, and the concepts that they name. */
export function termsIn({ texts }: Pick<Topic, 'texts'>, language: Language): Set<string> {
  const { wordsOf, isStopWord, stem, requests } = language;
  return new Set(
    texts
      .map(wordsOf)
      .flatMap((words) => [
        ...words.filter((word) => !isStopWord(word) && !requests.isLight(word)).map(stem),
        ...requests.mentionsIn(words).map(({ concept }) => stem(concept.name)),
      ]),
  );
}

/** Whether the topic's texts name one of these concepts. */
export function shares(
  { texts }: Pick<Topic, 'texts'>,
  concepts: string[],
  kind: Concept['kind'],
  { requests }: Language,
): boolean {
  const isAmong = (name: string): boolean => concepts.includes(name);
  return concepts.length > 0 && texts.some((text) => requests.conceptsOf(text, kind).some(isAmong));
}

export function labelsOf({ name, title, description }: Agent): string[] {
  return [spaced(name), title, description];
}

function wordingOf({ title, description, enum: choices, items, type }: JsonSchema): string[] {
  const anyNumber = type === 'number' || type === 'integer' ? '0' : null;
  const texts = [title, description, choices, anyNumber]
    .flat()
    .filter((text) => typeof text === 'string');
  return isJsonObject(items) ? [...texts, ...wordingOf(items)] : texts;
}
