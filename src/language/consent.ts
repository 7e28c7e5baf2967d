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
  /** What the task is for, in its author's words. */
  topic?: string;
  /** The names of its arguments. */
  labels?: string[];
  /** The items of lists among its values. To repeat one may be to leave out the others. */
  items?: string[];
}

export interface Consent {
  /** A question that came with the yes, and is still to be answered. */
  question?: string;
}

export interface ConsentGrammar {
  consentIn: (text: string, proposal: Proposal) => Consent | undefined;
  /** Agrees, whatever was asked, and says nothing else. */
  isClearYes: (text: string) => boolean;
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
  /** "And" and "or". An answer that repeats only one side of them is no yes. */
  conjunctions: string;
  /** Asks for a piece of information without a question: "give me the address". */
  requestForDetail: string;
  /** In a question, these show a condition, a delay, a doubt or a wish for something else. */
  reservation: string;
}

/** A proposal, as an answer is compared with it. */
interface Shown {
  words: string[];
  /** The stems that an answer may repeat. */
  echoes: Set<string>;
  /** The stem of its verb. */
  verb: string;
  /** It cancels, deletes or stops something. */
  isUndoing: boolean;
}

const MAX_LENGTH = 400;
/** How far before a value its role may stand: "de la cuenta corriente". */
const ROLE_REACH = 3;
const MIN_LETTERS_FOR_TYPO = 5;
/** A question's verb is among its first words, or in German its last. */
const OPENING_WORDS = 8;
/** Any other symbol, and trailing dots, may mean anything. */
const PLAIN = /^(?!.*\.\.)[\p{L}\p{M}\p{N}\p{Sc}\s,.;:¡!'’&#–—。！，👍-]+$/su;
const CLAUSE_END = /[,.;:!?。！，]+(?!\d)|\s[–—-]\s/u;

export function defineConsent(
  rules: ConsentRules,
  { wordsOf, stem }: Words,
  acts: DialogueActs,
): ConsentGrammar {
  const joined = (text: string): string => wordsOf(text).join(' ');
  const harmless = wordSet(rules.harmless);
  const spellings = [...harmless, ...(rules.approval.match(/(?<=, )\p{L}+(?=,)/gu) ?? [])];
  const approval = phrasePattern(rules.approval);
  const known = phrasePattern(`${rules.approval}, ${rules.harmlessPhrases}`, 'all');
  const acknowledgement = phrasePattern(rules.acknowledgement, 'whole');
  const falseFriend = phrasePattern(rules.falseFriends);
  const doing = phrasePattern(rules.doing, 'all');
  const undoing = phrasePattern(rules.undoing);
  const requestForDetail = phrasePattern(rules.requestForDetail, 'start');
  const reservation = phrasePattern(rules.reservation);
  const grammar = {
    harmless,
    role: phrasePattern(rules.roles, 'whole'),
    conjunction: phrasePattern(rules.conjunctions, 'whole'),
  };

  function shownIn({ text, action = '', topic = '', labels = [], items = [] }: Proposal): Shown {
    const [words, named] = [wordsOf(text), wordsOf(action)];
    const question = wordsOf(text.split('\n').at(-1) ?? '');
    const opening = question.slice(0, OPENING_WORDS);
    const undoes = (word: string, next = 'it'): boolean =>
      undoing.exec(`${word} ${next}`)?.index === 0;
    // "Cancel it, or keep it?" has two such verbs, and only the first is the proposal's.
    const verbs = [
      named.find((word) => undoes(word)),
      opening.find((word, at) => undoes(word, opening[at + 1] ?? '')) ??
        question.slice(-1).find((word) => named.some((each) => undoes(each)) && undoes(word, '')),
    ];
    // "Order tea or coffee" has words that this proposal may not mean.
    const about = wordsOf(topic).some((word) => grammar.conjunction.test(word))
      ? []
      : wordsOf(topic);
    const listed = new Set(items.flatMap(wordsOf));
    const isEcho = (word: string): boolean =>
      verbs.includes(word) ||
      !(undoes(word) || acts.isNegated(word) || reservation.test(word) || listed.has(word));
    return {
      words,
      echoes: new Set(
        [...words, ...named, ...about, ...labels.flatMap(wordsOf)].filter(isEcho).map(stem),
      ),
      verb: stem(named[0] ?? ''),
      isUndoing: verbs.some(Boolean),
    };
  }

  function respelt(word: string, { echoes }: Shown): string {
    const isKnown = harmless.has(word) || echoes.has(stem(word)) || reservation.test(word);
    if (isKnown || word.length < MIN_LETTERS_FOR_TYPO) return word;
    const isNear = (each: string): boolean =>
      each.length > MIN_LETTERS_FOR_TYPO && each[0] === word[0] && distance(each, word) === 1;
    return spellings.find(isNear) ?? word;
  }

  /** "Book it". */
  const hasOrder = (clause: string): boolean =>
    clause.match(doing)?.some((verb) => verb.includes(' ')) === true;

  /** To "Cancel the booking?", "book" and "book it" say the opposite of yes. */
  const opposes = (clause: string, { words, isUndoing }: Shown): boolean =>
    isUndoing &&
    (clause.match(doing) ?? []).some((verb) => !words.includes(verb) && !harmless.has(verb));

  /** The clauses of a text that holds nothing back, or undefined. */
  function harmlessClauses(text: string, shown: Shown): string[] | undefined {
    if (
      !PLAIN.test(text) ||
      !echoesFaithfully(
        wordsOf(text),
        shown.words.filter((word) => !undoing.test(`${word} it`)),
        grammar,
      )
    )
      return undefined;
    const clauses = text.split(CLAUSE_END).map((clause) =>
      wordsOf(clause)
        .map((word) => respelt(word, shown))
        .join(' '),
    );
    const isHarmless = (clause: string): boolean => {
      if (falseFriend.test(clause) || opposes(clause, shown)) return false;
      const rest = (shown.isUndoing ? clause : clause.replace(doing, '')).replace(known, '');
      return rest
        .split(' ')
        .every((word) => word === '' || harmless.has(word) || shown.echoes.has(stem(word)));
    };
    return clauses.every(isHarmless) ? clauses : undefined;
  }

  function agrees(text: string, shown: Shown): boolean {
    const repeatsVerb = (clause: string): boolean =>
      !shown.isUndoing && clause.includes(' ') && stem(clause.replace(/ .*/, '')) === shown.verb;
    const isYes = (clause: string): boolean =>
      approval.test(clause) || hasOrder(clause) || repeatsVerb(clause);
    return harmlessClauses(text, shown)?.some(isYes) === true;
  }

  const asksToKnow = (text: string): boolean =>
    acts.isInquiry(text) || requestForDetail.test(joined(text));

  /** The second of "Do they deliver? Free parking?" */
  const isShortQuestion = (text: string): boolean =>
    text.endsWith('?') && wordsOf(text).every((word) => !harmless.has(word) && !isNumber(word));

  /** Questions that leave the yes as it is. */
  function onlyAsks(text: string, shown: Shown): boolean {
    const hasNewNumber = wordsOf(text).some(
      (word) => isNumber(word) && !shown.words.includes(word),
    );
    const holdsBack = [reservation, undoing].some((pattern) => pattern.test(joined(text)));
    if (hasNewNumber || holdsBack || acts.isNegated(text) || acts.isAskingForChange(text))
      return false;
    return text
      .split(/(?<=[.;!?])\s+/)
      .every((part) => asksToKnow(part) || isShortQuestion(part) || harmlessClauses(part, shown));
  }

  function consentIn(written: string, proposal: Proposal): Consent | undefined {
    const text = written.trim();
    if (text.length > MAX_LENGTH) return undefined;
    const shown = shownIn(proposal);
    if (agrees(text, shown)) return {};
    for (const { index } of text.matchAll(/(?<=[\s,.!])[\p{L}¿]/gu)) {
      const [yes, question] = [text.slice(0, index), text.slice(index)];
      if (!asksToKnow(question) || !agrees(yes, shown)) continue;
      const hasOnlyHeard = acknowledgement.test(joined(yes)) && !/[.!]/.test(yes);
      return !hasOnlyHeard && onlyAsks(question, shown) ? { question } : undefined;
    }
    return undefined;
  }

  return {
    consentIn,
    isClearYes: (text) => text.length <= MAX_LENGTH && agrees(text, shownIn({ text: '' })),
  };
}

/** Whether the values that an answer repeats keep their parts, their order and their company. */
function echoesFaithfully(
  said: string[],
  shown: string[],
  { harmless, role, conjunction }: { harmless: Set<string>; role: RegExp; conjunction: RegExp },
): boolean {
  const placesOf = (word: string): number[] =>
    shown.flatMap((each, at) => (each === word ? at : []));
  const roleAt = (words: string[], at: number): string | undefined =>
    words.slice(Math.max(0, at - ROLE_REACH), at).findLast((word) => role.test(word));
  const numbersIn = (words: string[]): string[] => [...new Set(words.filter(isNumber))];
  const repeated = numbersIn(said);
  const isInOrder =
    numbersIn(shown)
      .filter((word) => repeated.includes(word))
      .join() === repeated.join();

  const isFaithful = (word: string, at: number): boolean => {
    const places = harmless.has(word) ? [] : placesOf(word);
    // Not "to savings" for "from savings".
    const given = roleAt(said, at);
    const roles = places.flatMap((place) => roleAt(shown, place) ?? []);
    if (given !== undefined && roles.length > 0 && !roles.includes(given)) return false;
    // Not "Ann" for "Ann and Bob".
    const partners = places.flatMap((place) =>
      [-1, 1].flatMap((side) =>
        conjunction.test(shown[place + side] ?? '') ? (shown[place + 2 * side] ?? []) : [],
      ),
    );
    if (partners.some((partner) => !harmless.has(partner) && !said.includes(partner))) return false;
    // Not "7 tickets" for "2 tickets at 7".
    const isOneOfSeveral = isNumber(word) && repeated.length < numbersIn(shown).length;
    return (
      !isOneOfSeveral ||
      places.some((place) =>
        [-1, 1].some(
          (side) => shown[place + side] === said[at + side] && !harmless.has(said[at + side] ?? ''),
        ),
      )
    );
  };
  return isInOrder && said.every(isFaithful);
}

function isNumber(word: string): boolean {
  return /\d/.test(word);
}
