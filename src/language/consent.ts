/*
 * Whether a message agrees to a proposal. No list of ways to refuse could be complete, and harmless
 * words make harmful sentences: "please correct that". So the whole message must be made of phrases
 * that a closed grammar knows, and anything else is asked again.
 */
import type { DialogueActs } from './dialogue-acts.ts';
import { defineTerms, type Proposal, type ProposalRules, type Terms } from './proposal.ts';
import { defineSideQuestions, type SideQuestionRules } from './side-questions.ts';
import { isOneEditFrom } from './values/spelling.ts';
import { clausesOf, phrasePattern, type Words } from './words.ts';

export interface Consent {
  /** A question that came with the yes, and is still to be answered. */
  question?: string;
}

export interface ConsentGrammar {
  consentIn: (text: string, proposal: Proposal) => Consent | undefined;
  /** Agrees, whatever was asked, and says nothing else. */
  isClearYes: (text: string) => boolean;
}

/**
 * Each string is a list for `phrasePattern`. A "." in a phrase is the end of its clause, and a
 * "#" is any of the `things`, the `aspects` or the proposal's own nouns.
 */
export interface ConsentRules extends ProposalRules, SideQuestionRules {
  /** "Yes", "that is correct", "go ahead". */
  agreement: string;
  /** "Great" and "that works" agree too, but not to cancelling: they may be about what would go. */
  praise: string;
  /** "Ok" agrees too, but just before a question it may only show that the user has heard. */
  acknowledgement: string;
  /** What neither agrees nor holds anything back: "thank you", "right away". */
  asides: string;
  /** Known phrases that mean something else together, or at the end: "yeah right", "ok and". */
  falseFriends: string;
  /** Common words of a yes, which may have a typo. */
  typos: string;

  /** What may come before the proposal's verb: "you can". */
  orderLead: string;
  /** Verbs that fit any proposal, with an object: "do it", "confirm the booking". */
  doing: string;
  /** Nouns that stand for any proposal. */
  things: string;
  /** Nouns for a part of any proposal: "date". */
  aspects: string;
  /** What a "#" must follow: "the". */
  determiners: string;
  /** What else may follow a verb: "it", "for me", "now". */
  objects: string;
  /** What may come before one of the proposal's words: "the", "to". */
  links: string;
  /** What may follow a value that is repeated: "is fine". */
  verdicts: string;
}

/** What a phrase does. A `courtesy` neither agrees nor holds anything back. */
type Act = 'agreement' | 'praise' | 'acknowledgement' | 'courtesy';

