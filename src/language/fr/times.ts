import type { TimeGrammar } from '../values/date-grammar.ts';

export const times: TimeGrammar = {
  hours: 24,
  words: {
    now: 'maintenant, tout de suite',
    noon: { 12: 'midi', 24: 'minuit' },
    meridiem: { 0: 'am, a.m, a.m.', 12: 'pm, p.m, p.m.' },
    hourMark: 'h, heure, heures',
    dayPart: {
      6: 'matin, du matin, le matin, au matin, ce matin, matinée, dans la matinée',
      15: "après-midi, de l'après-midi, l'après-midi, dans l'après-midi, cet après-midi, aprem",
      19: 'soir, du soir, le soir, au soir, ce soir, soirée, dans la soirée, en soirée',
      23.5: 'nuit, de la nuit, dans la nuit, cette nuit',
    },
    quarter: { 15: 'quart, le quart, un quart', 30: 'demi, demie, une demi', 45: 'trois quarts' },
    plus: { [-1]: 'moins', 1: 'et' },
    minutes: { 1: 'minute, minutes, min, mn', 60: 'heure, heures, h' },
    at: 'à',
    around: "vers, avant, après, jusqu'à, dès",
    between: 'entre',
    zone: 'heure de',
  },
};
