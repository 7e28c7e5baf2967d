import { listed, quote } from '../../../diagnostics/report.ts';
import { own } from '../../../json/json.ts';
import type { KbAgent } from '../../../program/bot.ts';
import { isVariable, keyOf, type Reasoning, type Triple } from '../../../program/facts.ts';
import { readerFor } from '../../model/call.ts';
import type { KeptFacts } from '../../ports.ts';
import { phrase } from '../../speech.ts';
import type { Turn } from '../../turn.ts';
import { readByModel, type Reading } from './by-model.ts';
import { factByWords, namesIn, queryByWords, sentencesOf, type Vocabulary } from './by-words.ts';
import { factsInProse, vocabularyOf } from './prose.ts';
import { MOST_STEPS, prove } from './prove.ts';

export interface FactAnswer {
  text: string;
  verdict: 'yes' | 'unknown' | 'learnt';
  /** The facts that the answer rests on, as sentences. */
  proof: string[];
}

const MOST_ANSWERS = 20;
const MOST_LEARNT = 10_000;
/** In characters: of a message that is read by its words, and of a fact that is learnt. */
const LONGEST = 1000;

/** Undefined when the agent has no facts, or the message is not about them. */
export async function answerFromFacts(
  turn: Turn,
  agent: KbAgent,
  question: string,
): Promise<FactAnswer | undefined> {
  const { reasoning } = agent;
  if (!reasoning) return undefined;
  const kept = await turn.ports.facts.open(turn.warn);
  const drawn = await factsInProse(turn, agent, reasoning, kept);
  const facts = [...reasoning.facts, ...drawn, ...learntBy(turn, agent, kept)];
  const known = vocabularyOf(facts, reasoning);

  const caller = readerFor(turn, agent);
  const reading = caller
    ? await readByModel(turn, caller, question, known)
    : readByWords(question, known);
  if (reading && 'stated' in reading) {
    // What a model puts to the agent as a tool is not the user's word.
    const isUsers = turn.state.message?.text === question;
    return reasoning.learn && isUsers ? learn(turn, agent, reading.stated, kept) : undefined;
  }

  const asked = reading && keyOf(reading.query[1]);
  const relation = known.relations.find((each) => keyOf(each) === asked);
  if (reading && relation) {
    return answerQuery(turn, [reading.query[0], relation, reading.query[2]], facts, reasoning);
  }
  const hasPassages = agent.faq.length + agent.sources.length > 0;
  if (hasPassages || (!reading && (caller || namesIn(question, known.names).length < 2))) {
    return undefined;
  }
  const missing = reading ? quote(reading.query[1]) : `the relation in ${quote(question)}`;
  const relations = listed(known.relations.map(quote), 'and') || 'none';
  turn.warn(
    `No fact or rule of "${agent.name}" gives ${missing}. It knows ${relations}. Add a rule that concludes it from those.`,
  );
  return cannotShow(turn);
}

function readByWords(message: string, known: Vocabulary): Reading | undefined {
  if (message.length > LONGEST) return undefined;
  const query = queryByWords(message, known);
  if (query) return { query };
  const sentences = sentencesOf(message).map((each) => factByWords(each, known.relations));
  const stated = sentences.filter((fact) => fact !== undefined);
  return stated.length > 0 ? { stated } : undefined;
}

function answerQuery(turn: Turn, query: Triple, facts: Triple[], { rules }: Reasoning): FactAnswer {
  const { answers, hasMore, gaveUp } = prove(query, facts, rules, MOST_ANSWERS);
  if (gaveUp) {
    turn.warn(
      `Reasoning about ${quote(query.join(' '))} stopped after ${MOST_STEPS} steps, and may have missed an answer. Narrow the rules: look first for conditions that share no variable, and for very long chains.`,
    );
  }
  if (answers.length === 0) return cannotShow(turn);

  const proof = [...new Set(answers.flatMap((answer) => answer.proof))];
  const found = answers.map(({ fact }) => fact);
  const isDerived = found.some((fact) => !proof.includes(fact));
  const parts = query.some(isVariable)
    ? [
        inWords(found),
        ...(hasMore ? [phrase(turn, 'facts_more')] : []),
        ...(isDerived ? [phrase(turn, 'facts_because', { proof: inWords(proof) })] : []),
      ]
    : [phrase(turn, 'facts_yes', { proof: inWords(proof) })];
  return { text: parts.join(' '), verdict: 'yes', proof: proof.map((fact) => fact.join(' ')) };
}

function cannotShow(turn: Turn): FactAnswer {
  return { text: phrase(turn, 'facts_unknown'), verdict: 'unknown', proof: [] };
}

function learntBy({ state }: Turn, { name, reasoning }: KbAgent, kept: KeptFacts): Triple[] {
  if (reasoning?.learn === 'bot') return kept.learnt(name);
  return reasoning?.learn === 'conversation' ? (own(state.facts ?? {}, name) ?? []) : [];
}

async function learn(
  turn: Turn,
  agent: KbAgent,
  triples: Triple[],
  kept: KeptFacts,
): Promise<FactAnswer | undefined> {
  const idOf = (fact: Triple): string => fact.map(keyOf).join('\n');
  const stated = triples.filter((fact) => fact.join(' ').length <= LONGEST);
  if (stated.length === 0) return undefined;
  const before = learntBy(turn, agent, kept);
  const had = new Set(before.map(idOf));
  const news = stated.filter((fact) => !had.has(idOf(fact)));
  if (before.length + news.length > MOST_LEARNT) {
    turn.warn(`"${agent.name}" learns no more than ${MOST_LEARNT} facts, and has reached that.`);
    return undefined;
  }

  if (agent.reasoning?.learn === 'bot') await kept.keepLearnt(agent.name, news);
  else turn.state.facts = { ...turn.state.facts, [agent.name]: [...before, ...news] };
  const text = phrase(turn, 'facts_learnt', { facts: inWords(stated) });
  return { text, verdict: 'learnt', proof: stated.map((fact) => fact.join(' ')) };
}

function inWords(facts: Triple[]): string {
  return facts
    .map((fact) => `${fact.join(' ').replace(/^the /, 'The ').replace(/\.$/, '')}.`)
    .join(' ');
}
