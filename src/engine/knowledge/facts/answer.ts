import { memo } from '../../../collections.ts';
import { listed, quote } from '../../../diagnostics/report.ts';
import { own } from '../../../json/json.ts';
import type { Language, FactVocabulary } from '../../../language/language.ts';
import type { KbAgent } from '../../../program/bot.ts';
import {
  isVariable,
  keyOf,
  namesOf,
  patternsOf,
  relationsOf,
  type Reasoning,
  type Triple,
} from '../../../program/facts.ts';
import { readerFor } from '../../model/call.ts';
import type { StoredFacts } from '../../ports.ts';
import { composed, phrase } from '../../speech.ts';
import type { Turn } from '../../turn.ts';
import { MOST_STEPS, prove } from './prove.ts';
import {
  extractByModel,
  namesIn,
  parseFact,
  readByModel,
  readOffline,
  sentencesOf,
} from './read.ts';

interface FactAnswer {
  text: string;
  verdict: 'yes' | 'unknown' | 'learnt';
  /** The facts that the answer follows from, as sentences. */
  proof: string[];
}

const MOST_ANSWERS = 20;
const MOST_LEARNT = 10_000;
const MAX_FACT_LENGTH = 1000;
const SENTENCES_PER_CALL = 40;
const CALLS_PER_TURN = 20;

/** The sentences that each agent has already warned about. */
const warnedOf = memo<Reasoning, Set<string>>(() => new Set());

/** Undefined when the agent has no facts, or the message is not about them. */
export async function answerFromFacts(
  turn: Turn,
  agent: KbAgent,
  question: string,
): Promise<FactAnswer | undefined> {
  const { reasoning } = agent;
  if (!reasoning) return undefined;
  const { language } = turn.reader;
  const store = await turn.ports.facts.open(turn.warn);
  const extracted = await factsInProse(turn, agent, reasoning, store);
  const facts = [...reasoning.facts, ...extracted, ...learntBy(turn, agent, store)];
  const known = vocabularyOf(facts, reasoning, language);

  const caller = readerFor(turn, agent);
  const reading = caller
    ? await readByModel(turn, caller, question, known)
    : readOffline(question, known, language);
  if (reading && 'stated' in reading) {
    // Only a user may teach facts. A model that calls this agent as a tool may not.
    const isUsers = turn.state.message?.text === question;
    return reasoning.learn && isUsers ? learn(turn, agent, reading.stated, store) : undefined;
  }

  const asked = reading && keyOf(reading.query[1], language);
  const relation = known.relations.find((each) => keyOf(each, language) === asked);
  if (reading && relation) {
    return answerQuery(turn, [reading.query[0], relation, reading.query[2]], facts, reasoning);
  }
  const hasPassages = agent.faq.length + agent.sources.length > 0;
  if (
    hasPassages ||
    (!reading && (caller || namesIn(question, known.names, language).length < 2))
  ) {
    return undefined;
  }
  const missing = reading ? quote(reading.query[1]) : `the relation in ${quote(question)}`;
  const relations = listed(known.relations.map(quote), 'and') || 'none';
  turn.warn(
    `No fact or rule of "${agent.name}" gives ${missing}. It knows ${relations}. Add a rule that concludes it from those.`,
  );
  return unknownAnswer(turn);
}

function vocabularyOf(facts: Triple[], { rules }: Reasoning, language: Language): FactVocabulary {
  const triples = [...patternsOf(rules), ...facts];
  return { relations: relationsOf(triples, language), names: namesOf(triples, language) };
}

/** The facts in the author's prose. A model extracts them once, and the grammar is the fallback. */
async function factsInProse(
  turn: Turn,
  agent: KbAgent,
  reasoning: Reasoning,
  store: StoredFacts,
): Promise<Triple[]> {
  const { facts, prose } = reasoning;
  const { language } = turn.reader;
  const { relations } = vocabularyOf(facts, reasoning, language);
  const extracted = (sentence: string): Triple[] | undefined =>
    store.extracted({ sentence, relations });

  const caller = readerFor(turn, agent);
  const pending = [...new Set(prose)].filter((sentence) => !extracted(sentence));
  for (let calls = 0; caller && pending.length > 0 && calls < CALLS_PER_TURN; calls += 1) {
    const batch = pending.splice(0, SENTENCES_PER_CALL);
    const known = vocabularyOf(
      [...facts, ...prose.flatMap((each) => extracted(each) ?? [])],
      reasoning,
      language,
    );
    const triples = await extractByModel(turn, caller, batch, known);
    if (!triples) break;
    for (const [at, sentence] of batch.entries()) {
      await store.saveExtracted({ sentence, relations }, triples[at] ?? []);
    }
  }

  const warned = warnedOf(reasoning);
  const parse = (sentence: string): Triple[] => {
    const fact = parseFact(sentence, relations, language);
    if (fact) return [fact];
    if (!warned.has(sentence)) turn.warn(unreadableWarning(agent, sentence, relations));
    warned.add(sentence);
    return [];
  };
  return prose.flatMap((text) => {
    const triples = extracted(text) ?? [];
    return triples.length > 0 ? triples : sentencesOf(text).flatMap(parse);
  });
}

