import type { TimeGrammar } from '../values/date-grammar.ts';

export const WEEKDAYS = 'montag dienstag mittwoch donnerstag freitag samstag sonntag'.split(' ');

const PARTS = ['morgen', 'vormittag', 'mittag', 'nachmittag', 'abend', 'nacht'];

/** "Montagabend" names a day and a part of it. "Montag Morgen" is not about tomorrow. */
export function compounds(weekdays: string[], parts = PARTS): string {
  return weekdays
    .flatMap((weekday) =>
      parts.map((part) => weekday + (part === 'morgen' ? `morgen, ${weekday} morgen` : part)),
    )
    .join();
}

const during = (part: string): string =>
  `${part}, ${part}s, am ${part}, ${compounds(WEEKDAYS, [part])}`;

export const times: TimeGrammar = {
  hours: 24,
  falseFriends: /\bam\b/gi,
  words: {
    now: 'jetzt, sofort',
    noon: { 12: 'mittag, mittags, mittagszeit', 24: 'mitternacht' },
    meridiem: { 0: 'a.m, a.m.', 12: 'pm, p.m, p.m.' },
    hourMark: 'uhr, h',
    dayPart: {
      6: `morgens, am morgen, früh, in der früh, heute morgen, gestern morgen,
        ${compounds(WEEKDAYS, ['morgen'])}`,
      9: during('vormittag'),
      12: during('mittag'),
      15: during('nachmittag'),
      19: during('abend'),
      23.5: `${during('nacht')}, in der nacht`,
    },
    quarter: { 15: 'viertel', 30: 'halb, halbe, halben, einer halben, eine halbe' },
    fraction: { [-45]: 'viertel', [-30]: 'halb', [-15]: 'dreiviertel, drei viertel' },
    past: { [-1]: 'vor', 1: 'nach' },
    minutes: { 1: 'minute, minuten, min', 15: 'viertelstunde', 60: 'stunde, stunden, std' },
    at: 'um',
    onlyAt: 'um',
    around: 'gegen, ab, bis, vor, nach',
    between: 'zwischen',
    zone: 'mez, mesz',
    zoneMark: 'zeit',
    noZone: 'habe, hätte, hab, haben, ich, wir, gute',
  },
};
