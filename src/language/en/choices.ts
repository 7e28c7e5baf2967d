import type { ChoiceGrammar } from '../values/grammar.ts';
import { positionReader, type PositionWords } from '../values/positions.ts';
import { after, before } from '../values/spans.ts';
import { wordSet } from '../words.ts';

const REFUSED_BEFORE =
  /(?:\b(?:not|no|never|neither|nor|without|except|dont|cannot|instead of|rather than|other than|anything but|nicht|keine?n?|pas)\b|n't|不要|不是)(?:(?!\b(?:but|just|instead|rather|i)\b)[^,.;:!?—，。-])*$/i;
const REFUSED_AFTER = /^ (?:is not|isn't|is wrong|won't|doesn't)/i;

export const choices: ChoiceGrammar = {
  isRefused: (text, span) =>
    REFUSED_BEFORE.test(before(text, span)) || REFUSED_AFTER.test(after(text, span)),
  isFunctionWord: (word) => /^(?:a|i|s|m|t|d|in|or|on|us|me|it)$/.test(word),
  // A stemmer would go too far: "checking" is not "check".
  singular: (word) =>
    word.length <= 3
      ? word
      : word
          .replace(/(?<!s)s$/, '')
          .replace(/ie$/, 'y')
          .replace(/(?<=ss|x|ch|sh)e$/, ''),
  fillers: wordSet(`
    one ones option choice thanks thank ok okay yes yeah yep sure um well actually maybe instead
    again too also only then today tomorrow tonight go going take pick choose prefer use try get give
    have make order book select mean meant said change switch let works work sounds fine good great
    best thing think guess`),
  qualifiers: wordSet('no non not without anti ex under over above below less more than free'),
  and: ['and', '&'],
  or: ['or'],
  all: ['all', 'everything'],
  both: ['both'],
};

export const positions: PositionWords = {
  cardinals: 'one two three four five six seven eight nine ten'.split(' '),
  ordinals: 'first|top second third fourth fifth sixth seventh eighth ninth tenth'.split(' '),
  fromEnd: ['last|final', 'second to last|second last|next to last|last but one'],
  ofTwo: ['former', 'latter'],
  suffixes: ['st', 'nd', 'rd', 'th'],
  nouns: ['one', 'option', 'number', 'choice', 'button', 'no.'],
  before:
    `ok okay yes um please just i'll i'd i let's will would like want take choose pick prefer go
    with for give me the do have`.split(/\s+/),
  after: ['please', 'thanks', 'thank you'],
  idiom: /\bthe one\b|\bone second\b|\bno\. *[a-z]/,
};

export const positionIn = positionReader(positions);
