/*
 * Makes a language of a pack's lists. Each list is joined with the English one, because a bot in any
 * locale may be written in English, its args mostly are, and people everywhere say "ok" and "cancel".
 */
import { defineConsent, type ConsentRules } from './consent.ts';
import { defineDialogueActs, type ActRules } from './dialogue-acts.ts';
import { CONSENT } from './en/consent.ts';
import { ACTS } from './en/dialogue-acts.ts';
import { FRAMES } from './en/frames.ts';
import { english } from './en/index.ts';
import { REQUESTS } from './en/requests.ts';
import { WORDS } from './en/words.ts';
import { defineFrames, type FrameRules } from './frames.ts';
import type { Language } from './language.ts';
import { defineRequests, type RequestRules } from './requests.ts';
import { defineWords, wordSet, type Words } from './words.ts';

/** A pack's own lists, in proper spelling. One that it leaves out has only the English words. */
export type Lists<Rules> = {
  [Name in keyof Rules]?: Rules[Name] extends string ? string : Lists<Rules[Name]>;
};

export interface SpellingRules {
  /** Makes one spelling of those that people type. It is applied to the pack's lists too. */
  fold: (text: string) => string;
  /** Gets text in lower case, before it is folded. */
  expandContractions: (text: string) => string;
  /** Gets it after. */
  splitCompounds?: (text: string) => string;
  /** Gets the whole answer to a confirmation, which can show what a word alone does not. */
  respellAnswer?: (text: string) => string;
  stopWords: string;
  /** Stop words in a request that may be the topic of a document. */
  requestWords: string;
  /** Taken off a folded word one after another, which leaves its stem. */
  endings: RegExp[];
  /** Items of the English lists that mean something else in this language. */
  homographs: string;
}

export interface Pack extends Pick<
  Language,
  'code' | 'phrases' | 'typeWords' | 'capitalisesNouns' | 'positionIn'
> {
  words: SpellingRules;
  acts: Lists<ActRules>;
  consent: Lists<ConsentRules>;
  frames: Lists<FrameRules>;
  requests: RequestRules;
  /** The word for a page, in a citation. */
  page: string;
  /** What may join two requests in one message, as the choices of a regular expression. */
  conjunctions: string;
  values: Pick<Language['values'], 'choices' | 'numbers' | 'times' | 'dates'>;
}

/** These have spaces between their items, and all other lists have commas. */
const WORD_LISTS = wordSet('filler telling qualifiers nameLinks categories');
const ENGLISH_ENDING = /(?:ings?|[^i]ed|[^aeiou]y|ies|ations?|ments?)$/;

export function definePack(pack: Pack): Language {
  const words = wordsOf(pack.words);
  const acts = defineDialogueActs(withEnglish(pack.acts, ACTS, pack.words), words);
  const consent = defineConsent(withEnglish(pack.consent, CONSENT, pack.words), words, acts);
  const { respellAnswer = (text: string) => text } = pack.words;
  const frames = defineFrames(withEnglish(pack.frames, FRAMES, pack.words), words);
  return {
    // Facts and exit policies are written in English, whatever the locale.
    ...english,
    code: pack.code,
    phrases: pack.phrases,
    typeWords: pack.typeWords,
    capitalisesNouns: pack.capitalisesNouns,
    citePage: (source, page) => `${source}, ${pack.page} ${page}`,
    positionIn: pack.positionIn,
    clauseBreak: new RegExp(
      `((?:[,;.?!] ?)?\\s(?:${pack.conjunctions})\\s|${english.clauseBreak.source.slice(1)}`,
      'i',
    ),
    ...words,
    ...acts,
    ...consent,
    consentIn: (text, proposal) => consent.consentIn(respellAnswer(text.trim()), proposal),
    frames,
    requests: defineRequests(requestsWithEnglish(pack.requests, pack.words), words),
    values: { ...english.values, ...pack.values, isAlone: frames.isAlone },
  };
}

export function withoutAccents(text: string): string {
  return text.replace(/[à-ÿ]/g, (letter) => letter.normalize('NFD').charAt(0));
}

function withEnglish<Rules extends object>(
  own: object,
  base: Rules,
  spelling: SpellingRules,
): Rules {
  const homographs = wordSet(spelling.homographs);
  const ownLists = new Map<string, unknown>(Object.entries(own));
  const lists = Object.entries(base).map(([name, list]: [string, unknown]): [string, unknown] => {
    const ownList = ownLists.get(name);
    if (typeof list === 'object' && list) return [name, withEnglish(ownList ?? {}, list, spelling)];
    if (typeof list !== 'string') return [name, ownList ?? list];
    const [separator, joint] = WORD_LISTS.has(name) ? [/\s+/, ' '] : [/,\s+/, ', '];
    const items = list.split(separator).filter((item) => !homographs.has(item));
    if (typeof ownList === 'string') items.push(ownList);
    return [name, spelling.fold(items.join(joint))];
  });
  return { ...base, ...Object.fromEntries(lists) };
}

function requestsWithEnglish(own: RequestRules, { fold }: SpellingRules): RequestRules {
  const groups = (kind: keyof RequestRules['concepts']): string => {
    const lines = new Map<string, string>();
    for (const line of `${REQUESTS.concepts[kind].trim()}\n${own.concepts[kind].trim()}`.split(
      /\n\s*/,
    )) {
      const [first = ''] = line.split(',');
      lines.set(first, lines.has(first) ? `${lines.get(first)}, ${line}` : line);
    }
    return [...lines.values()].join('\n');
  };
  const either = (name: 'wish' | 'inquiry' | 'remark'): RegExp =>
    new RegExp(fold(`${REQUESTS[name].source}|${own[name].source}`));
  const asWritten = (name: 'idioms' | 'avoidance'): RegExp =>
    new RegExp(`${REQUESTS[name].source}|${own[name].source}`, 'gi');
  return {
    ...own,
    concepts: { action: groups('action'), aspect: groups('aspect'), other: groups('other') },
    lightWords: fold(`${REQUESTS.lightWords} ${own.lightWords}`),
    wish: either('wish'),
    inquiry: either('inquiry'),
    remark: either('remark'),
    idioms: asWritten('idioms'),
    avoidance: asWritten('avoidance'),
  };
}

function wordsOf(rules: SpellingRules): Words {
  const { fold, expandContractions, splitCompounds = (text: string) => text, endings } = rules;
  const joined = (base: Set<string>, own: string): Set<string> =>
    wordSet(fold([...base, own].join(' ')));
  const words = defineWords({
    ...WORDS,
    expandContractions: (text) =>
      splitCompounds(fold(expandContractions(WORDS.expandContractions(text)))),
    stopWords: joined(WORDS.stopWords, `${rules.stopWords} ${rules.requestWords}`),
    searchStopWords: joined(WORDS.searchStopWords, rules.stopWords),
    stem: (word) =>
      endings.reduce(
        (stem, ending) => stem.replace(ending, ''),
        fold(ENGLISH_ENDING.test(word) ? WORDS.stem(word) : word),
      ),
  });
  // Two buttons may differ in no more than an accent, as "Müller" and "Muller" do.
  return { ...words, normalize: english.normalize, isSameWording: english.isSameWording };
}
