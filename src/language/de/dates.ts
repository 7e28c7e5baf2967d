import { english } from '../en/index.ts';
import type { DateGrammar } from '../values/date-grammar.ts';
import { compounds, WEEKDAYS } from './times.ts';

/** An adjective with each of its endings. */
const inflected = (...stems: string[]): string =>
  stems.flatMap((stem) => ['e', 'en', 'er', 'es', 'em'].map((ending) => stem + ending)).join();

const ORDINALS = [
  ...`erst zweit dritt viert fünft sechst siebt acht neunt zehnt elft zwölft dreizehnt vierzehnt
    fünfzehnt sechzehnt siebzehnt achtzehnt neunzehnt zwanzigst`.split(/\s+/),
  ...'ein zwei drei vier fünf sechs sieben acht neun'.split(' ').map((n) => `${n}undzwanzigst`),
  'dreißigst',
  'einunddreißigst',
];
const SHORT_WEEKDAYS = ['mo', 'di', 'mi', 'do', 'fr', 'sa, sonnabend', 'so'];

export const dates: DateGrammar = {
  titleLocale: 'de',
  fallback: english.values,
  words: {
    weekday: WEEKDAYS.map((name, index) => [name, SHORT_WEEKDAYS[index], compounds([name])].join()),
    month: [
      'januar, jänner, jan',
      'februar, feber, feb',
      'märz, maerz, mär, mrz',
      'april, apr',
      'mai',
      'juni, jun',
      'juli, jul',
      'august, aug',
      'september, sept, sep',
      'oktober, okt',
      'november, nov',
      'dezember, dez',
    ],
    homonym: 'mo, di, mi, do, fr, sa, so, jan',
    ordinal: ORDINALS.map((stem) => inflected(stem)),
    ordinalSuffix: 'te, ten, ter',
    dayMark: '.',
    namedDay: {
      [-2]: 'vorgestern',
      [-1]: 'gestern, gestern morgen, letzte nacht',
      0: 'heute, heute morgen',
      1: 'morgen',
      2: 'übermorgen, uebermorgen',
    },
    nextDay: {
      [-1]: 'vortag',
      0: 'selben tag, gleichen tag',
      1: 'nächsten tag, nächster tag, folgenden tag, folgetag, tag darauf, tags darauf',
    },
    holiday: {
      101: 'neujahr',
      214: 'valentinstag',
      1224: 'heiligabend, heiligen abend',
      1231: 'silvester',
    },
    shift: {
      [-2]: inflected('vorletzt'),
      [-1]: inflected('letzt', 'vorig', 'vergangen'),
      0: inflected('dies'),
      1: inflected('nächst', 'naechst'),
      2: inflected('übernächst'),
    },
    shiftAfter: {},
    coming: inflected('kommend'),
    following: inflected('folgend', 'darauffolgend'),

    oneDay: 'tag',
    days: { 1: 'tag, tage, tagen', 7: 'woche, wochen, wochenende' },
    months: { 1: 'monat, monats, monate, monaten', 12: 'jahr, jahres, jahre, jahren' },
    nights: 'nacht, nächte, übernachtung, übernachtungen',
    one: 'ein, eine, einer, einem, einen',
    hence: { [-1]: 'vor', 1: 'in' },
    ago: { 1: 'ab jetzt' },
    later: { [-1]: 'früher, davor, vorher, zuvor', 1: 'später, danach, darauf' },
    direction: { [-1]: 'vor', 1: 'nach' },
    added: { [-1]: 'minus', 1: 'plus, +' },
    that: 'dann',

    the: 'der, den, dem, des, die, das, zum',
    dayLead: 'am, der, den, dem, vom, zum, bis, ab',
    of: 'des, der',
    on: 'am',
    in: 'im, in',
    for: 'für',
    from: 'ab, von, vom',
    to: 'bis, bis zum',
    and: 'und',
    or: 'oder',
    conjunction: 'wenn, aber, weil, falls',
    courtesy: 'bitte, danke',
    functionWord: `ich, wir, es, ist, war, wäre, passt, geht, habe, hätte, bin, kann, wenn, aber, mit,
      nicht, dann, auch, da, an, zurück, ein, statt`,
    thing: 'stock, etage, platz, mal, versuch, klasse, geburtstag, reihe, option',
    routine: 'arbeit, schule, essen, mittagessen, feierabend',

    roughly: 'mehr als, weniger als, mindestens, paar, einige, alle',
    vague: `${inflected('jed')}, werktag, werktage, werktagen,
      arbeitstage, arbeitstagen, ostern, pfingsten, weihnachten, kw, kalenderwoche, täglich,
      im frühling, im sommer, im herbst, im winter,
      ${WEEKDAYS.map((name) => `${name}s`).join()}`,
    loosely: 'kurz, etwas, irgendwann, jederzeit',
    orBeyond: 'oder später, oder früher, oder danach, oder davor',
    not: 'nicht, nie, kein, weder, außer, ausser, statt, anstatt, ausgenommen',
    cannot: 'kann nicht, können nicht, keine zeit',
    negator: 'nicht',
    isOut: 'ist schlecht, ist ungünstig, habe ich keine zeit, bin ich weg',
    since: 'seit, geboren',
    pastTense: 'war, waren, wurde, wurden, hatte, kam',
    idiom: 'guten morgen, guten tag, guten abend, gute nacht, warum nicht, wenn nicht, nicht zu',
  },
};
