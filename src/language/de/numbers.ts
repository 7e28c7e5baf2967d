import { numberWords as english } from '../en/numbers.ts';
import { CURRENCIES } from '../values/currencies.ts';
import { counting, withUnits, type NumberWords } from '../values/number-words.ts';
import { defineNumbers } from '../values/numbers.ts';

const UNITS = counting(1, 1, 'ein zwei|zwo drei vier fünf|fuenf sechs sieben acht neun');
const TEENS = counting(
  10,
  1,
  'zehn elf zwölf|zwoelf dreizehn vierzehn fünfzehn|fuenfzehn sechzehn siebzehn achtzehn neunzehn',
);
const TENS = counting(
  20,
  10,
  'zwanzig dreißig vierzig fünfzig|fuenfzig sechzig siebzig achtzig neunzig',
);
const ARTICLES = 'ein|eine|einen|einem|einer';

const words: NumberWords = {
  cardinals: {
    0: 'null',
    ...UNITS,
    1: `eins|${ARTICLES}`,
    1.5: 'anderthalb',
    ...TEENS,
    ...withUnits(TENS, UNITS, (ten, unit) => `${unit} und ${ten}`),
  },
  scales: { 12: 'dutzend', 100: 'hundert', 1e3: 'tausend' },
  multipliers: {
    1e3: 'tsd',
    1e6: 'million|millionen|mio|mio.',
    1e9: 'milliarde|milliarden|mrd|mrd.',
    1e12: 'billion|billionen',
  },
  moneyScales: {},
  articles: { 1: ARTICLES },
  counted: 'person|erwachsener|erwachsenen|erwachsene|kind|nacht|tag|woche|monat|jahr|stück',
  ageGroups: 'erwachsene|erwachsener|erwachsenen|kind|kinder|kindern|kleinkind|kleinkinder',
  none: 'keine|keins|keiner|keinen',
  half: 'halb|halbe|halben|halbes|halber|hälfte',
  fractions: counting(3, 1, 'drittel viertel fünftel sechstel siebtel achtel neuntel zehntel'),
  unsureFractions: { 2: 'halbe' },
  ordinal: /(?:zehn|lf|igs|hunderts|tausends|ions|ards)tel$/,
  point: 'komma',
  and: 'und',
  with: '',
  of: 'von',
  minus: 'minus',
  percent: 'prozent',

  currencies: {
    [CURRENCIES.franc]: 'franken',
    [CURRENCIES.crown]: 'kronen',
    [CURRENCIES.rupee]: 'rupie|rupien',
    [CURRENCIES.pound]: 'pfund',
    RUB: 'rubel',
  },
  cents: 'ct|rappen',
  subunits: `kopeke|kopeken|groschen|heller`,
  coins: '',

  units: {
    second: 'sekunde|sekunden|sek',
    minute: 'minute|minuten',
    hour: 'stunde|stunden|std',
    day: 'tag|tage|tagen|nacht|nächte|nächten',
    week: 'woche|wochen',
    fortnight: '',
    month: 'monat|monate|monaten',
    year: 'jahr|jahre|jahren',
  },
  beforeMoment: 'alle|in|vor|um',
  afterMoment: 'her',
  periods: `jahrzehnt|jahrzehnte|jahrzehnten|jahrhundert|jahrhunderte|jahrhunderten|quartal|quartale|quartalen|
    halbjahr|millisekunden|vorjahr|vorjahres|folgejahr|folgejahres|vormonat|vormonats|folgemonat|
    folgemonats|vorwoche|folgewoche|v. chr.|vor christus`,
  relations: 'nach|vor',
  adjustments: 'plus|minus|weniger',
  determiners: 'der|des|dem|den|im',

  approximations: 'etwa|ungefähr|circa|zirka|ca|ca.|rund',
  vagueBefore:
    'ein paar|paar|einige|mehrere|viele|etliche|zig|fast|knapp|doppelte von|bis auf|ich und|ich plus|mich und',
  vagueAfter: `zum quadrat|promille|und ein paar|und etwas|billiarde|billiarden|trillionen|riesen|mille|hoch|mehr als|
    weniger als|unter null|fünfer|zehner|zwanziger|fünfziger|hunderter|paare`,
  bounds: {
    lower: {
      before: 'mehr als|über|mindestens|wenigstens|ab|nicht weniger als',
      after: 'oder mehr|und mehr|aufwärts',
      labels: 'mindestens|mindest',
    },
    upper: {
      before: 'weniger als|unter|höchstens|bis|bis zu|nicht mehr als',
      after: 'oder weniger',
      labels: 'maximal|höchstens|obergrenze',
    },
  },
  between: 'zwischen',
  to: 'bis|bis zu',
  or: 'oder',
  operators: 'mal|hoch|von|durch|geteilt durch',
  particles: 'bitte|danke|an|auf|für|von|vom|nach|und|oder|heute|morgen|überweisen|senden|schicken',
  isIdiom: (word, before) => word === 'acht' && /\b(?:gib|gebt|außer|in) $/i.test(before),
  falseFriends: 'a|an|ten|billion',
};

export const numbers = defineNumbers('de', words, english);
