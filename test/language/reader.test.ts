import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { isFindable, loadReader } from '../../src/language/reader.ts';

// A Tuesday, at 09:00 in London.
const now = Date.UTC(2022, 2, 15, 9);
const number = { type: 'number' };
const [date, time, moment, email, uri] = ['date', 'time', 'date-time', 'email', 'uri'].map(
  (format) => ({ type: 'string', format }),
);
const account = { enum: ['savings', 'checking', 'credit_card', 'credit'] };

/** Each value found, with "|" between its readings. Every title must read back as its value. */
async function read(text, schema, locale = 'en', timeZone = 'Europe/London') {
  const reader = await loadReader([schema], { locale, timeZone, now });
  const found = reader.find(text, schema);
  for (const reading of found.flatMap(({ readings }) => readings)) {
    const again = reader.find(reading.title, schema).flatMap(({ readings }) => readings);
    expect(again).toEqual([reading]);
  }
  return found.map(({ readings }) => readings.map(({ value }) => value).join('|')).join(' ');
}

function reads(name, schema, cases) {
  describe(name, () => {
    test.each(cases)('%s is %j', async (...[text, expected, locale, zone]) => {
      expect(await read(text, schema, locale, zone)).toBe(expected);
    });
  });
}

reads('numbers', number, [
  ['send $1,200.50 to Bob.', '1200.5'],
  ['1.200,50 €', '1200.5'],
  ['1 200', '1200'],
  ['1,200', '1200'],
  ['1.200', '1200|1.2'],
  ['1.234', '1234|1.234'],
  ['1.200', '1.2', 'en-US'],
  ['1.200', '1200', 'de-DE'],
  ['1,20,000', '120000'],
  ['2k or 1.1k', '2000 1100'],
  ['-5', '-5'],
  ['twenty', '20'],
  ['a dozen, or half a dozen', '12 6'],
  ['two thousand three hundred and five', '2305'],
  ['two and a half million', '2500000'],
  ['five dollars and twenty cents', '5.2'],
  ['twenty-five fifty', ''],
  ['转１２０元', '120', 'zh'],
  ['50 on 3 May 2024 at 5pm', '50'],
  ['2 people on 03/04 at 7', '2'],
  ['AB-123, X9, 555-1234, bob.7@x.org, 1.2.3', ''],
  ['the second one, or that one', ''],
  ['a table for one', '1'],
  ['99999999999999999999', ''],
]);

reads('dates', date, [
  ['on the 3rd of May', '2022-05-03'],
  ['Jan the 12th', '2023-01-12'],
  ['March 15', '2022-03-15'],
  ['3 May last year', '2021-05-03'],
  ['since 3 May', '2021-05-03'],
  ['Friday', '2022-03-18'],
  ['last Friday', '2022-03-11'],
  ['next Monday', '2022-03-21'],
  ['next Friday', '2022-03-18|2022-03-25'],
  ['I was charged on Friday', '2022-03-11|2022-03-18'],
  ['tomorrow at 5pm', '2022-03-16'],
  ['the day after tomorrow', '2022-03-17'],
  ['today', '2022-03-14', 'en', 'Pacific/Honolulu'],
  ['03/04', '2022-04-03|2023-03-04'],
  ['03/04', '2023-03-04', 'en-US'],
  ['03/04', '2022-04-03', 'en-GB'],
  ['25/12/23', '2023-12-25'],
  ['31/02/2023', ''],
  ['from the 10th to the 12th of October', '2022-10-10 2022-10-12'],
  ['3-5 May', '2022-05-03 2022-05-05'],
  ['Friday to Wednesday', '2022-03-18 2022-03-23'],
  ['I sat on the 2nd floor for 3 days', ''],
  ['next week', ''],
  ['in May', ''],
  ['am 3. Mai', '2022-05-03', 'de'],
  ['demain', '2022-03-16', 'fr'],
  ['明天', '2022-03-16', 'zh'],
]);

