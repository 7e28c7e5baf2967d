import { stemmer } from 'stemmer';
import { isFiller, wordsOf } from '../../language/terms.ts';

/** Fillers in a request, but topics in a document. */
const TOPICS = new Set(['agent', 'user', 'help', 'wish']);
const MORE_FILLERS = new Set(
  `also anyone her him his many much such than those whom whose why tell
  的 了 是 在 吗 呢 和 我 你 你们 什么 哪 哪个 哪些 哪里 谁 多少 怎么 如何 可以 请问
  の は が を に で と か です ます`.split(/\s+/),
);
/** "How long" is how a question is put, and not what it is about. */
const MEASURES = new Set(['long', 'often', 'far', 'soon']);

const MOST_STEMS = 200_000;
const stems = new Map<string, string>();

/** What a text is indexed and sought by. Stored indexes hold these: see `RECIPE` in store/. */
export function searchTermsOf(text: string): string[] {
  const words = wordsOf(text).filter(
    (word, at, all) => !(all[at - 1] === 'how' && MEASURES.has(word)),
  );
  const telling = words.filter(
    (word) => TOPICS.has(word) || !(isFiller(word) || MORE_FILLERS.has(word)),
  );
  return (telling.length > 0 ? telling : words).map(stemOf);
}

function stemOf(word: string): string {
  let stem = stems.get(word);
  if (stem === undefined) {
    if (stems.size >= MOST_STEMS) stems.clear();
    stem = stemmer(word);
    stems.set(word, stem);
  }
  return stem;
}
