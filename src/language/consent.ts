/*
 * Whether a message agrees to a proposal. A list of words that refuse could never be complete, so
 * the test is the other way round: every word must be known to be harmless, or come from the proposal.
 */
import { distance } from 'fastest-levenshtein';
import type { DialogueActs } from './dialogue-acts.ts';
import { phrasePattern, wordSet, type Words } from './words.ts';

/** What the user is asked to agree to. */
export interface Proposal {
  /** The question, as it was shown. */
  text: string;
  /** The name of what will run. */
  action?: string;
}

export interface Consent {
  /** A question that came with the yes, and is still to be answered. */
  question?: string;
}

export interface ConsentGrammar {
  consentIn: (text: string, proposal: Proposal) => Consent | undefined;
  /** Agrees, whatever was asked, and says nothing else. */
  isClearYes: (text: string) => boolean;
  /** Whether the proposal is to cancel, delete or stop something, so that "cancel it" may agree. */
  undoesSomething: (proposal: Proposal) => boolean;
}

/** `harmless` has single words. Each other string is a list for `phrasePattern`. */
export interface ConsentRules {
  /** Each of these agrees: "yes", "that works", "perfect". */
  approval: string;
  /** Approvals that, just before a question, only show that the user has heard: "ok". */
  acknowledgement: string;
  /** Words that neither agree nor hold anything back. */
  harmless: string;
  /** The same for phrases, whose words may be unsafe alone: "right away", "can not wait". */
  harmlessPhrases: string;
  /** Clauses of harmless words that still are no yes: "I'm good", "is that right". */
  falseFriends: string;
  /** Verbs for having something done, with their object if they have one: "book it". */
  doing: string;
  /** Verbs for taking something back or leaving it. They agree only if the proposal has them. */
  undoing: string;
  /** Words that give a value its part, as in "from savings". */
  roles: string;
  /** Asks for a piece of information without a question: "give me the address". */
  requestForDetail: string;
  /** In a question, these show a condition, a delay, a doubt or a wish for something else. */
  reservation: string;
}

