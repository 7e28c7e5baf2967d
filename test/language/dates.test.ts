import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadReader } from '../../src/language/reader.ts';

// A Friday, at 09:00.
const now = Date.UTC(2026, 11, 25, 9);

interface Setting {
  locale: string;
  format: string;
  anchor?: string;
}

async function find(text: string, { locale, format, anchor }: Setting) {
  const schema = format === 'number' ? { type: 'number' } : { type: 'string', format };
  const reader = await loadReader([schema], { locale, timeZone: 'UTC', now });
  const found = reader.find(text, schema, { anchor });
  for (const reading of found.flatMap(({ readings }) => readings)) {
    for (const hints of [{}, { anchor: '2031-07-19' }]) {
      const again = reader.find(reading.title, schema, hints);
      expect(again.flatMap(({ readings }) => readings)).toEqual([reading]);
    }
  }
  return found;
}

/** A line is "words = values". A "|" parts the readings of one value, and "-" is no value. */
function reads(name: string, setting: Setting, table: string) {
  const cases = table
    .trim()
    .split(/\n\s*/)
    .map((line) => line.split(' = '));
  describe(name, () => {
    test.each(cases)('%s is %s', async (text, expected) => {
      const values = (await find(text, setting)).map(({ readings }) =>
        readings.map(({ value }) => String(value).replace(':00+00:00', '')).join('|'),
      );
      expect(values.join(' ') || '-').toBe(expected);
    });
  });
}

const date = { locale: 'en-GB', format: 'date' };
const time = { locale: 'en-GB', format: 'time' };

reads(
  'a day is read with all its words',
  date,
  `15 of next month = 2027-01-15
  23 of last month = 2026-11-23
  the 15th of the month after next = 2027-02-15
  first Monday of February = 2027-02-01
  last Friday of January = 2027-01-29
  the first Monday of the month = 2027-01-04
  the last day of February = 2027-02-28
  a week from Monday = 2027-01-04
  a week on Friday = 2027-01-08
  day after 5 January = 2027-01-06
  the Friday after 5 January = 2027-01-08
  two days before Christmas = 2026-12-23
  Monday plus two days = 2026-12-30
  in 2 weeks and 3 days = 2027-01-11
  Tuesday 2nd = 2027-02-02
  Sunday 3 = 2027-01-03
  14 March '85 = 1985-03-14
  14 March 49 = 1949-03-14
  5-Jan-27 = 2027-01-05
  3/4 2028 = 2028-04-03
  twenty-first of May = 2027-05-21
  in March, on the 5th = 2027-03-05
  Tuesday at 5pm next week = 2026-12-29
  Monday or Tuesday last week = 2026-12-14 2026-12-15
  18 Nov to 19 Dec 2025 = 2025-11-18 2025-12-19
  August 10-22 2028 = 2028-08-10 2028-08-22
  after 3 days = 2026-12-28
  20 Dec to 30 Dec = 2027-12-20 2027-12-30
  arrive 10 March and leave 3 days later = 2027-03-10 2027-03-13`,
);

reads(
  'words that disagree give several readings',
  date,
  `Monday 5 January 2027 = 2027-01-05|2027-01-04
  tomorrow, Sunday = 2026-12-26|2026-12-27
  from March 10 to March 5 = 2027-03-10 2028-03-05|2027-03-05
  last Monday = 2026-12-21|2026-12-14
  Monday in two weeks = 2027-01-04|2027-01-11
  last week, maybe on Tuesday = 2026-12-15|2026-12-29
  check in March 10, check out on the 14th = 2027-03-10 2027-03-14|2027-01-14`,
);

reads(
  'a day is not read without the words that change it',
  date,
  `any day but Monday = -
  not Monday or Tuesday = -
  I can't do Monday = -
  Monday doesn't work, how about Wednesday = 2026-12-30
  not 5 March, the 3rd = 2027-03-03|2027-01-03
  after Monday = -
  every Monday = -
  Easter Monday = -
  the first Monday = -
  the second to last Friday of May = -
  the fifth Monday of February 2027 = -
  a Friday in March = -
  the week of 5 January = -
  a few days after Monday = -
  3 business days after Monday = -
  2 or 3 days from now = -
  in a year and a half = -
  3 May 10 = -
  31 February = -
  in a day or two = -
  version 1.2.3 = -
  in a billion years = -
  3 days later = -
  the next day = -
  for 3 nights = -`,
);

reads(
  'words that do not change a day are passed over',
  date,
  `why not Monday = 2026-12-28
  not until Monday = 2026-12-28
  Friday after lunch = 2027-01-01
  for 2 weeks from Monday = 2026-12-28
  2 days starting March 2nd = 2027-03-02
  May 3, 2 people = 2027-05-03
  3 May 2000 dollars = 2027-05-03
  I want to get back on March 10th = 2027-03-10
  my 3rd attempt at a movie in 3d = -`,
);

reads(
  'after an earlier day',
  { ...date, anchor: '2027-03-10' },
  `the 14th = 2027-03-14
  the 2nd = 2027-04-02
  Friday = 2027-03-12
  the following Monday = 2027-03-15
  3 days later = 2027-03-13
  after 3 days = 2027-03-13
  the next day = 2027-03-11
  for 3 nights = 2027-03-13
  a week after that = 2027-03-17
  2 January = 2028-01-02
  3 nights, until the 14th = 2027-03-14
  2 days after my birthday = -
  tomorrow = 2026-12-26
  next Friday = 2027-03-12|2027-03-19|2027-01-01`,
);

