import { defineChoices, type ChoiceWords } from '../values/choice-words.ts';
import { positionReader, type PositionWords } from '../values/positions.ts';

export const choiceWords: ChoiceWords = {
  refusals: `not|no|none of|never|neither|nor|without|except|besides|dont|cannot|instead of|than|anything but|
    all but|everything but|hate|dislike|avoid|allergic to|nicht|kein|keine|keinen|pas`,
  afterRefusal: 'but|just|instead|rather|i',
  refusalsAfter: "is not|isn't|is wrong|is too|won't|doesn't",
  refusesAtEnd: '',
  modifiers: 'extra|x|xx|non|anti|semi',
  functionWords: 'a|i|s|m|t|d|in|or|on|us|me|it',
  // A stemmer would go too far: "checking" is not "check".
  singular: (word) =>
    word.length <= 3
      ? word
      : word
          .replace(/(?<!s)s$/, '')
          .replace(/ie$/, 'y')
          .replace(/(?<=ss|x|ch|sh)e$/, ''),
  fillers: `one ones option choice thanks thank cheers ok okay yes yeah yep sure um well actually maybe instead
    again too also only then today tomorrow tonight go going take pick choose prefer use try get give
    have make order book select mean meant said change switch let works work sounds fine good great
    best thing think guess`,
  qualifiers: 'no non not without anti ex under over above below less more than free',
  contrasts: `keep keeping kept else other another different after before below above besides apart
    previously used had wrong mistake`,
  praise: 'fine good great ok okay alright perfect works stays stay',
  listEnds: `that's all|thats all|that is all|that's it|thats it|that is it|that's everyone|that's everything|
    nothing else|no one else|nobody else|no more|none|nothing|nobody|no one`,
  exceptions: 'but not|but no|except|apart from|no wait|etc|and so on',
  listLead: String.raw`(?:i|we)(?:'m| am|'re| are) (?:going to \w+|\w+ing(?= (?!and |to )))|(?:i|we)(?:'ll| will) (?:bring|invite|take|have|add|need)`,
  and: 'and &',
  or: 'or',
  all: 'all everything everyone everybody',
  both: 'both',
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

export const choices = defineChoices(choiceWords);
export const positionIn = positionReader(positions);
