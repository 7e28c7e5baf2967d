import type { TimeGrammar } from '../values/date-grammar.ts';

const during = (part: string): string =>
  ['de la', 'por la', 'en la', 'a la', 'la', 'esta'].map((lead) => `${lead} ${part}`).join();

export const times: TimeGrammar = {
  hours: 24,
  words: {
    now: 'ahora, ahora mismo',
    noon: { 12: 'mediodía, medio día', 24: 'medianoche, media noche' },
    meridiem: { 0: 'am, a.m, a.m.', 12: 'pm, p.m, p.m.' },
    hourMark: 'h, hs, hrs, horas, en punto',
    dayPart: {
      3: during('madrugada'),
      7: during('mañana'),
      13: 'del mediodía, del día',
      16: during('tarde'),
      23.5: `${during('noche')}, anoche`,
    },
    quarter: { 15: 'cuarto, un cuarto', 30: 'media', 45: 'tres cuartos' },
    past: { [-1]: 'para las, para la' },
    plus: { [-1]: 'menos', 1: 'y, con' },
    minutes: { 1: 'minuto, minutos, min, mins', 60: 'hora, horas, h, hs, hrs' },
    at: 'a las, a la, las',
    onlyAt: 'a las',
    around: 'la, hacia, sobre, alrededor de, cerca de, a eso de',
    between: 'entre',
    zone: 'hora de, hora del',
  },
};
