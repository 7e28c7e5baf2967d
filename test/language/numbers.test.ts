import fc from 'fast-check';
import { expect, test } from 'vitest';
import { loadReader } from '../../src/language/reader.ts';
import { none, read, reads } from '../support/reads.ts';

const number = { type: 'number' };
const money = { type: 'number', format: 'money' };
const duration = { type: 'string', format: 'duration' };
const phone = { type: 'string', format: 'phone' };

reads('scales and fractions', number, 'en-GB', {
  '2 lakh': '200000',
  '3 crore': '30000000',
  '2 lakh 50 thousand': '250000',
  '2 bn': '2000000000',
  $5m: '5000000',
  '£1.2 b': '1200000000',
  '5 grand': '5000',
  '1 1/2': '1.5',
  '2 ½': '2.5',
  '2½': '2.5',
  '¾': '0.75',
  '3/4': '0.75',
  'two thirds': '0.666666666666667',
  'two and three quarters': '2.75',
  '1 1/2 million': '1500000',
  'a couple hundred': '200',
  'a couple of thousand': '2000',
  'half a million': '500000',
  'a quarter of a million': '250000',
  'three quarters of a million': '750000',
  'a quarter million': '250000',
  'a million and a half': '1500000',
  'a dozen and a half': '18',
  'twenty-five hundred': '2500',
  'one thousand, two hundred': '1200',
  'a hundred and one': '101',
  'zero point oh five': '0.05',
  '2 point 5': '2.5',
  'minus five': '-5',
  'a dollar': '1',
  'five dollars fifty': '5.5',
  '50p': '0.5',
  'five dollars and a half': '5.5',
  'Rs.500': '500',
});

reads('numbers beside other words', number, 'en-GB', {
  'about 50': '50',
  '50 or so': '50',
  'two first class tickets': '2',
  '2 half price tickets': '2',
  'a twenty dollar bill': '20',
  'fifty a month': '50',
  '10k 3 times': '10000 3',
  '2x green tea': '2',
  '500g': '500',
  '5 k-cups': '5',
  'a 3-bedroom flat': '3',
  'make that one ticket': '1',
  'change 20 to 50': '20 50',
  'send 50 to 12-3456': '50',
  'two or three hundred': '2|200 300',
  '2 $10 notes': '2 10',
  '2 one way tickets': '2',
  'amount - 50': '50',
  'twenty seconds': '20',
  '£20 & 2 stamps': '20 2',
});

reads(
  'what is vague, a bound, a range or a sum',
  number,
  'en-GB',
  none(
    'a few hundred',
    'several thousand',
    'hundreds',
    'tens of thousands',
    'twenty odd',
    'fifty-something',
    '50ish',
    '100 and change',
    'almost 100',
    'more than 5',
    'over $100',
    'at least about 20',
    'up to 100',
    'under a hundred',
    '50+',
    '<5',
    '5 or more',
    '5 to 10 or more',
    'between 5 and 10',
    'between two hundred and three hundred',
    '5-10',
    '5 - 10',
    '5–10',
    '2 x 50',
    '2*50',
    '50 + 20',
    '50 minus 20',
    '2^10',
    '5²',
    'half',
    'half of 100',
    'a third of 90',
    '10% of 200',
    'twice 50',
    '5m',
    '5 m',
    'point five',
    'one two three',
    'a hundred and first',
    'seven hundredths',
    'three twenty-fifths',
    '2 3/7',
    'open a euro account',
    '4 . 8',
    '$1, 000',
    '2 million 500',
    '3 M people',
    '1 out of 3',
    '5 euros 5',
    '3 hundredths',
  ),
);

reads('numbers', number, 'es-ES', {
  veintiuno: '21',
  'treinta y dos': '32',
  'doscientas cincuenta': '250',
  'mil cien': '1100',
  'dos mil millones': '2000000000',
  'un millón y medio': '1500000',
  'medio millón': '500000',
  'media docena': '6',
  'tres coma cinco': '3.5',
  'doce con cincuenta': '12.5',
  'dos con tres maletas': '2 3',
  'dos cuartos': '0.5|2',
  una: '1',
  'para una persona': '1',
  'una o dos': '1 2',
  'una transferencia de 50': '50',
  'más o menos 20': '20',
  twenty: '20',
  ...none(
    'un momento',
    'más de 100',
    'menos de diez',
    'veinte y pico',
    'de 5 hasta 10',
    'varios cientos',
    'la mitad de 100',
  ),
});

reads('numbers', number, 'de-DE', {
  einundzwanzig: '21',
  zweihundertdreiunddreißig: '233',
  tausendeins: '1001',
  'zwei Millionen fünfhunderttausend': '2500000',
  '1,5 Mio.': '1500000',
  'eine halbe Million': '500000',
  anderthalb: '1.5',
  zweieinhalb: '2.5',
  'drei Komma fünf': '3.5',
  'zwölf Euro fünfzig': '12.5',
  'einen Euro': '1',
  'eine Überweisung von 50': '50',
  twenty: '20',
  'two hundred and five': '205',
  ...none(
    'einen Moment',
    'ein paar hundert',
    'mehr als 100',
    '5 bis 10',
    'zwischen fünf und zehn',
    'am elften',
    'die Hälfte von 100',
  ),
});

reads('numbers', number, 'fr-FR', {
  'vingt et un': '21',
  'soixante et onze': '71',
  'quatre-vingt-dix-sept': '97',
  septante: '70',
  'deux cents': '200',
  '50 cents': '0.5',
  'deux mille cinq cents': '2500',
  'un million et demi': '1500000',
  'un demi-million': '500000',
  '5€50': '5.5',
  '2 M€': '2000000',
  'dix pour cent': '10',
  '2 grand lits': '2',
  twenty: '20',
  ...none(
    'un virement',
    'un vélo neuf',
    'plus de 100',
    'au moins dix',
    'quelques centaines',
    'vingt et unième',
  ),
});

