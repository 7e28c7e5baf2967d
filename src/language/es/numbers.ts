import { numberWords as english } from '../en/numbers.ts';
import { CURRENCIES } from '../values/currencies.ts';
import { counting, withUnits, type NumberWords } from '../values/number-words.ts';
import { defineNumbers } from '../values/numbers.ts';

const UNITS = counting(1, 1, 'uno|un|una dos tres cuatro cinco seis siete ocho nueve');
const TEENS = counting(
  10,
  1,
  'diez once doce trece catorce quince dieciséis diecisiete dieciocho diecinueve',
);
const TENS = counting(30, 10, 'treinta cuarenta cincuenta sesenta setenta ochenta noventa');
const HUNDREDS = 'doscient trescient cuatrocient quinient seiscient setecient ochocient novecient';

const PARTS = 'cuart quint sext séptim octav noven décim';

const words: NumberWords = {
  cardinals: {
    0: 'cero',
    ...UNITS,
    ...TEENS,
    ...withUnits({ 20: 'veinte' }, UNITS, (ten, unit) => `veinti${unit}|${ten} y ${unit}`),
    ...withUnits(TENS, UNITS, (ten, unit) => `${ten} y ${unit}|${ten}i${unit}`),
    ...counting(200, 100, HUNDREDS.replace(/\w+/g, '$&os|$&as')),
  },
  scales: { 100: 'cien|ciento', 1e3: 'mil' },
  multipliers: {
    10: 'decena|decenas',
    12: 'docena|docenas',
    100: 'cientos|centenar|centenares',
    1e6: 'millón|millones',
    1e9: 'millardo|millardos',
    1e12: 'billón|billones',
  },
  moneyScales: {},
  articles: { 1: 'un|una', 2: 'un par|un par de' },
  counted:
    'persona|adulto|adulta|niño|niña|noche|día|semana|mes|año|billete|boleto|entrada|unidad|sola|solo',
  ageGroups: 'adulto|adultos|adulta|adultas|niño|niños|niña|niñas|bebé|bebés|menor|menores',
  none: 'ninguno|ninguna',
  half: 'medio|media|mitad',
  fractions: {
    3: 'tercio|tercios|tercera parte|terceras partes',
    ...counting(4, 1, PARTS.replace(/\S+/g, '$&a-parte|$&as-partes')),
  },
  unsureFractions: { 2: 'medios', ...counting(4, 1, PARTS.replace(/\S+/g, '$&o|$&os|$&as')) },
  ordinal: /^(?!centavo)\w{3,}(?:av|esim)[oa]s?$/,
  point: 'coma|punto',
  and: 'y',
  with: 'con',
  of: 'de',
  minus: 'menos',
  percent: 'por ciento|porciento|por cien',

  currencies: {
    [CURRENCIES.dollar]: 'dólar|dólares',
    [CURRENCIES.franc]: 'franco|francos',
    [CURRENCIES.crown]: 'corona|coronas',
    [CURRENCIES.rupee]: 'rupia|rupias',
    [CURRENCIES.pound]: 'libra|libras',
    JPY: 'yenes',
    CNY: 'yuanes',
    BRL: 'reales',
    PEN: 'soles',
    RUB: 'rublo|rublos',
    VES: 'bolívar|bolívares',
  },
  cents: 'céntimo|céntimos|centavo|centavos|penique|peniques',
  subunits: '',
  coins: '',

  units: {
    second: 'segundo|segundos|seg',
    minute: 'minuto|minutos',
    hour: 'hora|horas|hs',
    day: 'día|días|noche|noches',
    week: 'semana|semanas',
    fortnight: '',
    month: 'mes|meses',
    year: 'año|años',
  },
  beforeMoment: 'cada|en|dentro de|hace|a las|a la|las',
  afterMoment: 'atrás',
  periods: `década|décadas|decenio|decenios|lustro|lustros|siglo|siglos|milenio|milenios|semestre|semestres|
    trimestre|trimestres|bimestre|bimestres|quincena|quincenas|milisegundos|a.c.|antes de cristo`,
  relations: 'después de|después del|antes de|antes del|hace|dentro de|pasadas|tras',
  adjustments: 'más|menos',
  determiners: 'en|el|la|los|las',

  approximations: 'unos|unas|aproximadamente|más o menos|alrededor de|cerca de',
  vagueBefore:
    'varios|varias|algunos|algunas|pocos|pocas|cuantos|cuantas|casi|doble de|triple de|todo menos|yo y|yo más',
  vagueAfter:
    'al cubo|avo|avos|veintena|veintenas|y pico|y tantos|y tantas|y algo|luca|lucas|palo|palos|trillón|trillones|al cuadrado|más que|menos que|bajo cero|parejas|sin contar',
  bounds: {
    lower: {
      before:
        'más de|al menos|por lo menos|como mínimo|no menos de|mayor que|mayor de|a partir de|por encima de',
      after: 'o más|como mínimo|en adelante',
      labels: 'mínimo|mínima',
    },
    upper: {
      before: 'menos de|hasta|como máximo|como mucho|no más de|menor que|menor de|por debajo de',
      after: 'o menos|como máximo|como mucho',
      labels: 'máximo|máxima|presupuesto|límite',
    },
  },
  between: 'entre',
  to: 'a|al|hasta',
  or: 'o|u',
  operators:
    'más|por|sobre|de|de cada|entre|dividido por|dividido entre|elevado a|a la potencia de',
  particles: 'por|favor|gracias|a|al|para|desde|en|y|o|hoy|mañana',
  isIdiom: (word, before, after) =>
    word === 'uno' &&
    (/\bcada $/i.test(before) || /^ de (?:mis|los|sus|estos|ellos)\b/i.test(after)),
  falseFriends: 'a|ten|y|once',
};

export const numbers = defineNumbers('es', words, english);
