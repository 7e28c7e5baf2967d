import { symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import iconv from 'iconv-lite';
import { expect, test } from 'vitest';
import { folderWith } from '../../support/folder.ts';
import { docx, pdf, readAll } from './samples.ts';

const readFolder = (folder, path = '.', signal?) =>
  readAll({ kind: 'path', path: join(folder, path) }, { folder }, signal);
async function sections(name, content) {
  const { read, warnings } = await readFolder(folderWith({ [name]: content }));
  expect(warnings).toEqual([]);
  return read[name];
}

test('a folder gives its documents, and no clutter, secret or file from outside', async () => {
  const names = ['a.txt', 'sub/b.md', '.env', 'config.yml', '~$a.docx', 'node_modules/c.md'];
  const folder = folderWith(Object.fromEntries(names.map((name) => [name, 'Text'])));
  symlinkSync(folderWith({ 'd.txt': 'Outside' }), join(folder, 'out'));
  symlinkSync(join(folder, '.env'), join(folder, 'keys.txt'));
  symlinkSync(folder, join(folder, 'sub/loop'));
  const { read, warnings } = await readFolder(folder);
  expect([Object.keys(read), warnings]).toEqual([['a.txt', 'sub/b.md'], []]);
  expect((await readFolder(folder, 'keys.txt')).warnings[0]).toMatch(/secrets/);
});

test('a fingerprint changes with its file alone, and an abort rejects', async () => {
  const folder = folderWith({ 'a.txt': 'One', 'b.txt': 'Two' });
  const before = (await readFolder(folder)).fingerprints;
  writeFileSync(join(folder, 'b.txt'), 'Three');
  const after = (await readFolder(folder)).fingerprints;
  expect(after.map((each, at) => each === before[at])).toEqual([true, false]);
  await expect(readFolder(folder, '.', AbortSignal.abort('stop'))).rejects.toBe('stop');
});

test('Markdown follows its headings and keeps its FAQ pairs', async () => {
  const text =
    '---\ntitle: x\n---\n# Returns\n## Abroad\n```\n# code\n```\n\nQ: Free?\nA: No.\nQ: Fast?\n\nA: Yes.';
  const heading = 'Returns › Abroad';
  expect(await sections('a.md', text)).toEqual([
    { heading, text: '```\n# code\n```' },
    { heading, question: 'Free?', text: 'No.' },
    { heading, question: 'Fast?', text: 'Yes.' },
  ]);
});

test('HTML gives its main content', async () => {
  const html =
    '<nav>Menu</nav><main><h1>Tea &amp; cake</h1><script>x()</script><p>Open <b>daily</b>.<p>Come.</main><p>Legal';
  expect(await sections('a.html', html)).toEqual([
    { heading: 'Tea & cake', text: 'Open daily.\n\nCome.' },
  ]);
});

test('a PDF gives its pages', async () => {
  expect(await sections('a.pdf', pdf(['One', '', 'Three']))).toEqual([
    { text: 'One', page: 1 },
    { text: 'Three', page: 3 },
  ]);
}, 30_000);

test('a Word file gives its headings and tables', async () => {
  const run = (text) => `<w:r><w:t>${text}</w:t></w:r>`;
  const cells = ['Tea', '3'].map((text) => `<w:tc><w:p>${run(text)}</w:p></w:tc>`).join('');
  const body = `<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>${run('Prices')}</w:p><w:tbl><w:tr>${cells}</w:tr></w:tbl>`;
  expect(await sections('a.docx', docx(body))).toEqual([{ heading: 'Prices', text: 'Tea | 3' }]);
}, 30_000);

test.each([
  'item,price\nTea,"3,50"\n',
  '\ufeffitem;price\r\nTea;3,50\r\n;\r\n',
  'sep=|\nitem|price\nTea|3,50',
  'Price list;\n\nitem;price\nTea;3,50',
  'item\tprice\nTea\t3,50',
])('a row of %j has its column names', async (csv) => {
  expect(await sections('a.csv', csv)).toMatchObject([{ text: 'item: Tea\nprice: 3,50' }]);
});

test('question and answer columns are FAQ pairs', async () => {
  expect(await sections('a.csv', 'id,Question,Answer\n1,Open?,Daily.')).toEqual([
    { question: 'Open?', text: 'Daily.' },
  ]);
});

test.each([
  ['utf-16', 'Café “Müller” costs 5 €', undefined],
  ['utf-32', 'Café “Müller” costs 5 €', undefined],
  ['utf-16be', 'The café opens at nine, with no byte-order mark.', 'utf-16-be'],
  ['utf-8', 'BMI is all that the café asks for.', undefined],
  ['windows-1252', 'Café “Müller” costs 5 €', 'Windows-125'],
  ['windows-1251', 'Наш магазин открыт с девяти до пяти.', 'Windows-1251'],
  [
    'iso-8859-2',
    'Nasz sklep jest otwarty, zwroty są możliwe w ciągu trzydziestu dni.',
    'ISO-8859-2',
  ],
  ['gbk', '我们的商店每天早上九点开门，可以在三十天内退货。', 'GB18030'],
  ['shift_jis', '当店は毎日午前九時に開店します。返品は三十日以内にお願いします。', 'CP932'],
])('text saved as %s reads the same, and a guess is named', async (encoding, text, guess) => {
  const { read, warnings } = await readFolder(
    folderWith({ 'a.txt': iconv.encode(text, encoding) }),
  );
  expect(read).toEqual({ 'a.txt': [{ text }] });
  const warning = expect.stringContaining(`a.txt is not UTF-8 text, and is read as ${guess}`);
  expect(warnings).toEqual(guess ? [warning] : []);
});

test('a page that declares Latin-1 keeps its curly quotes', async () => {
  const html = iconv.encode('<meta charset="iso-8859-1"><p>“5 €”', 'windows-1252');
  const { read } = await readFolder(folderWith({ 'a.html': html }));
  expect(read).toEqual({ 'a.html': [{ text: '“5 €”' }] });
});

const key = `<${'ab'.repeat(32)}>`;
test.each([
  ['scan.pdf', 'scanned PDF', () => pdf([''])],
  [
    'locked.pdf',
    'encrypted PDF',
    () => pdf(['x'], `/ID[${key}${key}]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O${key}/U${key}>>`),
  ],
  ['cut.pdf', 'damaged', () => '%PDF-1.4 and no more'],
  ['renamed.docx', 'old Word file', () => Buffer.from('d0cf11e0a1b11ae1', 'hex')],
  ['cut.docx', 'damaged', () => docx('').slice(0, 60)],
  ['swelling.docx', 'swells', () => docx(' '.repeat(31e6))],
  ['quote.csv', 'never closed', () => 'a,b\n1,"2\n3,4'],
  ['photo.txt', 'binary data', () => Buffer.from('89504e470d0a1a0a0000000d', 'hex')],
  ['slides.pptx', "can't be read", () => 'x'],
])(
  '%s is one warning, and the rest is read',
  async (name, cause, content) => {
    const { read, warnings } = await readFolder(folderWith({ [name]: content(), 'z.txt': 'Fine' }));
    expect(warnings).toEqual([expect.stringMatching(`^${name} is left out: .*${cause}.*$`)]);
    expect(read).toEqual({ 'z.txt': [{ text: 'Fine' }] });
  },
  30_000,
);

test('an oversized file is refused', async () => {
  const folder = folderWith({ 'big.txt': '' });
  truncateSync(join(folder, 'big.txt'), 11e6);
  expect((await readFolder(folder)).warnings).toEqual([
    'big.txt is left out: it is over 10 MB. Split it.',
  ]);
});

test('terminal colours and trailing spaces are dropped', async () => {
  expect(await sections('a.txt', '\u001b[32mOpen\u001b[0m  \ndaily')).toEqual([
    { text: 'Open\ndaily' },
  ]);
});

test("a PDF's wrapped lines are joined, and its other lines are kept", async () => {
  const lines = ['Cover', 'It pays for a crash with another', 'vehicle.', 'Theft is extra.'];
  expect(await sections('a.pdf', pdf([lines.join(') Tj 0 -14 Td (')]))).toEqual([
    { text: 'Cover\nIt pays for a crash with another vehicle.\nTheft is extra.', page: 1 },
  ]);
}, 30_000);