reads(
  'times',
  time,
  `afternoon 2:45 = 14:45
  7 o"clock in the evening = 19:00
  quarter to 1 in the afternoon = 12:45
  12:30 = 12:30
  seven oh five = 07:05|19:05
  8:00:31 pm = 20:00:31
  9 to 5pm = 09:00 17:00
  from 7pm to 6 = 19:00 06:00|18:00
  5 to 6pm = 17:55|17:00
  an hour before noon = 11:00
  in an hour and a half = 10:30
  May 3 10 pm = 22:00
  not 5pm, 6pm = 18:00
  5pm London time = -
  2 hours later = -
  in a billion hours = -
  a table for 2 tonight = -
  some last minute plans = -`,
);

reads(
  'dates with times',
  { ...date, format: 'date-time' },
  `Monday morning 9 = 2026-12-28T09:00
  tonight at 1 = 2026-12-26T01:00
  Monday at midnight = 2026-12-28T00:00|2026-12-29T00:00
  2027-01-05T10:00 = 2027-01-05T10:00
  next week at 5pm = -
  the first Monday at 5pm = -`,
);

reads(
  'Spanish days',
  { locale: 'es-ES', format: 'date' },
  `pasado mañana = 2026-12-27
  el lunes por la mañana = 2026-12-28
  el 3 = 2027-01-03
  el veintidós de mayo del 2027 = 2027-05-22
  del 3 al 5 de mayo = 2027-05-03 2027-05-05
  el 15 del mes que viene = 2027-01-15
  el último viernes de enero = 2027-01-29
  dos días después del 5 de enero = 2027-01-07
  el 3 del 5 = 2027-05-03
  hace 2 días = 2026-12-23
  hoy no, mañana = 2026-12-26
  cualquier día menos el lunes = -
  viernes santo = -
  the 12th = 2027-01-12`,
);

reads(
  'Spanish times',
  { locale: 'es-ES', format: 'time' },
  `a las cinco menos cuarto de la tarde = 16:45
  a la una y media = 01:30|13:30
  mañana a las 8 = 08:00|20:00
  a las 2 de la madrugada = 02:00
  mesa para 4 para las 8 = 08:00|20:00
  a las 20 estaré allí = 20:00
  en media hora = 09:30
  durante 2 horas = -`,
);

reads(
  'German days',
  { locale: 'de-DE', format: 'date' },
  `Montag Morgen = 2026-12-28
  Mo, 28.12.2026 = 2026-12-28
  am dritten Mai = 2027-05-03
  vom 3. bis zum 5. Mai = 2027-05-03 2027-05-05
  am 15. des nächsten Monats = 2027-01-15
  am ersten Montag im Februar = 2027-02-01
  übernächsten Montag = 2027-01-04
  heute in einer Woche = 2027-01-01
  zwei Tage vor dem 5. Januar = 2027-01-03
  Montag geht nicht = -
  morgen nicht zu spät = 2026-12-26
  Guten Morgen = -
  am 3. Stock = -`,
);

reads(
  'German times',
  { locale: 'de-DE', format: 'time' },
  `19 Uhr 30 = 19:30
  halb acht abends = 19:30
  fünf vor halb 8 = 07:25|19:25
  Montagabend um 8 = 20:00
  18 Uhr 12 Gäste = 18:00|18:12
  in einer halben Stunde = 09:30
  Tisch für 2 am Fenster = -`,
);

reads(
  'French days',
  { locale: 'fr-FR', format: 'date' },
  `après-demain = 2026-12-27
  le 1er août = 2027-08-01
  du 3 au 5 mai = 2027-05-03 2027-05-05
  le quinze du mois prochain = 2027-01-15
  le premier lundi de février = 2027-02-01
  la veille du 5 janvier = 2027-01-04
  il y a deux jours = 2026-12-23
  tous les jours sauf lundi = -
  lundi de Pâques = -`,
);

reads(
  'French times',
  { locale: 'fr-FR', format: 'time' },
  `pour 20h = 20:00
  sept heures et demie du soir = 19:30
  8 heures moins le quart = 07:45|19:45
  de 14h à 16h = 14:00 16:00
  dans 1h30 = 10:30
  demain après-midi = -
  pendant 2 heures = -`,
);

reads(
  'a language with no pack',
  { locale: 'it', format: 'date', anchor: '2027-03-10' },
  `dal 3 al 5 maggio = 2027-05-03 2027-05-05
  venerdì = 2027-03-12
  tra 3 giorni = 2026-12-28`,
);

test.each([
  ['Check in later today, please', 'later today', date],
  ['Make it on the 3rd of this month instead', 'on the 3rd of this month', date],
  ['Is Thursday next week free?', 'Thursday next week', date],
  ['Book it for evening 4:30 for two', 'evening 4:30', time],
])('the value in %j spans %j', async (text, words, setting) => {
  const found = await find(text, setting);
  expect(found.map(({ start, end }) => text.slice(start, end))).toEqual([words]);
});

test.each([
  [
    'en-US',
    "1 12 49 '85 03/04 10:30 at to half pm May Friday next last the 3rd of month days after",
  ],
  ['es', '1 12 03/04 10:30 a las y media de la tarde mayo viernes próximo el mes días después en'],
  ['de', '1 12 3. 3.4. 10:30 um halb Uhr abends Mai Freitag nächsten am Monat Tage nach in vor'],
  ['fr', '1 12 1er 03/04 10h30 à h moins du soir mai vendredi prochain le mois jours après dans'],
])('whatever is found in a jumble of %s has titles that read back', async (locale, words) => {
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.constantFrom(...words.split(' ')), { maxLength: 7 }),
      fc.constantFrom('date', 'time', 'date-time'),
      fc.constantFrom(undefined, '2027-03-10'),
      async (chosen, format, anchor) =>
        void (await find(chosen.join(' '), { locale, format, anchor })),
    ),
    { seed: 1, numRuns: 500 },
  );
});