function unreadableWarning(agent: KbAgent, sentence: string, relations: string[]): string {
  const cause =
    relations.length > 0
      ? 'it is not two names around a relation that a rule or a triple has'
      : 'there are no rules or triples to tell which words are a relation';
  return `"${agent.name}" drew no fact from ${quote(sentence)}: ${cause}. Write it as [subject, relation, object], or add "rules" that use its relation.`;
}

function answerQuery(turn: Turn, query: Triple, facts: Triple[], { rules }: Reasoning): FactAnswer {
  const { language } = turn.reader;
  const { answers, hasMore, gaveUp } = prove(query, facts, rules, MOST_ANSWERS, language);
  if (gaveUp) {
    turn.warn(
      `Reasoning about ${quote(query.join(' '))} stopped after ${MOST_STEPS} steps, and may have missed an answer. Narrow the rules: look first for conditions that share no variable, and for very long chains.`,
    );
  }
  if (answers.length === 0) return unknownAnswer(turn);

  const proof = [...new Set(answers.flatMap((answer) => answer.proof))];
  const found = answers.map(({ fact }) => fact);
  const isDerived = found.some((fact) => !proof.includes(fact));
  const parts = (value: (text: string) => string): string[] =>
    query.some(isVariable)
      ? [
          value(asSentences(turn, found)),
          ...(hasMore ? [phrase(turn, 'facts_more')] : []),
          ...(isDerived
            ? [phrase(turn, 'facts_because', { proof: value(asSentences(turn, proof)) })]
            : []),
        ]
      : [phrase(turn, 'facts_yes', { proof: value(asSentences(turn, proof)) })];
  const text = composed(turn, (value) => parts(value).join(' '));
  return { text, verdict: 'yes', proof: proof.map((fact) => fact.join(' ')) };
}

function unknownAnswer(turn: Turn): FactAnswer {
  return { text: phrase(turn, 'facts_unknown'), verdict: 'unknown', proof: [] };
}

function learntBy({ state }: Turn, { name, reasoning }: KbAgent, store: StoredFacts): Triple[] {
  if (reasoning?.learn === 'bot') return store.learnt(name);
  return reasoning?.learn === 'conversation' ? (own(state.facts ?? {}, name) ?? []) : [];
}

async function learn(
  turn: Turn,
  agent: KbAgent,
  triples: Triple[],
  store: StoredFacts,
): Promise<FactAnswer | undefined> {
  const idOf = (fact: Triple): string =>
    fact.map((term) => keyOf(term, turn.reader.language)).join('\n');
  const stated = triples.filter((fact) => fact.join(' ').length <= MAX_FACT_LENGTH);
  if (stated.length === 0) return undefined;
  const before = learntBy(turn, agent, store);
  const had = new Set(before.map(idOf));
  const added = stated.filter((fact) => !had.has(idOf(fact)));
  if (before.length + added.length > MOST_LEARNT) {
    turn.warn(`"${agent.name}" learns no more than ${MOST_LEARNT} facts, and has reached that.`);
    return undefined;
  }

  if (agent.reasoning?.learn === 'bot') await store.saveLearnt(agent.name, added);
  else turn.state.facts = { ...turn.state.facts, [agent.name]: [...before, ...added] };
  const text = phrase(turn, 'facts_learnt', { facts: asSentences(turn, stated) });
  return { text, verdict: 'learnt', proof: stated.map((fact) => fact.join(' ')) };
}

function asSentences({ reader }: Turn, facts: Triple[]): string {
  return facts.map((fact) => reader.language.facts.asSentence(fact.join(' '))).join(' ');
}
