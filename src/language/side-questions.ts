/* The questions that may come with a yes, and leave it as it is. */
import type { Terms } from './proposal.ts';
import { phrasePattern, type Words } from './words.ts';

/** Each string is a list for `phrasePattern`. */
export interface SideQuestionRules {
  /** The start of a question that only wants to know something. "When my pay comes" is none. */
  question: string;
  /** The same for words that can start a statement too. They need a question mark. */
  markedQuestion: string;
  /** Words with which a question goes on: "and". */
  sequels: string;
  /** After a sequel, these show an order or a plan: "and use my savings". */
  plans: string;
  objects: string;
  /** These show a condition, a delay, a doubt or a wish for something else. */
  reservation: string;
  undoing: string;
}

export interface SideQuestions {
  opensQuestion: (text: string, isMarked: boolean) => boolean;
  /** For one clause. A later one may also go on with the question before it. */
  onlyAsks: (clause: string, terms: Terms, at: { isMarked: boolean; isLater: boolean }) => boolean;
}

export function defineSideQuestions(rules: SideQuestionRules, { wordsOf }: Words): SideQuestions {
  const question = phrasePattern(rules.question, 'start');
  const markedQuestion = phrasePattern(rules.markedQuestion, 'start');
  const sequel = phrasePattern(rules.sequels, 'all');
  const plan = phrasePattern(rules.plans);
  const object = phrasePattern(rules.objects, 'whole');
  const reservation = phrasePattern(`${rules.reservation}, ${rules.undoing}`);

  function opensQuestion(text: string, isMarked: boolean): boolean {
    const said = wordsOf(text).join(' ');
    return question.test(said) || (isMarked && markedQuestion.test(said));
  }

  return {
    opensQuestion,
    onlyAsks(clause, { isVerb }, { isMarked, isLater }) {
      const said = wordsOf(clause);
      const [first = '', ...sequels] = said.join(' ').split(sequel);
      const goesOn = (part: string): boolean =>
        opensQuestion(part, isMarked) ||
        !(plan.test(part.trim()) || isVerb(wordsOf(part)[0] ?? ''));
      // "Tell me the fee send it later" has an order in it, and "what do I pay?" has none.
      const hasOrder = said.some((word, at) => isVerb(word) && object.test(said[at + 1] ?? ''));
      return (
        (opensQuestion(clause, isMarked) || (isLater && first === '')) &&
        sequels.every(goesOn) &&
        !hasOrder &&
        !reservation.test(said.join(' '))
      );
    },
  };
}
