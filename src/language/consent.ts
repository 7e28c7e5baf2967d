/*
 * Whether a message agrees to a proposal. No list of ways to refuse could be complete, and harmless
 * words make harmful sentences: "please correct that". So the whole message must be made of phrases
 * that a closed grammar knows, and anything else is asked again.
 */
import { distance } from 'fastest-levenshtein';
import type { DialogueActs } from './dialogue-acts.ts';
import { defineTerms, type Proposal, type ProposalRules, type Terms } from './proposal.ts';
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

/** Each string is a list for `phrasePattern`. A "." in a phrase is the end of its clause. */
export interface ConsentRules extends ProposalRules {
  /** "Yes", "that is correct", "go ahead". */
  agreement: string;
  /** "Great" and "that works" agree too, but not to cancelling: they may be about what would go. */
  praise: string;
  /** What neither agrees nor holds anything back: "thank you", "right away". */
  asides: string;
  /** Phrases above that, one after the other, mean something else: "yeah right". */
  falseFriends: string;
  /** Common words of a yes, which may have a typo. */
  typos: string;

  /** What may come before the proposal's verb: "you can". */
  orderLead: string;
  /** Verbs that fit any proposal, with an object: "do it", "confirm the booking". */
  doing: string;
  /** Nouns that stand for any proposal. */
  things: string;
  /** What else may follow a verb: "it", "for me", "now". */
  objects: string;
  /** What may come before one of the proposal's words: "the", "to". */
  links: string;
  /** What may follow a value that is repeated: "is fine". */
  verdicts: string;

  /** The start of a question that only wants to know something. "When my pay comes" is none. */
  question: string;
  /** Words with which a question goes on: "and". */
  sequels: string;
  /** In a question, these show a condition, a delay, a doubt or a wish for something else. */
  reservation: string;
  /** Just before a question, these only show that the user has heard: "ok". */
  acknowledgement: string;
}

/** What a phrase does. */
type Effect = 'agrees' | 'nothing';

