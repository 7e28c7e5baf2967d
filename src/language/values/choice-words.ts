import type { ChoiceGrammar } from './grammar.ts';
import { after, before, oneOf, plain, WORD_END, WORD_START } from './spans.ts';

/** A language's words around a choice. Phrases are parted by "|", and single words by spaces. */
export interface ChoiceWords extends Pick<ChoiceGrammar, 'singular'> {
  /** Phrases that refuse the rest of their clause, and those that end such a refusal: "but". */
  refusals: string;
  afterRefusal: string;
  /** Phrases that refuse the choice just before them, and those that must end the clause to do so. */
  refusalsAfter: string;
  refusesAtEnd: string;
  /** Words that make another thing of the choice just after them: "extra large". */
  modifiers?: string;
  functionWords: string;
  listEnds: string;
  exceptions: string;
  /** The source of a regular expression. */
  listLead: string;
  /** The words of the `ChoiceGrammar`, without accents. */
  fillers: string;
  qualifiers: string;
  contrasts: string;
  praise: string;
  and: string;
  or: string;
  all: string;
  both: string;
}

/** A pack's grammar, from its own words and then those of English. */
export function defineChoices(own: ChoiceWords, ...others: ChoiceWords[]): ChoiceGrammar {
  type List = Exclude<keyof ChoiceWords, 'singular'>;
  const all = (list: List, separator: RegExp | string): string[] =>
    [own, ...others]
      .flatMap((each) => each[list]?.split(separator) ?? [])
      .map((entry) => entry.trim())
      .filter(Boolean);
  const words = (list: List): string[] => all(list, /\s+/);
  const phrase = (list: List): string => {
    const phrases = all(list, '|');
    return phrases.length > 0 ? `${WORD_START}${oneOf(phrases)}${WORD_END}` : '(?!)';
  };

  const refusedBefore = new RegExp(
    `(?:${phrase('refusals')}|n't|不要|不是)(?:(?!${phrase('afterRefusal')})[^,.;:!?—，。-])*$|${phrase('modifiers')}[ -]$`,
    'iu',
  );
  const refusedAfter = new RegExp(
    String.raw`^ (?:${phrase('refusalsAfter')}|${phrase('refusesAtEnd')}\s*(?:$|[,.!]))`,
    'iu',
  );
  const and = oneOf(words('and'));
  const functionWords = new Set(all('functionWords', '|'));
  return {
    isRefused: (text, span) =>
      refusedBefore.test(before(text, span)) || refusedAfter.test(after(text, span)),
    isFunctionWord: (word) => functionWords.has(word),
    singular: (word) => [own, ...others].reduce((form, { singular }) => singular(form), word),
    fillers: new Set([...words('fillers'), ...all('afterRefusal', '|').map(plain)]),
    qualifiers: new Set(words('qualifiers')),
    contrasts: new Set(words('contrasts')),
    praise: new Set(words('praise')),
    listEnd: new RegExp(
      String.raw`(?:^|[,.;!\n] ?| (?=${and} ))(?:${and} )?${phrase('listEnds')}[.!]?$`,
      'iu',
    ),
    exception: new RegExp(phrase('exceptions'), 'iu'),
    listLead: new RegExp(
      `^(?:${[own, ...others].map(({ listLead }) => listLead).join('|')}) `,
      'iu',
    ),
    and: words('and'),
    or: words('or'),
    all: words('all'),
    both: words('both'),
  };
}