const MAX_LENGTH = 400;
const MOST_WORDS_IN_A_PHRASE = 14;
const MIN_LETTERS_FOR_TYPO = 5;
const END = '.';
const NOUN = '#';
/** Any other symbol, and trailing dots, may mean anything. */
const PLAIN = /^(?!.*\.\.)[\p{L}\p{M}\p{N}\p{Sc}\s,.;:¡!'’&#×–—。！，👍-]+$/su;

export function defineConsent(
  rules: ConsentRules,
  words: Words,
  acts: DialogueActs,
): ConsentGrammar {
  const { wordsOf } = words;
  const termsOf = defineTerms(rules, words);
  const { opensQuestion, onlyAsks } = defineSideQuestions(rules, words);
  const whole = (list: string): RegExp => phrasePattern(list, 'whole');
  const phrases: [Act, RegExp][] = [
    ['acknowledgement', whole(rules.acknowledgement)],
    ['agreement', whole(rules.agreement)],
    ['praise', whole(rules.praise)],
    ['courtesy', whole(`${rules.asides}, \\${END}`)],
  ];
  const [doing, thing, link] = [whole(rules.doing), whole(rules.things), whole(rules.links)];
  const [determiner, noun] = [whole(rules.determiners), whole(`${rules.things}, ${rules.aspects}`)];
  const objects = phrasePattern(rules.objects, 'all');
  const orderLead = phrasePattern(rules.orderLead, 'start');
  const verdict = phrasePattern(rules.verdicts, 'end');
  const falseFriend = phrasePattern(rules.falseFriends);
  const spellings = rules.typos.split(/,\s+/);

  function respelt(word: string, terms: Terms): string {
    if (word.length < MIN_LETTERS_FOR_TYPO || terms.isOwn(word) || spellings.includes(word))
      return word;
    // Another ending makes another word: "confirms".
    return spellings.find((each) => !word.startsWith(each) && isOneEditFrom(word, each)) ?? word;
  }

  /** "The hotel booking is fine" becomes "the # is fine". Not for undoing, where that means no. */
  function withNounsMarked(clause: string[], terms: Terms): string[] {
    const marked: string[] = [];
    for (const word of clause) {
      const last = marked.at(-1) ?? '';
      const isNoun = !terms.undoes && (noun.test(word) || terms.isOwn(word));
      if (!isNoun || !(last === NOUN || determiner.test(last))) marked.push(word);
      else if (last !== NOUN) marked.push(NOUN);
    }
    return marked;
  }

  /** Whether it has only such nouns, each after its links, and words such as "it". */
  function namesOnly(phrase: string, isNoun: (word: string) => boolean): boolean {
    const isNouns = (text: string): boolean => {
      const said = text.split(' ').filter(Boolean);
      return said.every((word, at) => isNoun(word) || (link.test(word) && at < said.length - 1));
    };
    return isNouns(phrase) || phrase.split(objects).every(isNouns);
  }

  /** "Send it to Ann" and "you can make the booking". */
  function actOfOrder(phrase: string, terms: Terms): Act | undefined {
    const order = phrase.replace(orderLead, '').trim().split(' ');
    const isThing = (word: string): boolean => !terms.undoes && thing.test(word);
    const isObject = (word: string): boolean => isThing(word) || terms.isOwn(word);
    if (terms.isVerb(order[0] ?? '') && namesOnly(order.slice(1).join(' '), isObject))
      // "Cancel it" may as well give up the task.
      return acts.isCancelling(phrase) ? 'courtesy' : 'agreement';
    const isDoing = (_: string, at: number): boolean =>
      doing.test(order.slice(0, at).join(' ')) &&
      namesOnly(order.slice(at).join(' '), (word) => isThing(word) || terms.isSubject(word));
    return order.some(isDoing) ? 'praise' : undefined;
  }

  /** "To Ann" and "$50 is fine". It ends its clause, or else "Ann pays" would be two phrases. */
  function isRepeating(phrase: string, terms: Terms, isClause: boolean): boolean {
    // "I confirm order 7" is no yes to cancelling it.
    if (!phrase.endsWith(` ${END}`) || (terms.undoes && !isClause)) return false;
    const said = phrase.slice(0, -2);
    const named = terms.undoes ? said : said.replace(verdict, '');
    const isNoun = (word: string): boolean => terms.isOwn(word) && !terms.isVerb(word);
    // One word after others may be no value: "just checking".
    const isPlaced = isClause || named.includes(' ') || /\d/.test(named);
    return isPlaced && named.split(' ').some(terms.isValue) && namesOnly(named, isNoun);
  }

  function actOf(phrase: string, terms: Terms, isClause: boolean): Act | undefined {
    const known = phrases.find(([, pattern]) => pattern.test(phrase))?.[0];
    const repeats = (): Act | undefined =>
      isRepeating(phrase, terms, isClause) ? 'courtesy' : undefined;
    return known ?? actOfOrder(phrase, terms) ?? repeats();
  }

  /** The acts of every way to cut a clause into known phrases. Undefined if there is none. */
  function actsOfClause(clause: string[], terms: Terms): Act[] | undefined {
    const said = [...clause, END];
    const actsBefore: (Act[] | undefined)[] = [[]];
    for (const [start, before] of actsBefore.entries()) {
      const last = before ? Math.min(said.length, start + MOST_WORDS_IN_A_PHRASE) : start;
      for (let end = start + 1; end <= last; end += 1) {
        const act = actOf(said.slice(start, end).join(' '), terms, start === 0);
        if (act)
          actsBefore[end] = [...new Set([act, ...(before ?? []), ...(actsBefore[end] ?? [])])];
      }
    }
    return actsBefore[said.length];
  }

  function actsOf(text: string, terms: Terms): Act[] | undefined {
    if (!PLAIN.test(text) || !terms.hasFiguresOf(text) || !terms.isEchoedIn(wordsOf(text)))
      return undefined;
    const found: Act[] = [];
    for (const clause of clausesOf(text).map(wordsOf)) {
      const respelled = clause.map((word) => respelt(word, terms));
      const inClause =
        actsOfClause(clause, terms) ??
        actsOfClause(respelled, terms) ??
        actsOfClause(withNounsMarked(respelled, terms), terms);
      if (!inClause) return undefined;
      found.push(...inClause);
    }
    return found;
  }

  function agrees(text: string, terms: Terms): boolean {
    if (falseFriend.test(wordsOf(text).join(' '))) return false;
    // Some words, such as the French "si", agree only when they stand alone.
    if (acts.isPlainYes(text)) return true;
    const found = actsOf(text, terms) ?? [];
    if (found.includes('agreement')) return true;
    return found.includes('praise') ? !terms.undoes : found.includes('acknowledgement');
  }

  function leavesTheYes(question: string, terms: Terms): boolean {
    const isMarked = /[?¿]/.test(question);
    const isHarmless = (clause: string, at: number): boolean =>
      onlyAsks(clause, terms, { isMarked, isLater: at > 0 }) ||
      actsOf(clause, terms)?.every((act) => act === 'courtesy') === true;
    return (
      terms.hasFiguresOf(question) &&
      !acts.isNegated(question) &&
      !acts.isAskingForChange(question) &&
      clausesOf(question).every(isHarmless)
    );
  }

  function consentIn(written: string, proposal: Proposal): Consent | undefined {
    const text = written.trim();
    if (text.length > MAX_LENGTH) return undefined;
    const terms = termsOf(proposal);
    if (agrees(text, terms)) return {};
    for (const { index } of text.matchAll(/(?<=[\s,.!])[\p{L}¿]/gu)) {
      const [yes, question] = [text.slice(0, index), text.slice(index)];
      if (!opensQuestion(question, /[?¿]/.test(question)) || !agrees(yes, terms)) continue;
      const hasOnlyHeard =
        !/[.!]/.test(yes) &&
        actsOf(yes, terms)?.every((act) => act === 'acknowledgement' || act === 'courtesy');
      return !hasOnlyHeard && leavesTheYes(question, terms) ? { question } : undefined;
    }
    return undefined;
  }

  return {
    consentIn,
    isClearYes: (text) => text.length <= MAX_LENGTH && agrees(text, termsOf({ text: '' })),
  };
}
