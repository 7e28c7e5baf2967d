import type { TimeGrammar } from '../values/date-grammar.ts';

export const times: TimeGrammar = {
  hours: 12,
  words: {
    now: 'now, right now',
    noon: {
      12: 'noon, noonish, 12 noon, twelve noon, midday, 12 midday',
      24: 'midnight, 12 midnight',
    },
    meridiem: { 0: 'am, a.m, a.m.', 12: 'pm, p.m, p.m.' },
    shortMeridiem: { 0: 'a', 12: 'p' },
    hourMark: "o'clock, oclock, o' clock",
    dayPart: {
      6: 'morning, in the morning, this morning',
      15: 'afternoon, in the afternoon, this afternoon',
      19: 'evening, in the evening, this evening',
      23.5: 'night, at night, in the night, tonight',
    },
    quarter: { 15: 'quarter, a quarter', 30: 'half' },
    fraction: { 30: 'half' },
    past: { [-1]: 'to, before, till, til', 1: 'past, after' },
    plus: { 1: 'oh, o' },
    minutes: { 1: 'minute, minutes, min, mins', 60: 'hour, hours, hr, hrs' },
    at: 'at, @, at about, at around',
    around: 'around, by, until, till, before, after, earlier than, later than',
    between: 'between',
    zone: `eastern, pacific, central time, utc, gmt, bst, cet, cest, ist, jst, aest, et, est, edt, ct, cst,
      cdt, mt, mst, mdt, pt, pst, pdt`,
    zoneMark: 'time',
    noZone: 'local, your, our, good, great, best, start, arrival, pickup, dinner, lunch',
  },
};
