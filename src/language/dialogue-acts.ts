import { clausesOf, phrasePattern, type Words } from './words.ts';

type Test = (text: string) => boolean;

/** What a message does in a conversation, apart from any values that it gives. */
export interface DialogueActs {
  /** A word for yes with no more than a courtesy. See consent.ts for all other ways to agree. */
  isPlainYes: Test;
  isClearNo: Test;
  isCancelling: Test;
  isGreeting: Test;
  isFarewell: Test;
  isThanks: Test;
  /** Asks for time. "5 minutes" alone may be an answer, but "give me 5 minutes" is not. */
  isStalling: Test;
  /** Any of the above. */
  isSmallTalk: Test;
  /** Asks what the bot can do. */
  isAskingForHelp: Test;
  isAskingToRepeat: Test;
  /** One of its clauses asks for a person, and for nothing else. */
  isAskingForPerson: Test;
  /** Declines to answer a question. */
  isSkipping: Test;
  /** Has no answer: "no idea". */
  isAtALoss: Test;
  /** Takes a correction back. */
  isUndoing: Test;
  /** Says no to a proposal in more words than a clear no, with no yes, doubt or change among them. */
  isRefusal: Test;
  opensWithYes: Test;
  isNegated: Test;
  /** Has a condition, a delay or a doubt. */
  isHedged: Test;
  isQuestion: Test;
  /** Opens as a question that wants to know something. "Can you make it 3?" does not. */
  isInquiry: Test;
  /** Offers a value, even if it is a question: "how about 3?" */
  isProposal: Test;
  isAskingForChange: Test;
  /** Asks for a change, or opens as a correction does. */
  isCorrecting: Test;
  /** "No, 5 guests" surely corrects. "Sorry, we may be 10 minutes late" only starts as if it did. */
  isSurelyCorrecting: Test;
  /** Wants something as well, and not in place of what was said: "also order 12". */
  isAdding: Test;
  /** Gives up a task in a sentence that might also be a request, as "cancel my order" is. */
  isWithdrawing: Test;
  /** Says what is not wanted, in the same words that would ask for it: "don't send it". */
  isForbidding: Test;
  /** Wants one thing in place of another: "check my balance instead". */
  isReplacing: Test;
}

/**
 * An act that takes up the whole message, so that "yes, but not now" is no yes. The message has at
 * least one of the `phrases`, and nothing else but `fillers`.
 */
interface WholeMessage {
  phrases: string;
  fillers: string;
}

/** Each string is a list for `phrasePattern`. */
export interface ActRules {
  yes: WholeMessage;
  no: WholeMessage;
  cancel: WholeMessage;
  greeting: WholeMessage;
  farewell: WholeMessage;
  thanks: WholeMessage;
  stalling: WholeMessage;
  help: WholeMessage;
  repeat: WholeMessage;
  person: WholeMessage;
  skip: WholeMessage;
  atALoss: WholeMessage;
  undo: WholeMessage;

  // These count anywhere in a message.
  negation: string;
  hedge: string;
  /** Words that ask for a change wherever they stand: "actually", "make it". */
  change: string;
  addition: string;
  withdrawal: string;
  prohibition: string;
  replacement: string;
  /** Words that make a question an offer of a value: "how about". */
  proposal: string;

  // These count at its start, after any `particles`.
  particles: string;
  /** What often comes before a correction: "no, ...", "sorry, ...". */
  correctionOpening: string;
  /** A first clause that says no. "No problem" and "don't delay" don't. */
  refusal: string;
  /** The start of a question that wants to know something. */
  inquiry: string;
  /** The start of any other question: "can you". */
  question: string;
}

const MOST_WORDS_IN_AN_ACT = 14;
const MOST_WORDS_IN_A_SHORT_CORRECTION = 4;

