/* What a user is asked to agree to, and how much of it an answer may repeat. */
import { phrasePattern, spaced, type Words } from './words.ts';

export interface Proposal {
  /** The question, as it was shown. */
  text: string;
  /** The name of what will run. */
  action?: string;
  /** Its arguments. */
  args?: Record<string, string | string[]>;
}

/** The kinds of action that people have several verbs for. */
export type Deed = 'booking' | 'buying' | 'ordering' | 'paying' | 'playing';

/** Each string is a list for `phrasePattern`. */
export interface ProposalRules {
  /** An answer may use any verb of a kind, if the proposal has one of them. */
  verbs: Record<Deed, string>;
  /** Verbs for taking something back, or going against it. */
  undoing: string;
  /** Words that give a value its part, as in "from savings". */
  roles: string;
  /** "And" and "or". An answer that repeats only one side of them is no yes. */
  conjunctions: string;
}

/** A proposal, as an answer is compared with it. */
export interface Terms {
  /** It cancels, deletes or stops something. */
  isUndoing: boolean;
  isVerb: (word: string) => boolean;
  /** A word of its values. An item of a list is none: to repeat one may be to leave out the others. */
  isValue: (word: string) => boolean;
  /** Any word that it has for its subject. */
  isOwn: (word: string) => boolean;
  /** Whether each number and currency sign of the text is one that was shown. */
  hasFiguresOf: (text: string) => boolean;
  /** Whether the values that these words repeat keep their parts, their order and their company. */
  isEchoedIn: (said: string[]) => boolean;
}

/** How far before a value its role may stand: "de la cuenta corriente". */
const ROLE_REACH = 3;
/** A question's verb is among its first words, or in German its last. */
const OPENING_WORDS = 8;
const FIGURE = /\p{Sc}|(?<!\S)-\s?\d|\d+(?:[.,:]\d+)*/gu;

export function defineTerms(
  rules: ProposalRules,
  { wordsOf, stem, isStopWord }: Words,
): (proposal: Proposal) => Terms {
  const deeds = Object.values(rules.verbs).map((list) => phrasePattern(list, 'whole'));
  const undoing = phrasePattern(rules.undoing, 'start');
  const role = phrasePattern(rules.roles, 'whole');
  const conjunction = phrasePattern(rules.conjunctions, 'whole');
  const undoes = (word: string, next = 'it'): boolean => undoing.test(`${word} ${next}`);

  function isEchoed(said: string[], shown: string[]): boolean {
    const roleAt = (words: string[], at: number): string | undefined =>
      words.slice(Math.max(0, at - ROLE_REACH), at).findLast((word) => role.test(word));
    const [numbers, repeated] = [shown.filter(isNumber), said.filter(isNumber)];
    const isSubstance = (word = ''): boolean => word !== '' && !isStopWord(word) && !undoes(word);

    const isFaithful = (word: string, at: number): boolean => {
      const places = shown.flatMap((each, place) => (each === word ? place : []));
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
      if (partners.some((partner) => isSubstance(partner) && !said.includes(partner))) return false;
      // Not "7 tickets" for "2 tickets at 7".
      const keepsNeighbour = (place: number): boolean =>
        [-1, 1].some((by) => shown[place + by] === said[at + by] && isSubstance(said[at + by]));
      const isOneOfSeveral = isNumber(word) && new Set(numbers).size > new Set(repeated).size;
      return !isOneOfSeveral || places.some(keepsNeighbour);
    };
    const rest = numbers.values();
    const isInOrder = repeated.every((number) => advancesTo(rest, number));
    return isInOrder && said.every((word, at) => !isSubstance(word) || isFaithful(word, at));
  }

  return ({ text, action = '', args = {} }) => {
    // What follows the question may name another choice: "You can also send it on Friday."
    const lines = text.slice(0, text.indexOf('?') + 1 || undefined).split('\n');
    const [shown, question] = [lines.flatMap(wordsOf), wordsOf(lines.at(-1) ?? '')];
    const named = wordsOf(spaced(action));
    const given = Object.values(args);
    const valued = given.flat().flatMap(wordsOf);
    // The verb of a title such as "Keep Calm" is not the question's.
    const opening = question
      .slice(0, OPENING_WORDS)
      .map((word, at) => (at > 0 && valued.includes(word) ? '' : word));
    // "Cancel it, or keep it?" has two such verbs, and only the first is the proposal's.
    const undoers = [
      named.find((word) => undoes(word)),
      opening.find((word, at) => undoes(word, question[at + 1] ?? '')) ??
        question.slice(-1).find((word) => named.some((each) => undoes(each)) && undoes(word, '')),
    ].filter((word) => word !== undefined);
    const isUndoing = undoers.length > 0;
    const verbs = new Set((isUndoing ? undoers : named.slice(0, 1)).map(stem));
    const kinds = deeds.filter(
      (deed) => !isUndoing && [...named, ...question].some((word) => deed.test(word)),
    );

    const listed = given.flatMap((value) => (Array.isArray(value) ? value.flatMap(wordsOf) : []));
    const stemsOf = (words: string[]): Set<string> =>
      new Set(words.filter((word) => !listed.includes(word) && !isStopWord(word)).map(stem));
    const values = stemsOf([...valued, ...shown.filter(isNumber)]);
    const labels = Object.keys(args).map(spaced).flatMap(wordsOf);
    const own = stemsOf([...shown, ...named, ...labels].filter((word) => !undoes(word)));
    const figures = figuresIn(text);
    return {
      isUndoing,
      isVerb: (word) => verbs.has(stem(word)) || kinds.some((deed) => deed.test(word)),
      isValue: (word) => values.has(stem(word)),
      isOwn: (word) => values.has(stem(word)) || own.has(stem(word)),
      hasFiguresOf: (answer) => figuresIn(answer).every((figure) => figures.includes(figure)),
      isEchoedIn: (said) => isEchoed(said, shown),
    };
  };
}

function advancesTo(words: Iterator<string>, wanted: string): boolean {
  for (let next = words.next(); !next.done; next = words.next()) {
    if (next.value === wanted) return true;
  }
  return false;
}

function figuresIn(text: string): string[] {
  return (text.match(FIGURE) ?? []).map((figure) => figure.replace(/[.,]00$/, ''));
}

function isNumber(word: string): boolean {
  return /\d/.test(word) && word !== '00';
}
