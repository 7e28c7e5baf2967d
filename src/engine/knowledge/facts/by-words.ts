import { stemmer } from 'stemmer';
import { isFiller, wordsOf } from '../../../language/terms.ts';
import { splitAt, type Triple } from '../../../program/facts.ts';

/** The terms that an agent's facts and rules are written in. */
export interface Vocabulary {
  relations: string[];
  names: string[];
}

const BE = /^(am|is|are|was|were)$/;
const HAVE = /^(has|have|had)$/;
const AUXILIARY = /^(am|is|are|was|were|do|does|did|has|have|had|can)$/;
const ARTICLE = /^(a|an|the)$/;
const ASKING = /^(who|whom|what|which|where|when)$/;
const NO_NAME = /(^| )(how|why|i|we|you|my|our|your)( |$)/;
const PLACING = /^(in|at|on|to|from)$/;
/** Beside a relation, these make more than a plain fact of a sentence. */
const UNPLAIN = new Set(
  `not no never nobody neither if unless whether maybe perhaps probably think or and but because
  who what which where when why how i my we our you your he she it they that this`.split(/\s+/),
);

/** A text's sentences. The full stop of "St. Louis" ends none. */
export function sentencesOf(text: string): string[] {
  return text.split(/(?<=[\p{L}\p{N}]{4}[.!])\s+/u).filter((each) => each.trim() !== '');
}

/** The fact that a sentence states, if it is no more than two names and a known relation. */
export function factByWords(sentence: string, relations: string[]): Triple | undefined {
  if (sentence.includes('?') || AUXILIARY.test(tokensOf(sentence)[0] ?? '')) return undefined;
  const fact = splitAt(sentence.trim().replace(/[.!]$/, ''), relations);
  if (!fact) return undefined;
  const [subject, , object] = fact;
  const isPlain = (name: string): boolean =>
    !splitAt(name, relations) && !wordsOf(name).some((word) => UNPLAIN.has(word));
  return isPlain(subject) && isPlain(object) ? fact : undefined;
}

/** The query that an English question puts. Every word of it must find a place. */
export function queryByWords(question: string, known: Vocabulary): Triple | undefined {
  const tokens = tokensOf(question);
  const [first = ''] = tokens;
  const isOpen = ASKING.test(first);
  if (!isOpen && !AUXILIARY.test(first) && !question.trimEnd().endsWith('?')) return undefined;

  // "Which state is ..." asks as "What is ..." does.
  const hasNoun = /^(which|what)$/.test(first) && AUXILIARY.test(tokens[2] ?? '');
  const words = bare(tokens.slice(Number(isOpen) + Number(hasNoun)));
  const names = new Map(known.names.map((name) => [bare(tokensOf(name)).join(' '), name]));
  const readings = known.relations
    .filter((relation) => agrees(tokensOf(relation), tokens))
    .flatMap((relation) => {
      const shape = bare(tokensOf(relation));
      const isTelling = shape.some((word) => !isFiller(word));
      const splits = isOpen ? openSplits(words, shape, first) : closedSplits(words, shape);
      const shared = tokensOf(relation).filter((word) => tokens.includes(word)).length;
      return splits.flatMap(([subject, object]) => {
        if (!names.has(subject) && NO_NAME.test(subject)) return [];
        const named = [subject, object].filter((side) => names.has(side)).length;
        const isAboutFacts = isTelling || names.has(subject) || (named > 0 && shape.length > 0);
        const query: Triple = [
          names.get(subject) ?? subject,
          relation,
          names.get(object) ?? object,
        ];
        return isAboutFacts ? [{ query, named, length: shape.length + shared }] : [];
      });
    });
  return readings.sort((a, b) => b.named - a.named || b.length - a.length)[0]?.query;
}

/** The known names that a text holds. */
export function namesIn(text: string, names: string[]): string[] {
  const words = ` ${bare(tokensOf(text)).join(' ')} `;
  return names.filter((name) => words.includes(` ${bare(tokensOf(name)).join(' ')} `));
}

/** "Did Ann study in France?" */
function closedSplits(words: string[], shape: string[]): [string, string][] {
  return words.flatMap((_, at): [string, string][] =>
    at > 0 && at + shape.length < words.length && holds(words, shape, at)
      ? [[words.slice(0, at).join(' '), words.slice(at + shape.length).join(' ')]]
      : [],
  );
}

/** "Who studied in France?", "What is Harvard in?" and "Where did Ann study?" */
function openSplits(words: string[], shape: string[], asking: string): [string, string][] {
  const asksPlace = asking === 'where';
  const endings = asksPlace ? [] : [shape];
  if (asksPlace && PLACING.test(shape.at(-1) ?? '')) endings.push(shape, shape.slice(0, -1));
  const splits = endings.flatMap((ending): [string, string][] => {
    const at = words.length - ending.length;
    return at > 0 && holds(words, ending, at) ? [[words.slice(0, at).join(' '), '?x']] : [];
  });
  if (!asksPlace && words.length > shape.length && holds(words, shape, 0)) {
    splits.push(['?x', words.slice(shape.length).join(' ')]);
  }
  return splits;
}

/** "Can" changes the meaning, and so do "is" and "has" where a relation is little more. */
function agrees(relation: string[], question: string[]): boolean {
  if (relation.includes('can') !== question.includes('can')) return false;
  if (bare(relation).some((word) => !isFiller(word))) return true;
  const hasVerb = (verb: RegExp, words: string[]): boolean => words.some((word) => verb.test(word));
  return [BE, HAVE].every((verb) => !hasVerb(verb, relation) || hasVerb(verb, question));
}

function holds(words: string[], shape: string[], at: number): boolean {
  return shape.every((word, offset) => stemmer(word) === stemmer(words[at + offset] ?? ''));
}

function bare(tokens: string[]): string[] {
  return tokens.filter((token) => !AUXILIARY.test(token) && !ARTICLE.test(token));
}

/** Unlike `wordsOf`, keeps "C++" apart from "C#". */
function tokensOf(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase();
  return plain.split(/[\s?!.,;:"“”]+/).filter((token) => token !== '');
}
