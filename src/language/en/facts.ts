import type { FactGrammar, FactVocabulary } from '../language.ts';
import { wordSet } from '../words.ts';
import { words as english } from './words.ts';

type Triple = [subject: string, relation: string, object: string];

const { isStopWord, stem } = english;

const BE = /^(am|is|are|was|were)$/;
const HAVE = /^(has|have|had)$/;
const AUXILIARY = /^(am|is|are|was|were|do|does|did|has|have|had|can)$/;
const ARTICLE = /^(a|an|the)$/;
const QUESTION_WORD = /^(who|whom|what|which|where|when)$/;
const NOT_A_NAME = /(^| )(how|why|i|we|you|my|our|your)( |$)/;
const PLACE_PREPOSITION = /^(in|at|on|to|from)$/;
const QUALIFIERS = wordSet(`
  not no never nobody neither if unless whether maybe perhaps probably think or and but because
  who what which where when why how i my we our you your he she it they that this`);

export const facts: FactGrammar = {
  withoutArticle: (name) => name.replace(/^the /, ''),
  contentWordsOf: (text) => contentWords(tokensOf(text)),
  isQuestion: (sentence) => sentence.includes('?') || AUXILIARY.test(tokensOf(sentence)[0] ?? ''),
  isQualifier: (word) => QUALIFIERS.has(word),
  parseQuestion,
  asSentence: (text) => `${text.replace(/^the /, 'The ').replace(/\.$/, '')}.`,
};

/** Every word of the question must be part of the subject, the relation or the object. */
function parseQuestion(question: string, known: FactVocabulary): Triple | undefined {
  const tokens = tokensOf(question);
  const [first = ''] = tokens;
  const isWhQuestion = QUESTION_WORD.test(first);
  if (!isWhQuestion && !AUXILIARY.test(first) && !question.trimEnd().endsWith('?'))
    return undefined;

  // "Which state is ..." means the same as "What is ...".
  const hasNoun = /^(which|what)$/.test(first) && AUXILIARY.test(tokens[2] ?? '');
  const words = contentWords(tokens.slice(Number(isWhQuestion) + Number(hasNoun)));
  const names = new Map(known.names.map((name) => [contentWords(tokensOf(name)).join(' '), name]));
  const readings = known.relations
    .filter((relation) => verbsAgree(tokensOf(relation), tokens))
    .flatMap((relation) => {
      const relationWords = contentWords(tokensOf(relation));
      const hasContentWord = relationWords.some((word) => !isStopWord(word));
      const splits = isWhQuestion
        ? whSplits(words, relationWords, first)
        : yesNoSplits(words, relationWords);
      const shared = tokensOf(relation).filter((word) => tokens.includes(word)).length;
      return splits.flatMap(([subject, object]) => {
        if (!names.has(subject) && NOT_A_NAME.test(subject)) return [];
        const named = [subject, object].filter((side) => names.has(side)).length;
        const isAboutFacts =
          hasContentWord || names.has(subject) || (named > 0 && relationWords.length > 0);
        const query: Triple = [
          names.get(subject) ?? subject,
          relation,
          names.get(object) ?? object,
        ];
        return isAboutFacts ? [{ query, named, length: relationWords.length + shared }] : [];
      });
    });
  return readings.sort((a, b) => b.named - a.named || b.length - a.length)[0]?.query;
}

/** The ways to split "Did Ann study in France?" into a subject and an object. */
function yesNoSplits(words: string[], relationWords: string[]): [string, string][] {
  return words.flatMap((_, at): [string, string][] =>
    at > 0 && at + relationWords.length < words.length && occursAt(words, relationWords, at)
      ? [[words.slice(0, at).join(' '), words.slice(at + relationWords.length).join(' ')]]
      : [],
  );
}

/** The same for "Who studied in France?", "What is Harvard in?" and "Where did Ann study?" */
function whSplits(
  words: string[],
  relationWords: string[],
  questionWord: string,
): [string, string][] {
  const asksPlace = questionWord === 'where';
  const endings = asksPlace ? [] : [relationWords];
  if (asksPlace && PLACE_PREPOSITION.test(relationWords.at(-1) ?? ''))
    endings.push(relationWords, relationWords.slice(0, -1));
  const splits = endings.flatMap((ending): [string, string][] => {
    const at = words.length - ending.length;
    return at > 0 && occursAt(words, ending, at) ? [[words.slice(0, at).join(' '), '?x']] : [];
  });
  if (!asksPlace && words.length > relationWords.length && occursAt(words, relationWords, 0)) {
    splits.push(['?x', words.slice(relationWords.length).join(' ')]);
  }
  return splits;
}

/** Both have "can" or neither does. A relation of only stop words must also agree in its verb. */
function verbsAgree(relation: string[], question: string[]): boolean {
  if (relation.includes('can') !== question.includes('can')) return false;
  if (contentWords(relation).some((word) => !isStopWord(word))) return true;
  const hasVerb = (verb: RegExp, words: string[]): boolean => words.some((word) => verb.test(word));
  return [BE, HAVE].every((verb) => !hasVerb(verb, relation) || hasVerb(verb, question));
}

function occursAt(words: string[], relationWords: string[], at: number): boolean {
  return relationWords.every((word, offset) => stem(word) === stem(words[at + offset] ?? ''));
}

function contentWords(tokens: string[]): string[] {
  return tokens.filter((token) => !AUXILIARY.test(token) && !ARTICLE.test(token));
}

/** Unlike `wordsOf`, keeps "C++" apart from "C#". */
function tokensOf(text: string): string[] {
  const plain = text.normalize('NFKC').toLowerCase();
  return plain.split(/[\s?!.,;:"“”]+/).filter((token) => token !== '');
}
