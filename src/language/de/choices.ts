import { choiceWords as english, positions as englishPositions } from '../en/choices.ts';
import { defineChoices, type ChoiceWords } from '../values/choice-words.ts';
import { positionReader, type PositionWords } from '../values/positions.ts';

const words: ChoiceWords = {
  refusals:
    'nicht|kein|keine|keinen|keinem|keiner|nie|weder|ohne|außer|statt|anstatt|anstelle|hasse|allergisch gegen',
  afterRefusal: 'sondern|aber|lieber|ich',
  refusalsAfter:
    'ist falsch|ist nicht|will ich nicht|möchte ich nicht|mag ich nicht|passt nicht|bitte nicht|lieber nicht',
  refusesAtEnd: 'nicht',
  functionWords: 'in|im|an|am|es|er|so|zu',
  // The endings of an adjective too: "grünen Tee" is "Grüner Tee".
  singular: (word) => word.replace(/(?<=...)(?:e[mnrs]?|s)$/, ''),
  fillers: `der die das den dem des ein eine einen einem einer mein meine meinen meinem meiner ich
    mir mit von vom zu zum zur in im auf an am aus fur bitte danke ja gern gerne lieber doch dann mal
    auch nur nehme nehmen mochte hatte will wahle ist option heute`,
  qualifiers: 'nicht kein keine ohne frei unter uber mehr weniger bis ab',
  contrasts: `behalten behalte anders andere anderen anderer anderes danach davor fehler falsch`,
  praise: 'gut ok okay prima passt ordnung bleibt',
  listEnds: `das ist alles|das war's|das wars|das wäre alles|sonst nichts|sonst niemand|nichts|niemand|niemanden|keine`,
  exceptions: 'aber nicht|aber kein|aber keine|außer|usw',
  listLead: String.raw`(?:ich|wir) (?:nehmen?|brauchen?|möchten?)`,
  and: 'und sowie',
  or: 'oder',
  all: 'alle alles',
  both: 'beide beides beiden',
};

const declined = (stem: string): string =>
  ['e', 'er', 'es', 'en', 'em'].map((ending) => stem + ending).join('|');

const positions: PositionWords = {
  cardinals: 'eins zwei|zwo drei vier funf|fuenf sechs sieben acht neun zehn'.split(' '),
  ordinals: 'erst zweit dritt viert funft sechst siebt acht neunt zehnt'.split(' ').map(declined),
  fromEnd: ['letzt', 'vorletzt'].map(declined),
  ofTwo: ['erster', 'letzter'].map(declined),
  suffixes: ['te', 'ten'],
  nouns: ['option', 'nummer', 'nr.', 'moglichkeit', 'variante'],
  before: 'ja ok bitte ich nehme mochte will wahle hatte gern gerne dann der die das den fur'.split(
    ' ',
  ),
  after: ['bitte', 'danke'],
};

export const choices = defineChoices(words, english);
export const positionIn = positionReader(positions, englishPositions);
