import { expect, test } from 'vitest';
import { createDraftRedactor, createRedactor } from '../../src/diagnostics/redact.ts';
import { secretsAmong } from '../../src/diagnostics/secrets.ts';

test('a secret is hidden as it is, in JSON, in JSON within JSON, and in a URL', () => {
  const secret = 'pa"ss/wörd';
  const once = JSON.stringify(secret);
  const text = [secret, once, JSON.stringify(once), `?k=${encodeURIComponent(secret)}`].join(' ');
  expect(createRedactor([secret], '#')(text)).toBe('# "#" "\\"#\\"" ?k=#');
});

test.each([
  'a%20b%2F%C3%B6!',
  'a%20b%2f%c3%b6%21',
  'a%20b/%C3%B6%21',
  'a+b%2F%C3%B6%21',
  'a b/\\u00f6!',
  'a b\\/\\u00f6!',
])("another language's encoder may spell a secret %s", (spelling) => {
  expect(createRedactor(['a b/ö!'], '#')(`<${spelling}>`)).toBe('<#>');
});

test('a secret that was cut short is hidden, unless only a few letters are left', () => {
  expect(createRedactor(['swordfish'])('a swordfi… a sw… a swordfi')).toBe(
    'a *******… a sw… a swordfi',
  );
});

test('no beginning of a draft shows a part of a secret, and what is shown only grows', () => {
  const text = `Try ababXabab, or sk-${'Z1'.repeat(10)}.`;
  const redact = createDraftRedactor(['ababXabab']);
  const whole = redact(text);
  expect(whole).toBe(`Try *********, or ${'*'.repeat(23)}.`);
  for (let end = 0; end < text.length; end++) {
    const shown = redact(text.slice(0, end)).replace(/sk?$/, '');
    expect(shown).toBe(whole.slice(0, shown.length));
  }
});

test('a secret that contains another is hidden whole, and stars keep its length', () => {
  expect(createRedactor(['abcd', 'abcd-efgh'])('<abcd-efgh> <abcd>')).toBe('<*********> <****>');
});

test("a well-known service's key is hidden without being named", () => {
  expect(createRedactor([], '$&')(`use sk-${'A1'.repeat(10)}.`)).toBe('use $&.');
});

test('an empty value hides nothing, and half a character does no harm', () => {
  expect(createRedactor(['', 'cut \ud83d'], '#')('a cut \ud83d b')).toBe('a # b');
});

test.each([
  ['SHOP_TOKEN', 'plain', ['plain']],
  ['MAPS_KEY', 'plain', ['plain']],
  ['SMTP_PASS', 'hunter2hunter2', ['hunter2hunter2']],
  ['USE_AUTH', 'required', []],
  ['OTLP_HEADERS', 'x-team=blue,authorization=Bearer abc', ['blue', 'abc']],
  ['DATABASE', 'postgresql+psycopg://me:p@ss@db/shop', ['p@ss']],
  ['HOME', '/home/me', []],
])('%s=%s holds the secrets %j', (name, value, secrets) => {
  expect(secretsAmong([[name, value]])).toEqual(secrets);
});