const MAX_LENGTH = 400;
const MOST_WORDS_IN_A_PHRASE = 14;
const MIN_LETTERS_FOR_TYPO = 5;
const END = '.';
/** Any other symbol, and trailing dots, may mean anything. */
const PLAIN = /^(?!.*\.\.)[\p{L}\p{M}\p{N}\p{Sc}\s,.;:¡!'’&#×–—。！，👍-]+$/su;

export function defineConsent(
  rules: ConsentRules,
  words: Words,
  acts: DialogueActs,
): ConsentGrammar {
  const { wordsOf } = words;
  const termsOf = defineTerms(rules, words);
  const whole = (list: string): RegExp => phrasePattern(list, 'whole');
  const [agreement, praise] = [whole(rules.agreement), whole(rules.praise)];
  const aside = whole(rules.asides);
  const [doing, thing, link] = [whole(rules.doing), whole(rules.things), whole(rules.links)];
  const objects = phrasePattern(rules.objects, 'all');
  const [pronoun, sequel] = [whole(rules.objects), whole(rules.sequels)];
  const orderLead = phrasePattern(rules.orderLead, 'start');
  const verdict = phrasePattern(rules.verdicts, 'end');
  const falseFriend = phrasePattern(rules.falseFriends);
  const questionStart = phrasePattern(rules.question, 'start');
  const reservation = phrasePattern(`${rules.reservation}, ${rules.undoing}`);
  const acknowledgement = whole(rules.acknowledgement);
  const spellings = rules.typos.split(/,\s+/);

  function respelt(word: string, terms: Terms): string {
    if (word.length < MIN_LETTERS_FOR_TYPO || terms.isOwn(word)) return word;
    // Another ending makes another word: "confirms".
    const isNear = (each: string): boolean =>
      !word.startsWith(each) && (distance(each, word) === 1 || lettersOf(each) === lettersOf(word));
    return spellings.includes(word) ? word : (spellings.find(isNear) ?? word);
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
  function effectOfOrder(phrase: string, terms: Terms): Effect | undefined {
    const order = phrase.replace(orderLead, '').trim().split(' ');
    const isThing = (word: string): boolean => !terms.isUndoing && thing.test(word);
    const isObject = (word: string): boolean => isThing(word) || terms.isOwn(word);
    if (terms.isVerb(order[0] ?? '') && namesOnly(order.slice(1).join(' '), isObject))
      // "Cancel it" may as well give up the task.
      return acts.isCancelling(phrase) ? 'nothing' : 'agrees';
    const isDoing = (_: string, at: number): boolean =>
      doing.test(order.slice(0, at).join(' ')) && namesOnly(order.slice(at).join(' '), isThing);
    return order.some(isDoing) ? 'agrees' : undefined;
  }

  /** "To Ann" and "$50 is fine". It ends its clause, or else "Ann pays" would be two phrases. */
  function isRepeating(phrase: string, terms: Terms): boolean {
    if (!phrase.endsWith(` ${END}`)) return false;
    const said = phrase.slice(0, -2);
    const named = terms.isUndoing ? said : said.replace(verdict, '');
    const isNoun = (word: string): boolean => terms.isOwn(word) && !terms.isVerb(word);
    return named.split(' ').some(terms.isValue) && namesOnly(named, isNoun);
  }

  function effectOf(phrase: string, terms: Terms): Effect | undefined {
    if (agreement.test(phrase)) return 'agrees';
    if (praise.test(phrase)) return terms.isUndoing ? 'nothing' : 'agrees';
    if (phrase === END || aside.test(phrase)) return 'nothing';
    return effectOfOrder(phrase, terms) ?? (isRepeating(phrase, terms) ? 'nothing' : undefined);
  }

  /** Undefined unless the clause can be cut into phrases that are all known. */
  function effectOfClause(clause: string[], terms: Terms): Effect | undefined {
    if (falseFriend.test(clause.join(' '))) return undefined;
    const said = [...clause, END];
    // What the words before each place amount to.
    const effects: (Effect | undefined)[] = ['nothing'];
    for (let start = 0; start < said.length; start += 1) {
      const last = effects[start] ? Math.min(said.length, start + MOST_WORDS_IN_A_PHRASE) : start;
      for (let end = start + 1; end <= last; end += 1) {
        const effect = effectOf(said.slice(start, end).join(' '), terms);
        if (effect) effects[end] = [effect, effects[start], effects[end]].find(isYes) ?? effect;
      }
    }
    return effects[said.length];
  }

  function effectOfText(text: string, terms: Terms): Effect | undefined {
    if (!PLAIN.test(text) || !terms.hasFiguresOf(text) || !terms.isEchoedIn(wordsOf(text)))
      return undefined;
    let result: Effect = 'nothing';
    for (const clause of clausesOf(text).map(wordsOf)) {
      const respelled = clause.map((word) => respelt(word, terms));
      const effect = effectOfClause(clause, terms) ?? effectOfClause(respelled, terms);
      if (!effect) return undefined;
      if (isYes(effect)) result = effect;
    }
    return result;
  }

  const agrees = (text: string, terms: Terms): boolean =>
    acts.isPlainYes(text)
      ? !clausesOf(text).some((clause) => falseFriend.test(wordsOf(clause).join(' ')))
      : isYes(effectOfText(text, terms));
  const asks = (text: string): boolean => questionStart.test(wordsOf(text).join(' '));

  /** Questions that leave the yes as it is. */
  function onlyAsks(text: string, terms: Terms): boolean {
    const isInquiry = (clause: string, at: number): boolean => {
      const said = wordsOf(clause);
      // "Tell me the fee and send it on Friday" has an order in it, and "what do I pay?" has none.
      const hasOrder = said.some(
        (word, place) =>
          terms.isVerb(word) &&
          (sequel.test(said[place - 1] ?? '') || pronoun.test(said[place + 1] ?? '')),
      );
      const isQuestion = asks(clause) || (at > 0 && sequel.test(said[0] ?? ''));
      return isQuestion && !hasOrder && !reservation.test(said.join(' '));
    };
    return (
      terms.hasFiguresOf(text) &&
      !acts.isNegated(text) &&
      !acts.isAskingForChange(text) &&
      clausesOf(text).every(
        (clause, at) => isInquiry(clause, at) || effectOfText(clause, terms) === 'nothing',
      )
    );
  }

  function consentIn(written: string, proposal: Proposal): Consent | undefined {
    const text = written.trim();
    if (text.length > MAX_LENGTH) return undefined;
    const terms = termsOf(proposal);
    if (agrees(text, terms)) return {};
    for (const { index } of text.matchAll(/(?<=[\s,.!])[\p{L}¿]/gu)) {
      const [yes, question] = [text.slice(0, index), text.slice(index)];
      if (!asks(question) || !agrees(yes, terms)) continue;
      const hasOnlyHeard = acknowledgement.test(wordsOf(yes).join(' ')) && !/[.!]/.test(yes);
      return !hasOnlyHeard && onlyAsks(question, terms) ? { question } : undefined;
    }
    return undefined;
  }

  return {
    consentIn,
    isClearYes: (text) => text.length <= MAX_LENGTH && agrees(text, termsOf({ text: '' })),
  };
}

function isYes(effect: Effect | undefined): boolean {
  return effect === 'agrees';
}

function lettersOf(word: string): string {
  return word.split('').sort().join('');
}