reads('times', time, [
  ['tomorrow at 5pm', '17:00'],
  ['at 7', '07:00|19:00'],
  ['half past six', '06:30|18:30'],
  ['quarter to 12 pm', '11:45'],
  ['seven thirty in the evening', '19:30'],
  ['tonight at 8', '20:00'],
  ['07:15 or 19:15', '07:15 19:15'],
  ['noon', '12:00'],
  ['no later than 6', '06:00|18:00'],
  ['in 2 hours', '11:00'],
  ['5pm EST', '22:00'],
  ['2 people for 1 night', ''],
  ['25:00', ''],
  ['um 19 Uhr', '19:00', 'de'],
  ['um 7 Uhr', '07:00|19:00', 'de'],
]);

reads('dates with times', moment, [
  ['tomorrow at 5pm', '2022-03-16T17:00:00+00:00'],
  ['5pm on 3 May', '2022-05-03T17:00:00+01:00'],
  ['8 tonight', '2022-03-15T20:00:00+00:00'],
  ['8am', '2022-03-16T08:00:00+00:00'],
  ['2022-02-30T10:00Z', ''],
  ['2024-02-29T10:00Z', '2024-02-29T10:00:00+00:00'],
  ['9999-12-31T23:30Z', '', 'en', 'Asia/Tokyo'],
  ['9999-12-31 at 11pm GMT-12', ''],
  ['tra 99999999 ore', '', 'it'],
  ['3 May at 8 pm GMT+99', ''],
  ['2022-05-03T10:00:00Z', '2022-05-03T06:00:00-04:00', 'en', 'America/New_York'],
  ['30 October 1:30am', '2022-10-30T01:30:00+01:00|2022-10-30T01:30:00+00:00'],
  ['27 March 1:30am', ''],
  ['tomorrow', ''],
  ['morgen um 17 Uhr', '2022-03-16T17:00:00+00:00', 'de'],
]);

reads('booleans', { type: 'boolean' }, [
  ['YES', 'true'],
  ['no thanks', 'false'],
  ['yes, but not now', ''],
  ['not sure', ''],
]);

reads('enums', account, [
  ['my SAVING account', 'savings'],
  ['Credit Cards', 'credit_card'],
  ['not savings, checking', 'checking'],
  ["I don't want savings but checking", 'checking'],
  ['neither savings nor checking', ''],
]);

reads('patterns', { pattern: '^[A-Z]{2}-\\d{4}$' }, [
  ['it is (AB-1234).', 'AB-1234'],
  ['order ab-1234 please', 'AB-1234'],
  ['AB-12345', ''],
]);
reads('emails', email, [['write to <a.b+c@x.co.uk>.', 'a.b+c@x.co.uk']]);
reads('addresses', uri, [['(see https://x.org/a?b=1).', 'https://x.org/a?b=1']]);
reads('lists', { type: 'array', items: number }, [['1, 2 and 1.200', '1,2,1200|1,2,1.2']]);

test('a number spans its currency', async () => {
  const reader = await loadReader([number], { locale: 'en', now });
  expect(reader.find('pay 20 euros now', number)).toMatchObject([{ start: 4, end: 12 }]);
});

test('free text and objects are not findable', async () => {
  for (const schema of [{ type: 'string' }, { type: 'object' }, { type: 'array' }]) {
    expect(isFindable(schema)).toBe(false);
  }
  expect(await read('5', { type: 'string' })).toBe('');
  expect([number, date, account].every(isFindable)).toBe(true);
});

test('a pattern that backtracks without end gets an answer', async () => {
  expect(await read(`${'a'.repeat(100)}b`, { pattern: '^(a+)+$' })).toBe('');
});

test('whatever is found in a jumble has titles that read back', async () => {
  const word = fc.constantFrom(
    ...`1 12 0.125 1.234 1,234 03/04 10:30 7 at to past half pm May Friday next the 3rd in hours
    twenty hundred and tomorrow $ k - Uhr demain 2024 night`.split(/\s+/),
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(word, { maxLength: 6 }),
      fc.constantFrom(number, date, time, moment),
      fc.constantFrom('en', 'en-US', 'en-GB', 'de', 'fr-FR', 'es', 'zh', 'ja', 'pl', 'ar-EG'),
      async (words, schema, locale) => void (await read(words.join(' '), schema, locale)),
    ),
    { seed: 1, numRuns: 1000 },
  );
});
