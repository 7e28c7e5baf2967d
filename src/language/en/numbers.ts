import { CURRENCIES } from '../values/currencies.ts';
import { counting, withUnits, type NumberWords } from '../values/number-words.ts';
import { defineNumbers } from '../values/numbers.ts';

const UNITS = counting(1, 1, 'one two three four five six seven eight nine');
const TEENS = counting(
  10,
  1,
  'ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen',
);
const TENS = counting(20, 10, 'twenty thirty forty|fourty fifty sixty seventy eighty ninety|ninty');
const ORDINALS = 'third fourth fifth sixth seventh eighth ninth tenth';

const BEFORE_PRONOUN_ONE =
  /\b(?:the|(?<!make )th(?:at|is)|which|no|any|each|every|(?<!add )another|other|first|second|third|last|next|new|(?:the|that|this|my|an?) (?!(?:for|of|to|and|is|be|just|only)\b)\w+(?<!room|table|booking)) $/i;
const ONLY_THE = /\b(?:just|only) the $/i;
const AFTER_PRONOUN_ONE = /^(?: (?:moment|sec|second|more thing|of (?:my|the|your))|[ -]way)\b/i;

export const numberWords: NumberWords = {
  cardinals: {
    0: 'zero|nought',
    ...UNITS,
    ...TEENS,
    ...withUnits(TENS, UNITS, (ten, unit) => `${ten} ${unit}`),
  },
  scales: {
    12: 'dozen',
    100: 'hundred',
    1e3: 'thousand',
    1e6: 'million',
    1e9: 'billion',
    1e12: 'trillion',
  },
  multipliers: {
    12: 'dozens|doz',
    100: 'hundreds',
    1e3: 'k|grand|thousands|thou',
    1e5: 'lakh|lakhs|lac|lacs',
    1e6: 'millions|mil|mill|mln|mn|mio',
    1e7: 'crore|crores|cr',
    1e9: 'billions|bn|bln|bil',
    1e12: 'trillions|tn|trn',
  },
  moneyScales: { 1e6: 'm|mm', 1e9: 'b', 1e12: 't' },
  articles: { 1: 'a|an', 2: 'a couple|a couple of|couple|couple of' },
  counted: '',
  ageGroups: `adult|adults|grown ups|child|children|kid|kids|baby|babies|infant|infants|toddler|toddlers|
    teen|teens|teenager|teenagers|senior|seniors|student|students`,
  none: 'none',
  half: 'half',
  fractions: {
    ...counting(3, 1, ORDINALS.replace(/\b(?= |$)/g, 's')),
    2: 'halves',
    4: 'quarters|fourths',
  },
  unsureFractions: { ...counting(3, 1, ORDINALS), 4: 'quarter|fourth' },
  ordinal:
    /^(?:firsts?|second|thirds?|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|\w+teen|\w+tie|hundred|thousand|\w+illion)ths?)$/,
  point: 'point|dot',
  and: 'and|&|n',
  with: '',
  of: 'of',
  minus: 'minus|negative',
  percent: 'percent|per cent',

  currencies: {
    [CURRENCIES.dollar]: 'dollar|dollars|buck|bucks',
    [CURRENCIES.peso]: 'peso|pesos',
    [CURRENCIES.franc]: 'franc|francs',
    [CURRENCIES.crown]: 'krona|kronor|krone|kroner|koruna',
    [CURRENCIES.rupee]: 'rupee|rupees',
    [CURRENCIES.pound]: 'pound|pounds',
    [CURRENCIES.dinar]: 'dinar|dinars',
    [CURRENCIES.riyal]: 'riyal|riyals|rial|rials',
    [CURRENCIES.shilling]: 'shilling|shillings',
    GBP: 'quid|sterling',
    USD: 'american dollars',
    CAD: 'canadian',
    AUD: 'australian|aussie',
    MYR: 'ringgit',
    IDR: 'rupiah',
    HUF: 'forint|forints',
    UAH: 'hryvnia|hryvnias',
    EUR: 'euro|euros',
    JPY: 'yen',
    CNY: 'yuan|renminbi',
    BRL: 'reais',
    PLN: 'zloty|zlotys',
    RUB: 'ruble|rubles|rouble|roubles',
    ZAR: 'rand',
    TRY: 'lira',
    NGN: 'naira',
    THB: 'baht',
    ILS: 'shekel|shekels',
    'AED MAD': 'dirham|dirhams',
  },
  cents: 'cent|cents|penny|pence|p|paise',
  subunits: `paisa|kopeck|kopecks|kopek|kopeks|centavo|centavos|centime|centimes|centimo|centimos|rappen|ore|
    fen|grosz|groszy|agora|agorot|satang|kobo|kurus|sen|pfennig|pfennigs|stotinka|stotinki|bani|halala|
    halalas|piastre|piastres|tiyin|tetri|pesewa|pesewas|haler`,
  coins: `dime|dimes|nickel|nickels|fils|jiao|mao|millime|millimes|baisa|satoshi|satoshis|sats`,

  units: {
    second: 'second|seconds|sec|secs|s',
    minute: 'minute|minutes|min|mins',
    hour: 'hour|hours|hr|hrs|h',
    day: 'day|days|night|nights|d',
    week: 'week|weeks|wk|wks|w',
    fortnight: 'fortnight|fortnights',
    month: 'month|months|mo|mos',
    year: 'year|years|yr|yrs|y',
  },
  beforeMoment: 'every|in|at|times|once|twice',
  afterMoment: 'ago|old|from now|from today',
  periods: `decade|decades|century|centuries|millennium|millennia|semester|semesters|trimester|trimesters|
    millisecond|milliseconds|sleeps|bc|bce|q1|q2|q3|q4|same week`,
  relations: 'after|before|from|past|prior to|since',
  adjustments: 'plus|minus|less',
  determiners: 'this|last|next|in|the',

  approximations: 'about|around|roughly|approximately|approx|more or less|or so',
  vagueBefore: `few|several|some|many|umpteen|almost|nearly|not quite|short of|shy of|twice|double|triple|baker's|bakers|
    square root of|all but|anything but|everything but|me and|me plus|myself and|myself plus`,
  vagueAfter: `per mille|raised to|odd|ish|something|and change|and a bit|and a few|and some|squared|cubed|twice|minus|more than|
    less than|fewer than|below zero|zillion|quadrillion|gross|score|figures|dimes|nickels|fives|fivers|
    tens|tenners|twenties|fifties|couples|others|not counting|excluding me|besides me`,
  bounds: {
    lower: {
      before:
        'more than|over|above|at least|greater than|higher than|upwards of|no less than|not less than|no fewer than',
      after: 'or more|or above|or over|or higher|or longer|and up|and above|and over|plus|at least',
      labels: 'min|minimum|least|lowest',
    },
    upper: {
      before:
        'less than|fewer than|lower than|under|below|at most|up to|no more than|not more than',
      after: 'or less|or fewer|or under|or below|or lower|and under|and below|at most|tops',
      labels: 'max|maximum|most|highest|budget|limit',
    },
  },
  between: 'between',
  to: 'to|through|thru|till|until',
  or: 'or',
  operators:
    'times|plus|minus|less|short of|shy of|over|out of|in|of|divided by|multiplied by|by|to the power of|to the power|raised to|upon|per',
  particles: 'please|thanks|to|from|for|on|in|into|and|or|then|instead|now|today|tomorrow',
  isIdiom: (word, before, after) =>
    word === 'one' &&
    // "Just the one" counts, and "just the one I saw" does not.
    !(ONLY_THE.test(before) && /^(?:[,.!]|$| please| thank| for now)/i.test(after)) &&
    (AFTER_PRONOUN_ONE.test(after) || BEFORE_PRONOUN_ONE.test(before)),
};

export const numbers = defineNumbers('en', numberWords);
