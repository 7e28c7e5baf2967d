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
type Deed =
  'adding' | 'booking' | 'buying' | 'ordering' | 'paying' | 'playing' | 'blocking' | 'cancelling';

/** Each string is a list for `phrasePattern`. */
export interface ProposalRules {
  /** An answer may use any verb of a kind, if the proposal has one of them. */
  verbs: Record<Deed, string>;
  /** Verbs for taking something back, or going against it. */
  undoing: string;
  /** Forms of a verb that report, and give no order: "blocked". */
  reports: string;
  /** Words that give a value its part, as in "from savings". */
  roles: string;
  /** "And" and "or". An answer that repeats only one side of them is no yes. */
  conjunctions: string;
}

/** A proposal, as an answer is compared with it. */
export interface Terms {
  /** It cancels, deletes or stops something. */
  undoes: boolean;
  isVerb: (word: string) => boolean;
  /** A word of its values. An item of a list is none: to repeat one may be to leave out the others. */
  isValue: (word: string) => boolean;
  /** A noun of its name, as "alarm" is of `add_alarm`. */
  isSubject: (word: string) => boolean;
  /** Any word that it has for its subject. */
  isOwn: (word: string) => boolean;
  /** Whether each number and currency sign of the text is one that was shown. */
  hasFiguresOf: (text: string) => boolean;
  /** Whether the values that these words repeat keep their parts, their order and their company. */
  isEchoedIn: (said: string[]) => boolean;
}

/** How far before a value its role may stand: "de la cuenta corriente". */
const ROLE_REACH = 3;
const SIDES = [-1, 1];
const FIGURE = /\p{Sc}|(?<!\S)-\s?\d|\d+(?:[.,:]\d+)*/gu;

export function defineTerms(
  rules: ProposalRules,
  { wordsOf, stem, isStopWord }: Words,
): (proposal: Proposal) => Terms {
  const deeds = Object.values(rules.verbs).map((list) => phrasePattern(list, 'whole'));
  const undoing = phrasePattern(rules.undoing, 'start');
  const report = phrasePattern(rules.reports, 'whole');
  const role = phrasePattern(rules.roles, 'whole');
  const conjunction = phrasePattern(rules.conjunctions, 'whole');
  const undoes = (word: string, next = 'it'): boolean => undoing.test(`${word} ${next}`);

  const isSubstance = (word = ''): boolean => word !== '' && !isStopWord(word) && !undoes(word);
  const roleAt = (words: string[], at: number): string | undefined =>
    words.slice(Math.max(0, at - ROLE_REACH), at).findLast((word) => role.test(word));

  function isEchoed(said: string[], shown: string[]): boolean {
    const [numbers, repeated] = [shown.filter(isNumber), said.filter(isNumber)];
    // Not "to savings" for "from savings".
    const keepsRole = (at: number, place: number): boolean =>
      [undefined, roleAt(shown, place)].includes(roleAt(said, at));
    // Not "Ann" for "Ann and Bob".
    const keepsPartner = (place: number, side: number): boolean => {
      const partner = conjunction.test(shown[place + side] ?? '') ? shown[place + 2 * side] : '';
      return !isSubstance(partner) || said.includes(partner ?? '');
    };
    // Not "7 tickets" for "2 tickets at 7".
    const keepsNeighbour = (at: number, place: number): boolean =>
      new Set(numbers).size === new Set(repeated).size ||
      SIDES.some((side) => shown[place + side] === said[at + side] && isSubstance(said[at + side]));

    const isFaithful = (word: string, at: number): boolean => {
      const places = isSubstance(word) ? shown.flatMap((each, i) => (each === word ? i : [])) : [];
      return (
        places.length === 0 ||
        (places.some((place) => keepsRole(at, place)) &&
          places.every((place) => SIDES.every((side) => keepsPartner(place, side))) &&
          (!isNumber(word) || places.some((place) => keepsNeighbour(at, place))))
      );
    };
    const rest = numbers.values();
    return repeated.every((number) => advancesTo(rest, number)) && said.every(isFaithful);
  }

  return ({ text, action = '', args = {} }) => {
    // What follows the question may name another choice: "You can also send it on Friday."
    const lines = text.slice(0, text.indexOf('?') + 1 || undefined).split('\n');
    const [shown, question] = [lines.flatMap(wordsOf), wordsOf(lines.at(-1) ?? '')];
    const named = wordsOf(spaced(action));
    const given = Object.values(args);
    const valued = given.flat().flatMap(wordsOf);
    // The verbs in "Keep Calm", "or keep it?" and "pick it up and return it" are not the proposal's.
    const isMain = (word: string, at: number): boolean =>
      at === 0 || !(valued.includes(word) || conjunction.test(question[at - 1] ?? ''));
    const undoers = [
      named.find((word) => undoes(word)),
      question.find((word, at) => isMain(word, at) && undoes(word, question[at + 1] ?? '')),
    ].filter((word) => word !== undefined);
    const isUndoing = undoers.length > 0;
    // A name starts with its verb, unless it is like `hotels_book`. The question may settle that,
    // and then the tickets of "Sell the tickets?" are no sign of buying.
    const isDeed = (word: string): boolean => deeds.some((deed) => deed.test(word));
    const first = named.slice(0, 1);
    const certain = isUndoing ? undoers : first.filter((word) => word === question[0]);
    const verbs = new Set(
      (certain.length > 0 || named.slice(1).some(isDeed) ? certain : first).map(stem),
    );
    const signs = certain.length > 0 ? certain : [...named, ...question];
    const kinds = deeds.filter((deed) => signs.some((word) => deed.test(word)));

    // Whole words, since Danielle is not Daniel, and "cards" are more than one.
    const listed = given.flatMap((value) => (Array.isArray(value) ? value.flatMap(wordsOf) : []));
    const repeatable = (words: string[]): Set<string> =>
      new Set(words.filter((word) => !listed.includes(word) && !isStopWord(word)));
    const values = repeatable([...valued, ...shown.filter(isNumber)]);
    const labels = Object.keys(args).map(spaced).flatMap(wordsOf);
    const own = repeatable([...shown, ...named, ...labels].filter((word) => !undoes(word)));
    const unshown = valued.filter(
      (word) => !shown.includes(word) && !/\d/.test(word) && isSubstance(word),
    );
    const figures = figuresIn(text);
    return {
      undoes: isUndoing,
      isVerb: (word) =>
        (verbs.has(stem(word)) && !report.test(word)) || kinds.some((deed) => deed.test(word)),
      isSubject: (word) => !isUndoing && named.slice(1).includes(word),
      isValue: (word) => values.has(word),
      isOwn: (word) => values.has(word) || own.has(word),
      hasFiguresOf: (answer) => figuresIn(answer).every((figure) => figures.includes(figure)),
      isEchoedIn: (said) => isEchoed(said, [...unshown, ...shown]),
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
