import type { Words } from './words.ts';

/** What routing needs to know of a language, beyond its stems. */
export interface RequestGrammar {
  /** The groups of synonyms that a text has a word or phrase of. Each is named by its first. */
  conceptsOf: (text: string) => string[];
  /** All the single words of those groups. */
  synonymsOf: (text: string) => string[];
  /** Those of its concepts that can be asked about any action: its cost, or how long it takes. */
  aspectsOf: (text: string) => string[];
  /** Asks for something to be done or given, and not to be told: "I'd like a refund". */
  isWish: (text: string) => boolean;
  /** The text without the negations that deny nothing, as in "why not" and "if you don't mind". */
  withoutIdioms: (text: string) => string;
  /** Whether a capital inside a sentence marks a name. In German it does not. */
  capitalisesOnlyNames: boolean;
}

export interface RequestRules {
  /** A group on each line, with commas between its words and phrases. Any form of a word matches. */
  synonyms: string;
  /** More groups, in the same form. */
  aspects: string;
  // These two are tested against the output of `wordsOf`, joined by spaces.
  wish: RegExp;
  /** Makes a question of a wish: "I'd like to know". */
  inquiry: RegExp;
  /** Global, and tested against the text as it was written. */
  idioms: RegExp;
  capitalisesOnlyNames: boolean;
}

const MOST_WORDS_IN_A_PHRASE = 4;

export function defineRequests(rules: RequestRules, { wordsOf, stem }: Words): RequestGrammar {
  const stemsOf = (text: string): string[] => wordsOf(text).map(stem);
  const aspects = groupsIn(rules.aspects);
  let groups: Map<string, string[]> | undefined;

  /** The longest phrase wins, and its words count for nothing else. */
  const groupsOf = (text: string): string[][] => {
    groups ??= new Map(
      [...groupsIn(rules.synonyms), ...aspects].flatMap((group) =>
        group.map((phrase) => [stemsOf(phrase).join(' '), group]),
      ),
    );
    const stems = stemsOf(text);
    const found = new Set<string[]>();
    for (let at = 0; at < stems.length; at += 1) {
      for (let length = MOST_WORDS_IN_A_PHRASE; length > 0; length -= 1) {
        const group = groups.get(stems.slice(at, at + length).join(' '));
        if (!group) continue;
        found.add(group);
        at += length - 1;
        break;
      }
    }
    return [...found];
  };
  const nameOf = ([first = '']: string[]): string => first;

  return {
    conceptsOf: (text) => groupsOf(text).map(nameOf),
    synonymsOf: (text) =>
      groupsOf(text)
        .flat()
        .filter((phrase) => !phrase.includes(' ')),
    aspectsOf: (text) =>
      groupsOf(text)
        .filter((group) => aspects.includes(group))
        .map(nameOf),
    isWish(text) {
      const words = wordsOf(text).join(' ');
      return rules.wish.test(words) && !rules.inquiry.test(words);
    },
    withoutIdioms: (text) => text.replace(rules.idioms, ' '),
    capitalisesOnlyNames: rules.capitalisesOnlyNames,
  };
}

function groupsIn(lines: string): string[][] {
  return lines
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s*,\s*/));
}
