/* Release 0.1.0 said its stock phrases in English in every locale, and users' tests quote them so. */
import { own } from '../json/json.ts';
import type { Pack } from '../language/pack.ts';
import { DEFAULT_LANGUAGE, PACKS } from '../language/packs.ts';
import type { TypeWords } from '../language/type-description.ts';

const PLACEHOLDER = /\$\{(\w+)\}/g;
/** The released buttons. They are too short to be looked for within a text. */
const TITLES = ['yes', 'no'] as const;

let translations: ((text: string) => string)[] | undefined;

/** The text with each stock sentence of a pack put back into English. */
export function inEnglish(text: string): string {
  translations ??= PACKS.flatMap((pack) =>
    Object.entries(pack.phrases)
      .filter(([, phrase]) => /[.?!:}]$/.test(phrase))
      .sort(([, one], [, other]) => other.length - one.length)
      .map(([name, phrase]) =>
        translation(phrase, own(DEFAULT_LANGUAGE.phrases, name) ?? '', pack),
      ),
  );
  return translations.reduce((result, translate) => translate(result), text);
}

export function titleInEnglish(title: string): string {
  const name = TITLES.find((each) => PACKS.some(({ phrases }) => phrases[each] === title));
  return name ? DEFAULT_LANGUAGE.phrases[name] : title;
}

/** No phrase has more than one placeholder. */
function translation(phrase: string, english: string, pack: Pack): (text: string) => string {
  const [before = '', name, after = ''] = phrase.split(PLACEHOLDER);
  if (name === undefined) return (text) => text.replaceAll(phrase, english);
  // The point of "0.5" ends no sentence.
  const pattern = new RegExp(`${escaped(before)}(.*?)${escaped(after)}${after && '(?!\\d)'}`, 'g');
  return (text) =>
    text.replace(pattern, (_, value: string) =>
      english.replace(PLACEHOLDER, () =>
        name === 'expected' ? typeInEnglish(value, pack.typeWords) : value,
      ),
    );
}

function typeInEnglish(text: string, words: TypeWords): string {
  if (text.startsWith(words.oneOf)) return text.replace(words.oneOf, 'one of these:');
  const [type, name] =
    Object.entries(words.types)
      .sort(([, one], [, other]) => other.length - one.length)
      .find(([, each]) => text.startsWith(each)) ?? [];
  if (name === undefined) return text;
  const bounds = new Map([
    [words.from, 'from'],
    [words.to, 'to'],
    [words.bounds.exclusiveMinimum, 'above'],
    [words.bounds.minimum, 'no less than'],
    [words.bounds.exclusiveMaximum, 'below'],
    [words.bounds.maximum, 'no more than'],
    [words.steps, 'in steps of'],
  ]);
  const rest = text
    .slice(name.length)
    .replace(
      new RegExp(`(?<= )(${words.and} )?(${[...bounds.keys()].join('|')})(?= -?\\d)`, 'g'),
      (_, and: string | undefined, bound: string) => `${and ? 'and ' : ''}${bounds.get(bound)}`,
    );
  return `${DEFAULT_LANGUAGE.describeType({ type: type ?? null })}${rest}`;
}

function escaped(text: string): string {
  return text.replace(/[.?*+()[\]{}|^$\\]/g, '\\$&');
}
