import { memo } from '../../../collections.ts';
import { quote } from '../../../diagnostics/report.ts';
import type { KbAgent } from '../../../program/bot.ts';
import {
  namesOf,
  patternsOf,
  relationsOf,
  type Reasoning,
  type Triple,
} from '../../../program/facts.ts';
import { readerFor } from '../../model/call.ts';
import type { KeptFacts } from '../../ports.ts';
import type { Turn } from '../../turn.ts';
import { drawByModel } from './by-model.ts';
import { factByWords, sentencesOf, type Vocabulary } from './by-words.ts';

const SENTENCES_A_CALL = 40;
const CALLS_A_TURN = 20;

const warnedOf = memo<Reasoning, Set<string>>(() => new Set());

export function vocabularyOf(facts: Triple[], { rules }: Reasoning): Vocabulary {
  const triples = [...patternsOf(rules), ...facts];
  return { relations: relationsOf(triples), names: namesOf(triples) };
}

/** The facts in the author's prose: as kept, else as a model draws them, else by their words. */
export async function factsInProse(
  turn: Turn,
  agent: KbAgent,
  reasoning: Reasoning,
  kept: KeptFacts,
): Promise<Triple[]> {
  const { facts, prose } = reasoning;
  const { relations } = vocabularyOf(facts, reasoning);
  const drawn = (sentence: string): Triple[] | undefined => kept.drawn({ sentence, relations });

  const caller = readerFor(turn, agent);
  const undrawn = [...new Set(prose)].filter((sentence) => !drawn(sentence));
  for (let calls = 0; caller && undrawn.length > 0 && calls < CALLS_A_TURN; calls += 1) {
    const batch = undrawn.splice(0, SENTENCES_A_CALL);
    const known = vocabularyOf(
      [...facts, ...prose.flatMap((each) => drawn(each) ?? [])],
      reasoning,
    );
    const triples = await drawByModel(turn, caller, batch, known);
    if (!triples) break;
    for (const [at, sentence] of batch.entries()) {
      await kept.keepDrawn({ sentence, relations }, triples[at] ?? []);
    }
  }

  const warned = warnedOf(reasoning);
  const byWords = (sentence: string): Triple[] => {
    const fact = factByWords(sentence, relations);
    if (fact) return [fact];
    if (!warned.has(sentence)) turn.warn(unreadable(agent, sentence, relations));
    warned.add(sentence);
    return [];
  };
  return prose.flatMap((text) => {
    const triples = drawn(text) ?? [];
    return triples.length > 0 ? triples : sentencesOf(text).flatMap(byWords);
  });
}

function unreadable(agent: KbAgent, sentence: string, relations: string[]): string {
  const cause =
    relations.length > 0
      ? 'it is not two names around a relation that a rule or a triple has'
      : 'there are no rules or triples to tell which words are a relation';
  return `"${agent.name}" drew no fact from ${quote(sentence)}: ${cause}. Write it as [subject, relation, object], or add "rules" that use its relation.`;
}