reads('scales with no pack', number, 'it', {
  '2 milioni': '2000000',
  '5 mila': '5000',
  '2 il 3 maggio 2030': '2',
});

test('a bound is the value of an arg that holds such a bound', async () => {
  const reader = await loadReader([number], { locale: 'en', now: 0 });
  expect(reader.find('under 100', number, { name: 'maxPrice' })).toMatchObject([
    { readings: [{ value: 100 }] },
  ]);
  expect(reader.find('over 100', number, { name: 'max_price' })).toEqual([]);
  expect(await read('3 or more', { ...number, description: 'The minimum rating.' })).toBe('3');
});

reads('money', money, 'en-US', { '€20': '20', '1.200': '1200|1.2', ...none('20%', '5kg') });
reads('dollars', { ...money, currency: 'USD' }, 'en-US', {
  $20: '20',
  '20 bucks': '20',
  '20': '20',
  'USD 20': '20',
  '20 US dollars': '20',
  ...none(
    '€20',
    '20 euros',
    '20 Canadian dollars',
    '$20 CAD',
    'C$20',
    '20 in pounds',
    '₡20',
    '2 million yen',
  ),
});
reads('euros', { ...money, currency: 'EUR' }, 'es-ES', {
  '2 millones de euros': '2000000',
  ...none('20 dólares', '2 millones de pesos', '20 con 50 dólares'),
});

reads('lists of numbers', { type: 'array', items: number }, 'en-GB', {
  '101,102,103': '101,102,103',
  '101 102 103': '101,102,103',
  '1,2,3': '1,2,3',
  '1,2': '1,2',
  '1.5,2.5': '1.5,2.5',
  '1,000 and 2,000': '1000,2000',
  '$1,200, $3,400': '1200,3400',
  '1,200': '1200|1,200',
  'one, two and three': '1,2,3',
  ...none('101 to 105', '100, 101-105', '101 and 12B'),
});
reads('lists of numbers', { type: 'array', items: number }, 'de-DE', {
  '1,2': '1.2|1,2',
  '1,5; 2,5': '1.5,2.5',
  '1,5 und 2,5': '1.5,2.5|1,5,2,5',
});

reads('durations', duration, 'en', {
  '90 min': 'PT90M',
  'for an hour': 'PT1H',
  'half an hour': 'PT30M',
  'an hour and a half': 'PT1H30M',
  'one and a half hours': 'PT1H30M',
  'three quarters of an hour': 'PT45M',
  '1h30': 'PT1H30M',
  '1h 30m': 'PT1H30M',
  '1 hour 30': 'PT1H30M',
  '2 hours, 5 minutes': 'PT2H5M',
  '2 nights': 'P2D',
  'a couple of days': 'P2D',
  'a fortnight': 'P2W',
  '2 weeks and a day': 'P15D',
  '1.5 years': 'P1Y6M',
  'a 15-minute call': 'PT15M',
  '2 hours a day': 'PT2H',
  PT1H30M: 'PT1H30M',
  '0 minutes': 'PT0S',
  ...none(
    '30',
    '5m',
    'a few hours',
    '2 or 3 days',
    '2-3 hours',
    'a day or two',
    'over an hour',
    'in 2 hours',
    '2 days ago',
    '3 business days',
    'wait a second',
    '1.5 months',
  ),
});
reads('durations', duration, 'es', {
  'media hora': 'PT30M',
  'hora y media': 'PT1H30M',
  'dos horas y media': 'PT2H30M',
  'un cuarto de hora': 'PT15M',
  ...none('hace dos días'),
});
reads('durations', duration, 'de', {
  'eine Viertelstunde': 'PT15M',
  'eine Dreiviertelstunde': 'PT45M',
  'anderthalb Stunden': 'PT1H30M',
  '3 Tage': 'P3D',
  ...none('in 2 Stunden'),
});
reads('durations', duration, 'fr', {
  'une demi-heure': 'PT30M',
  "trois quarts d'heure": 'PT45M',
  'deux heures et demie': 'PT2H30M',
  '3 ans': 'P3Y',
  ...none('à 3 heures'),
});

reads('phone numbers', phone, 'en-US', {
  'call me on (202) 555-0123.': '+12025550123',
  '1-202-555-0123': '+12025550123',
  '202.555.0123': '+12025550123',
  '+44 20 7946 0123': '+442079460123',
  '(+44) 20 7946 0123': '+442079460123',
  '555-123-4567': '+15551234567',
  ...none(
    '555-0123',
    '202 555 0123 4',
    '202-555-0123 ext. 12',
    'AB2025550123',
    '4111 1111 1111 1111',
  ),
});
reads('phone numbers', phone, 'de', {
  '030 / 901820': '+4930901820',
  '0033 1 42 68 53 00': '+33142685300',
});

test('whatever is found in a jumble has titles that read back', async () => {
  const word = fc.constantFrom(
    ...`1 0 12 1.234 1,234 1/2 ½ a un ein half demi and und y et point hundred mil cents k m $ euros hours h months weeks - , ; to or of`.split(
      ' ',
    ),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(word, { maxLength: 6 }),
      fc.constantFrom(number, money, duration, { type: 'array', items: number }),
      fc.constantFrom('en', 'en-US', 'de', 'fr-FR', 'es', 'it'),
      async (words, schema, locale) => void (await read(words.join(' '), schema, locale)),
    ),
    { seed: 1, numRuns: 1000 },
  );
});