export function defineDialogueActs(rules: ActRules, { wordsOf }: Words): DialogueActs {
  const particles = new RegExp(`^(?:${phrasePattern(rules.particles).source} )+`, 'u');
  const withoutParticles = (text: string): string => wordsOf(text).join(' ').replace(particles, '');
  const has = (list: string): Test => {
    const pattern = phrasePattern(list);
    return (text) => pattern.test(wordsOf(text).join(' '));
  };
  const opensWith = (list: string): Test => {
    const pattern = phrasePattern(list, 'start');
    return (text) => pattern.test(wordsOf(text).join(' ')) || pattern.test(withoutParticles(text));
  };
  const consistsOf = ({ phrases, fillers }: WholeMessage): Test => {
    const whole = new RegExp(`^(?:${phrasePattern(`${phrases}, ${fillers}`).source} )+$`, 'u');
    const some = phrasePattern(phrases);
    return (text) => {
      const words = wordsOf(text);
      const joined = words.join(' ');
      return words.length <= MOST_WORDS_IN_AN_ACT && some.test(joined) && whole.test(`${joined} `);
    };
  };

  const hasYesWords = consistsOf(rules.yes);
  const smallTalk = {
    isPlainYes: (text: string) => hasPlainPunctuation(text) && hasYesWords(text),
    isClearNo: consistsOf(rules.no),
    isCancelling: consistsOf(rules.cancel),
    isGreeting: consistsOf(rules.greeting),
    isFarewell: consistsOf(rules.farewell),
    isThanks: consistsOf(rules.thanks),
    isStalling: consistsOf(rules.stalling),
  };
  const asksForPerson = consistsOf(rules.person);
  const isNegated = has(rules.negation);
  const isHedged = has(rules.hedge);
  const isAskingForChange = has(rules.change);
  const opensWithYes = opensWith(rules.yes.phrases);
  const opensCorrection = opensWith(rules.correctionOpening);
  const opensRefusal = opensWith(rules.refusal);
  const wholeRefusal = phrasePattern(rules.refusal, 'whole');
  const opensQuestion = opensWith(`${rules.inquiry}, ${rules.question}`);
  const isQuestion = (text: string): boolean =>
    /[?？]$|^¿/.test(text.trim()) || opensQuestion(text);

  const isRefusal = (text: string): boolean => {
    const clauses = clausesOf(text).slice(0, MOST_WORDS_IN_AN_ACT);
    // "No, go ahead" agrees, and "no, don't go ahead" does not.
    const agrees = clauses.some((clause) => opensWithYes(clause) && !isNegated(clause));
    // After other words, only a whole clause refuses: "send it, I don't want a receipt" does not.
    const refuses = clauses.some(
      (clause, at) =>
        (at === 0 ? opensRefusal(clause) : wholeRefusal.test(withoutParticles(clause))) &&
        !isHedged(clause),
    );
    // The "actually" of "actually no" asks for no change.
    const wantsOther =
      isAskingForChange(withoutParticles(text)) || isQuestion(text) || /\p{N}/u.test(text);
    return refuses && !agrees && !wantsOther;
  };
  return {
    ...smallTalk,
    isSmallTalk: (text) => Object.values(smallTalk).some((is) => is(text)),
    isAskingForHelp: consistsOf(rules.help),
    isAskingToRepeat: consistsOf(rules.repeat),
    // Among other clauses, a lone "operator" may be an item of a list.
    isAskingForPerson: (text) =>
      asksForPerson(text) ||
      clausesOf(text)
        .slice(0, MOST_WORDS_IN_AN_ACT)
        .some((clause) => wordsOf(clause).length > 2 && asksForPerson(clause)),
    isSkipping: consistsOf(rules.skip),
    isAtALoss: consistsOf(rules.atALoss),
    isUndoing: consistsOf(rules.undo),
    isRefusal,
    opensWithYes,
    isNegated,
    isHedged,
    isQuestion,
    isInquiry: opensWith(rules.inquiry),
    isProposal: has(rules.proposal),
    isAskingForChange,
    isCorrecting: (text) => opensCorrection(text) || isAskingForChange(text),
    isSurelyCorrecting: (text) =>
      isAskingForChange(text) ||
      (opensCorrection(text) && wordsOf(text).length <= MOST_WORDS_IN_A_SHORT_CORRECTION),
    isAdding: has(rules.addition),
    isWithdrawing: has(rules.withdrawal),
    isForbidding: has(rules.prohibition),
    isReplacing: has(rules.replacement),
  };
}

/** "Yes?" and "yes…" show doubt, and a symbol beside the word may mean anything. */
function hasPlainPunctuation(text: string): boolean {
  return /^[\p{L}\p{M}\s,.¡!'’。！，]+$/u.test(text) && !text.includes('..');
}
