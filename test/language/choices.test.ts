import { expect, test } from 'vitest';
import { languageOf } from '../../src/language/packs.ts';
import { none, reads } from '../support/reads.ts';

const oneOf = (...values: (string | number)[]) => ({ enum: values });

reads('partial choices', oneOf('Kitchen speaker', 'Bedroom speaker', 'TV'), 'en', {
  kitchen: '~Kitchen speaker',
  'the speaker in the kitchen': '~Kitchen speaker',
  speaker: '~Kitchen speaker|Bedroom speaker',
  'kitchen and bedroom speakers': '~Kitchen speaker Bedroom speaker',
  'not the kitchen, the bedroom': '~Bedroom speaker',
  'the TV that is near my speaker': 'TV',
  ...none('kitchen light', 'garden speaker', 'not the kitchen'),
});

reads(
  'partial choices',
  oneOf(
    'Delta Airlines',
    'United States',
    'Savings',
    'Joint savings account',
    'Non-smoking',
    'Under 500',
  ),
  'en',
  {
    'fly Delta': '~Delta Airlines',
    'joint savings': '~Joint savings account',
    savings: 'Savings',
    ...none('United Kingdom', 'Southwest Airlines', 'smoking', '500', 'under'),
  },
);

reads(
  'misspelt choices',
  oneOf('checking', 'medium', 'one way', 'WiFi', 'Iceland', 'black', 'print'),
  'en',
  {
    chekcing: '~checking',
    'my cheking account': '~checking',
    medum: '~medium',
    oneway: '~one way',
    'wi-fi': '~WiFi',
    ...none('check', 'Ireland', 'go back', 'block', 'printing', 'one'),
  },
);

reads('choices that are numbers', oneOf(2, 4, 6, 8), 'en', {
  'for four': '4',
  '4 please': '4',
  'not two, six': '6',
  ...none('twenty two', '2.4', 'more than 4'),
});
reads('choices that hold numbers', oneOf('2 beds', '3 beds', 'more'), 'en', {
  'two beds': '2 beds',
  ...none('twenty two beds', '5 beds', '1.2 beds'),
});

const orders = oneOf('#W1042: 2 green teas, $25.50', '#W1043: desk lamp', '#W1044: floor lamp');
reads('summaries', orders, 'en', {
  'the $25.50 one': '~#W1042: 2 green teas, $25.50',
  w1043: '~#W1043: desk lamp',
  'the tea one': '~#W1042: 2 green teas, $25.50',
  'the lamp': '~#W1043: desk lamp|#W1044: floor lamp',
  'the order with the floor lamp': '~#W1044: floor lamp',
  ...none('W1045', '2', '25.50', 'the red lamp'),
});

reads('lists of choices', { type: 'array', items: oneOf('ham', 'green olives') }, 'en', {
  'olives and ham, thanks': 'green olives,ham',
  both: '~ham,green olives',
  'all of them please': '~ham,green olives',
  'a large pizza, with ham': 'ham',
  'ham and no olives': 'ham',
  ...none('ham and pineapple', 'the red onion and ham', 'ham, egg, olives', 'all but ham'),
});

reads('lists of text', { type: 'array', items: { type: 'string' } }, 'en', {
  apples: '~apples',
  'apples and pears': '~apples,pears',
  'apples, pears, and figs.': '~apples,pears,figs',
  'mac and cheese, tea and cake': '~mac and cheese,tea,cake',
  '- apples\n- salt and pepper': '~apples,salt and pepper',
  ...none('["a", "b"]', ', ,'),
});

