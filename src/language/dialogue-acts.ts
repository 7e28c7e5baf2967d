import type { Words } from './words.ts';

type Test = (text: string) => boolean;

/** What a message does in a conversation, apart from any values that it gives. */
export interface DialogueActs {
  isClearYes: Test;
  isClearNo: Test;
  isCancelling: Test;
  isGreeting: Test;
  isFarewell: Test;
  isThanks: Test;
  /** Asks for time. "5 minutes" alone may be an answer, but "give me 5 minutes" is not. */
  isStalling: Test;
  /** Any of the above. */
  isSmallTalk: Test;
  isAskingToRepeat: Test;
  /** Declines to answer a question. */
  isSkipping: Test;
  /** Takes a correction back. */
  isUndoing: Test;
  /** Says no to a proposal in more words than a clear no, with no yes, doubt or change among them. */
  isRefusal: Test;
  opensWithYes: Test;
  isNegated: Test;
  isHedged: Test;
  isQuestion: Test;
  isCorrecting: Test;
  /** "No, 5 guests" surely corrects. "Sorry, we may be 10 minutes late" only starts as if it did. */
  isSurelyCorrecting: Test;
  /** Gives up a task in a sentence that might also be a request, as "cancel my order" is. */
  isWithdrawing: Test;
  /** Says what is not wanted, in the same words that would ask for it: "don't send it". */
  isForbidding: Test;
  /** Wants one thing in place of another: "check my balance instead". */
  isReplacing: Test;
  /** Whether the words that start at this index are rejected, as the 20 is in "50, not 20". */
  isDeniedAt: (text: string, start: number) => boolean;
}

/**
 * An act that takes up the whole message, so that "yes, but not now" is no yes. The message has at
 * least one of the `phrases`, and nothing else but `fillers`. Each list has commas between its
 * items. An item is a regular expression over the output of `wordsOf`, so "that's" is "that s".
 */
interface WholeMessage {
  phrases: string;
  fillers: string;
}

export interface ActRules {
  yes: WholeMessage;
  no: WholeMessage;
  cancel: WholeMessage;
  greeting: WholeMessage;
  farewell: WholeMessage;
  thanks: WholeMessage;
  stalling: WholeMessage;
  repeat: WholeMessage;
  skip: WholeMessage;
  undo: WholeMessage;

  // These are tested against the output of `wordsOf`, joined by spaces.
  negation: RegExp;
  hedge: RegExp;
  /** An opening that often comes before a correction: "no, ...", "sorry, ...". */
  correctionOpening: RegExp;
  /** Words that ask for a change wherever they stand: "actually", "make it". */
  change: RegExp;
  withdrawal: RegExp;
  prohibition: RegExp;
  replacement: RegExp;

  // These are tested against the text as it was written.
  question: RegExp;
  /** A no that opens a longer answer. "No problem" and "don't delay" are none. */
  refusal: RegExp;
  /** The end of the text before something that is rejected: "not", "instead of". */
  denial: RegExp;
}

const MOST_WORDS_IN_AN_ACT = 12;
const MOST_WORDS_IN_A_SHORT_CORRECTION = 4;

export function defineDialogueActs(rules: ActRules, { wordsOf }: Words): DialogueActs {
  const matches = (pattern: RegExp) => (text: string) => pattern.test(wordsOf(text).join(' '));
  const consistsOf = ({ phrases, fillers }: WholeMessage): Test => {
    const whole = new RegExp(`^(?:${anyOf(`${phrases}, ${fillers}`)} )+$`, 'u');
    const some = new RegExp(`(?:^| )${anyOf(phrases)} `, 'u');
    return (text) => {
      const words = wordsOf(text);
      const spaced = `${words.join(' ')} `;
      return words.length <= MOST_WORDS_IN_AN_ACT && whole.test(spaced) && some.test(spaced);
    };
  };

  const hasYesWords = consistsOf(rules.yes);
  const smallTalk = {
    isClearYes: (text: string) => hasPlainPunctuation(text) && hasYesWords(text),
    isClearNo: consistsOf(rules.no),
    isCancelling: consistsOf(rules.cancel),
    isGreeting: consistsOf(rules.greeting),
    isFarewell: consistsOf(rules.farewell),
    isThanks: consistsOf(rules.thanks),
    isStalling: consistsOf(rules.stalling),
  };
  const opensCorrection = matches(rules.correctionOpening);
  const asksForChange = matches(rules.change);
  const opensWithYes = matches(new RegExp(`^${anyOf(rules.yes.phrases)}(?: |$)`, 'u'));
  // "No, go ahead" agrees, and "no, don't go ahead" does not.
  const yesPhrases = new RegExp(`(?<= )${anyOf(rules.yes.phrases)}(?= |$)`, 'gu');
  const hasYesInside = (text: string): boolean => {
    const words = wordsOf(text).join(' ');
    return [...words.matchAll(yesPhrases)].some(
      ({ index }) => !rules.denial.test(words.slice(0, index)),
    );
  };
  const isDoubtful = (text: string): boolean =>
    asksForChange(text) ||
    matches(rules.hedge)(text) ||
    rules.question.test(text) ||
    /\p{N}/u.test(text);
  return {
    ...smallTalk,
    isAskingToRepeat: consistsOf(rules.repeat),
    isSkipping: consistsOf(rules.skip),
    isUndoing: consistsOf(rules.undo),
    isRefusal: (text) => rules.refusal.test(text) && !hasYesInside(text) && !isDoubtful(text),
    opensWithYes,
    isSmallTalk: (text) => Object.values(smallTalk).some((is) => is(text)),
    isNegated: matches(rules.negation),
    isHedged: matches(rules.hedge),
    isQuestion: (text) => rules.question.test(text),
    isCorrecting: (text) => opensCorrection(text) || asksForChange(text),
    isSurelyCorrecting: (text) =>
      asksForChange(text) ||
      (opensCorrection(text) && wordsOf(text).length <= MOST_WORDS_IN_A_SHORT_CORRECTION),
    isWithdrawing: matches(rules.withdrawal),
    isForbidding: matches(rules.prohibition),
    isReplacing: matches(rules.replacement),
    isDeniedAt: (text, start) => rules.denial.test(text.slice(0, start).slice(-20)),
  };
}

/** "Yes?" and "yes…" show doubt, and a symbol beside the word may mean anything. */
function hasPlainPunctuation(text: string): boolean {
  return /^[\p{L}\p{M}\s,.!'’。！，]+$/u.test(text) && !text.includes('..');
}

function anyOf(list: string): string {
  return `(?:${list.trim().replace(/\s*,\s*/g, '|')})`;
}