const MAX_LENGTH = 400;
const MIN_LETTERS_FOR_TYPO = 5;
/** Any other symbol, and trailing dots, may mean anything. */
const PLAIN = /^(?!.*\.\.)[\p{L}\p{M}\p{N}\p{Sc}\s,.;:¡!'’&#–—。！，👍-]+$/su;
const CLAUSE_END = /[,.;:!?。！，]+(?!\d)|\s[–—-]\s/u;

export function defineConsent(
  rules: ConsentRules,
  words: Words,
  acts: DialogueActs,
): ConsentGrammar {
  const { wordsOf, stem } = words;
  const joined = (text: string): string => wordsOf(text).join(' ');
  const harmless = wordSet(rules.harmless);
  const spellings = [...harmless, ...(rules.approval.match(/(?<=, )\p{L}+(?=,)/gu) ?? [])].filter(
    (word) => word.length > MIN_LETTERS_FOR_TYPO,
  );
  const approval = phrasePattern(rules.approval);
  const known = phrasePattern(`${rules.approval}, ${rules.harmlessPhrases}`, 'all');
  const acknowledgement = phrasePattern(rules.acknowledgement, 'whole');
  const falseFriend = phrasePattern(rules.falseFriends);
  const doing = phrasePattern(rules.doing, 'all');
  const undoing = phrasePattern(rules.undoing);
  const role = phrasePattern(rules.roles, 'whole');
  const requestForDetail = phrasePattern(rules.requestForDetail, 'start');
  const reservation = phrasePattern(rules.reservation);

  const isUndoingVerb = (word: string): boolean => undoing.test(`${word} it`);
  const undoesSomething = ({ text, action }: Proposal): boolean =>
    wordsOf(action ?? '').some(isUndoingVerb) ||
    undoing.test(
      wordsOf(text.split('\n').at(-1) ?? '')
        .slice(0, 8)
        .join(' '),
    );

  const respelt = (word: string): string => {
    if (word.length < MIN_LETTERS_FOR_TYPO || harmless.has(word) || reservation.test(word))
      return word;
    return spellings.find((each) => each[0] === word[0] && distance(each, word) === 1) ?? word;
  };

  /** The clauses of a text that holds nothing back, or undefined. */
  const harmlessClauses = (text: string, proposal: Proposal): string[] | undefined => {
    if (!PLAIN.test(text)) return undefined;
    const shown = wordsOf(proposal.text);
    const action = new Set(wordsOf(proposal.action ?? '').map(stem));
    const echoes = new Set(shown.map(stem));
    const isUndoing = undoesSomething(proposal);
    const isEcho = (word: string): boolean => {
      // "Cancel it, or keep it?" shows both verbs, and only the first is the proposal's.
      if (undoing.test(word))
        return (
          action.has(stem(word)) || (isUndoing && word === shown.find((each) => undoing.test(each)))
        );
      const isReserved = acts.isNegated(word) || reservation.test(word);
      return !isReserved && (echoes.has(stem(word)) || action.has(stem(word)));
    };
    const clauses = text.split(CLAUSE_END).map((clause) =>
      wordsOf(clause)
        .map((word) => (isEcho(word) ? word : respelt(word)))
        .join(' '),
    );
    const isHarmless = (clause: string): boolean => {
      // To "Cancel the transfer?", "transfer it" says the opposite.
      if (
        falseFriend.test(clause) ||
        (isUndoing && clause.match(doing)?.some((verb) => verb.includes(' ')))
      )
        return false;
      const rest = (isUndoing ? clause : clause.replace(doing, '')).replace(known, '');
      return rest.split(' ').every((word) => word === '' || harmless.has(word) || isEcho(word));
    };
    const isFaithful = echoesFaithfully(wordsOf(text), shown, (word) => role.test(word), harmless);
    return isFaithful && clauses.every(isHarmless) ? clauses : undefined;
  };

  const agrees = (text: string, proposal: Proposal): boolean =>
    harmlessClauses(text, proposal)?.some(
      (clause) => approval.test(clause) || clause.match(doing)?.some((verb) => verb.includes(' ')),
    ) === true;

  const asksToKnow = (text: string): boolean =>
    acts.isInquiry(text) || requestForDetail.test(joined(text));

  /** Questions that leave the yes as it is. */
  const onlyAsks = (text: string, proposal: Proposal): boolean =>
    !reservation.test(joined(text)) &&
    !undoing.test(joined(text)) &&
    wordsOf(text).every((word) => !/\d/.test(word) || wordsOf(proposal.text).includes(word)) &&
    ![acts.isNegated, acts.isAskingForChange].some((is) => is(text)) &&
    text
      .split(/(?<=[.;!?])\s+/)
      .every((part) => asksToKnow(part) || harmlessClauses(part, proposal) !== undefined);

  const consentIn = (written: string, proposal: Proposal): Consent | undefined => {
    const text = written.trim();
    if (text.length > MAX_LENGTH) return undefined;
    if (agrees(text, proposal)) return {};
    for (const { index } of text.matchAll(/(?<=[\s,.!])[\p{L}¿]/gu)) {
      const [yes, question] = [text.slice(0, index), text.slice(index)];
      if (!asksToKnow(question) || !agrees(yes, proposal)) continue;
      const hasOnlyHeard = acknowledgement.test(joined(yes)) && !/[.!]/.test(yes);
      return !hasOnlyHeard && onlyAsks(question, proposal) ? { question } : undefined;
    }
    return undefined;
  };

  return {
    consentIn,
    undoesSomething,
    isClearYes: (text) => text.length <= MAX_LENGTH && agrees(text, { text: '' }),
  };
}

/** Whether the values that an answer repeats keep their parts: not "to savings" for "from savings". */
function echoesFaithfully(
  said: string[],
  shown: string[],
  isRole: (word: string) => boolean,
  harmless: Set<string>,
): boolean {
  const isNumber = (word: string): boolean => /\d/.test(word);
  const roleAt = (words: string[], at: number): string | undefined =>
    words.slice(Math.max(0, at - 2), at).findLast(isRole);
  const numbers = new Set(shown.filter(isNumber));
  const repeated = new Set(said.filter(isNumber));
  // "Yes, return 11" leaves out the 12 of "Return 11 and 12?".
  if (repeated.size > 0 && repeated.size < numbers.size) {
    const keepsItsWords = (word: string, at: number): boolean =>
      !isNumber(word) ||
      shown.some(
        (each, place) =>
          each === word && shown[place + 1] === said[at + 1] && !harmless.has(said[at + 1] ?? ''),
      );
    if (!said.every(keepsItsWords)) return false;
  }
  const order = (words: string[]): string =>
    [...new Set(words.filter((word) => repeated.has(word)))].join();
  return (
    order(said) === order(shown) &&
    said.every((word, at) => {
      const given = harmless.has(word) ? undefined : roleAt(said, at);
      const roles = shown.flatMap((each, place) =>
        each === word ? (roleAt(shown, place) ?? []) : [],
      );
      return given === undefined || roles.length === 0 || roles.includes(given);
    })
  );
}
