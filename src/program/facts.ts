import type { Span } from '../diagnostics/diagnostic.ts';
import type { Language } from '../language/language.ts';

/** A fact. In a pattern, the subject and the object may be variables, such as `?x`. */
export type Triple = [subject: string, relation: string, object: string];

export interface Pattern {
  triple: Triple;
  span: Span;
}

/** Every variable of `conclusion` is in a condition, so rules make up no names and reasoning ends. */
export interface FactRule {
  conditions: Pattern[];
  conclusion: Pattern;
}

/** What a kb agent reasons from. */
export interface Reasoning {
  facts: Triple[];
  /** Sentences of the author's, from which facts are extracted at run time. */
  prose: string[];
  rules: FactRule[];
  /** Where the facts that users state are kept. If unset, they are not kept. */
  learn?: 'conversation' | 'bot';
}

export function isVariable(term: string): boolean {
  return /^\?[\p{L}\p{N}_]+$/u.test(term);
}

/** The same for all the ways to write one name or relation. */
export function keyOf(term: string, { facts }: Language): string {
  return facts.withoutArticle(term.normalize('NFKC').toLowerCase().trim().replace(/\s+/g, ' '));
}

/** The first spelling of each. */
function distinct(terms: string[], language: Language): string[] {
  const spellings = new Map<string, string>();
  for (const term of terms) {
    const key = keyOf(term, language);
    if (!spellings.has(key)) spellings.set(key, term);
  }
  return [...spellings.values()];
}

export function patternsOf(rules: FactRule[]): Triple[] {
  return rules.flatMap((rule) => [...rule.conditions, rule.conclusion].map(({ triple }) => triple));
}

export function relationsOf(triples: Triple[], language: Language): string[] {
  return distinct(
    triples.map(([, relation]) => relation),
    language,
  );
}

export function namesOf(triples: Triple[], language: Language): string[] {
  const terms = triples.flatMap(([subject, , object]) => [subject, object]);
  return distinct(
    terms.filter((term) => !isVariable(term)),
    language,
  );
}

/** Splits a text at the longest of the relations that it holds with words on both sides. */
export function splitAt(text: string, relations: string[], language: Language): Triple | undefined {
  const words = text.trim().split(/\s+/);
  const keys = words.map((word) => keyOf(word, language));
  for (const relation of relations.toSorted((a, b) => b.length - a.length)) {
    const wanted = relation
      .trim()
      .split(/\s+/)
      .map((word) => keyOf(word, language));
    for (let at = 1; at + wanted.length < words.length; at += 1) {
      if (!wanted.every((word, offset) => keys[at + offset] === word)) continue;
      return [words.slice(0, at).join(' '), relation, words.slice(at + wanted.length).join(' ')];
    }
  }
  return undefined;
}