reads('choices', oneOf('Té verde', 'Café', 'Limón'), 'es', {
  'dos limones': 'Limón',
  'quiero el verde': '~Té verde',
  'no café sino limón': 'Limón',
  ...none('café no', 'té rojo'),
});
reads('choices', oneOf('Grüner Tee', 'Kaffee'), 'de', {
  'einen grünen Tee': 'Grüner Tee',
  'ich nehme Tee': '~Grüner Tee',
  'keinen Kaffee sondern Tee': '~Grüner Tee',
  ...none('Kaffee nicht', 'schwarzer Tee', 'not Kaffee'),
});
reads('choices', oneOf('Thé vert', 'Gâteau'), 'fr', {
  'deux gateaux': 'Gâteau',
  'je prends le vert': '~Thé vert',
  ...none('pas de gâteau', 'thé noir'),
});

const drinks = ['Tea', 'Coffee', 'Milk'];
test.each([
  ['en', 'four', ['2', '4', '6', '8'], '4'],
  ['en', 'for four', ['2', '4', '6', '8'], '4'],
  ['en', '3', ['2', '4', '6', '8'], undefined],
  ['en', 'the second one', ['2', '4', '6', '8'], '4'],
  ['en', 'option 2', ['2', '4', '6', '8'], undefined],
  ['en', 'two', ['Table for 2', 'Table for 4'], 'Table for 2'],
  ['en', '2', ['$1000', '$2000'], undefined],
  ['en', '2', ['Two', 'Four'], 'Two'],
  ['en', '2', ['Order #1042', 'Order #1043'], 'Order #1043'],
  ['en', '2', ['2 lamps, $40', '1 desk, $90'], undefined],
  ['en', '2', ['Order 101: a kettle, $25', 'Order 102: 2 lamps, $40'], 'Order 102: 2 lamps, $40'],
  ['en', '2', ['Order 101: 2 kettles', 'Order 102: a lamp'], undefined],
  ['en', '2', ['Up to 4 guests', 'More than 4'], undefined],
  ['en', '2', ['Send $20', 'Send $50'], undefined],
  ['en', 'first', ['Economy', 'First class'], 'First class'],
  ['en', 'the first one', ['Economy', 'First class'], 'Economy'],
  ['es', 'la segunda opción', drinks, 'Coffee'],
  ['es', 'el último, por favor', drinks, 'Milk'],
  ['es', 'un segundo', drinks, undefined],
  ['de', 'ich nehme das zweite', drinks, 'Coffee'],
  ['de', 'Nummer drei', drinks, 'Milk'],
  ['de', 'the last one', drinks, 'Milk'],
  ['de', 'nicht das erste', drinks, undefined],
  ['fr', "l'avant-dernier", drinks, 'Coffee'],
  ['fr', 'le 1er', drinks, 'Tea'],
  ['fr', 'une seconde', drinks, undefined],
])('in %s, %j among %j picks %j', (locale, text, titles, expected) => {
  expect(titles[languageOf(locale).positionIn(text, titles) ?? -1]).toBe(expected);
});

reads('times', oneOf('2:00 PM', '4:30 PM', '10:30 AM'), 'en', {
  '2pm': '2:00 PM',
  '14:00 please': '2:00 PM',
  'half past four': '4:30 PM',
  ...none('2:30 PM', '4:30 AM', '3:00 PM', '4pm', '30', 'after 2pm'),
});
reads('times', oneOf('14:00', '16:30'), 'de', { 'um 14 Uhr': '14:00', ...none('14:30', '16 Uhr') });

// Today is Thursday 1 January 1970.
reads('slots', oneOf('Fri 9 Jan, 9:00', 'Fri 16 Jan, 9:00', 'Mon 19 Jan, 14:00'), 'en', {
  Friday: '~Fri 9 Jan, 9:00|Fri 16 Jan, 9:00',
  'the 16th': '~Fri 16 Jan, 9:00',
  'January 19 at 2pm': '~Mon 19 Jan, 14:00',
  ...none('Monday at 10', 'Tuesday at 2pm', 'Friday the 23rd', '19 February'),
});

reads('amounts', oneOf('$20', '$1,200', '$12.50'), 'en', {
  'twenty dollars': '~$20',
  '1200': '$1,200',
  '12.5': '$12.50',
  ...none('20 euros', '€20', '200', '12'),
});
