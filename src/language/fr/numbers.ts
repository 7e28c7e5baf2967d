import { numberWords as english } from '../en/numbers.ts';
import { CURRENCIES } from '../values/currencies.ts';
import { counting, withUnits, type NumberWords } from '../values/number-words.ts';
import { defineNumbers } from '../values/numbers.ts';

const UNITS = counting(1, 1, 'un|une deux trois quatre cinq six sept huit neuf');
const TEENS = counting(
  10,
  1,
  'dix onze douze treize quatorze quinze seize dix-sept dix-huit dix-neuf',
);
const TENS = counting(
  20,
  10,
  'vingt trente quarante cinquante soixante septante huitante|octante nonante',
);

const join = (ten: string, unit: string): string => `${ten} ${unit}|${ten} et ${unit}`;

/** Both ways to count from 70 to 99: "soixante-dix" and "septante". */
function withScores(regular: Record<number, string>): Record<number, string> {
  const scores = withUnits(
    { 60: 'soixante', 80: 'quatre-vingt|quatre-vingts' },
    { ...UNITS, ...TEENS },
    join,
  );
  const both = Object.entries(scores).map(([value, spelt]): [string, string] => [
    value,
    `${spelt}|${regular[Number(value)] ?? ''}`,
  ]);
  return { ...regular, ...Object.fromEntries(both) };
}

const words: NumberWords = {
  cardinals: { 0: 'zéro', ...UNITS, ...TEENS, ...withScores(withUnits(TENS, UNITS, join)) },
  scales: { 100: 'cent', 1e3: 'mille' },
  multipliers: {
    10: 'dizaine|dizaines',
    12: 'douzaine|douzaines',
    100: 'cents|centaine|centaines',
    1e3: 'millier|milliers|milles',
    1e6: 'million|millions',
    1e9: 'milliard|milliards|md|mds',
    1e12: 'billion|billions',
  },
  moneyScales: {},
  articles: { 1: 'un|une' },
  counted:
    'personne|adulte|enfant|nuit|jour|semaine|mois|an|billet|place|unité|seul|seule|de plus|de moins',
  ageGroups: 'adulte|adultes|enfant|enfants|bébé|bébés|ado|ados',
  none: 'aucun|aucune',
  half: 'demi|demie|moitié',
  fractions: {
    2: 'demis',
    3: 'tiers',
    ...counting(
      4,
      1,
      'quart cinquième sixième septième huitième neuvième dixième'.replace(/\S+/g, '$&|$&s'),
    ),
  },
  unsureFractions: { 2: 'demi' },
  ordinal: /iemes?$/,
  point: 'virgule',
  and: 'et',
  with: '',
  of: 'de|d',
  minus: 'moins',
  percent: 'pour cent|pourcent|pourcents',

  currencies: {
    [CURRENCIES.crown]: 'couronne|couronnes',
    [CURRENCIES.rupee]: 'roupie|roupies',
    GBP: 'livres sterling',
    JPY: 'yens',
    CNY: 'yuans',
  },
  cents: 'centime|centimes|cts',
  subunits: '',
  coins: '',

  units: {
    second: 'seconde|secondes',
    minute: 'minute|minutes|mn',
    hour: 'heure|heures',
    day: 'jour|jours|journée|journées|nuit|nuits|j',
    week: 'semaine|semaines',
    fortnight: '',
    month: 'mois',
    year: 'an|ans|année|années',
  },
  beforeMoment: 'toutes les|tous les|chaque|dans|il y a|à|vers',
  afterMoment: 'du matin|du soir',
  periods: `décennie|décennies|siècle|siècles|millénaire|semestre|semestres|trimestre|trimestres|millisecondes|
    av. j.-c.|avant jésus-christ`,
  relations: 'après|avant|il y a|passées de|passée de',
  adjustments: 'plus|moins',
  determiners: 'dans|le|la|les|des|du',

  approximations: 'environ|à peu près|plus ou moins|autour de',
  vagueBefore: 'quelques|plusieurs|presque|près de|double de|triple de|moi et|moi plus',
  vagueAfter: `et quelques|et des|billiard|billiards|trillion|trillions|briques|au carré|
    de plus que|de moins que|sous zéro|sans compter`,
  bounds: {
    lower: {
      before:
        'plus de|plus d|au moins|au minimum|à partir de|au-dessus de|pas moins de|supérieur à',
      after: 'ou plus|et plus|au moins|au minimum',
      labels: 'minimal',
    },
    upper: {
      before: "moins de|moins d|au plus|au maximum|jusqu'à|en dessous de|pas plus de|inférieur à",
      after: 'ou moins|au plus|au maximum',
      labels: 'maximal|plafond|limite',
    },
  },
  between: 'entre',
  to: "à|jusqu'à",
  or: 'ou',
  operators: 'exposant|fois|sur|divisé par|multiplié par|puissance|à la puissance',
  particles: "s'il|il|vous|te|plaît|svp|stp|merci|à|au|pour|sur|vers|depuis|et|ou|demain",
  isIdiom: (word, before) =>
    word === 'neuf' && /\b(?:tout|(?:quoi|rien) de|(?:un|le|mon) \p{L}+) $/iu.test(before),
  falseFriends: 'a|an|grand|mn|d|y|point|billion|trillion',
};

export const numbers = defineNumbers('fr', words, english);
