import { strToU8, zipSync } from 'fflate';
import { findDocuments } from '../../../src/knowledge/sources/find.ts';

/** What a source leads to, read: sections by name, and the warnings. */
export async function readAll(source, options, signal = new AbortController().signal) {
  const warnings = [];
  const work = { signal, warn: (message) => warnings.push(message), progress() {} };
  const documents = await findDocuments(source, options, work);
  const read = {};
  for (const document of documents) {
    const sections = await document.read(work);
    if (sections) read[document.name] = sections;
  }
  return { read, warnings, fingerprints: documents.map(({ fingerprint }) => fingerprint) };
}

export function pdf(pages: string[], trailer = '') {
  const objects = [
    '<</Type/Catalog/Pages 2 0 R>>',
    `<</Type/Pages/Count ${pages.length}/Kids[${pages.map((_, at) => `${4 + at * 2} 0 R`).join(' ')}]>>`,
    '<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>',
    ...pages.flatMap((text, at) => {
      const stream = `BT /F 12 Tf 50 700 Td (${text}) Tj ET`;
      return [
        `<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>/Contents ${5 + at * 2} 0 R>>`,
        `<</Length ${stream.length}>>\nstream\n${stream}\nendstream`,
      ];
    }),
  ];
  const body = objects.map((object, at) => `${at + 1} 0 obj\n${object}\nendobj\n`).join('');
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<</Root 1 0 R${trailer}>>\n%%EOF`);
}

export function docx(body: string) {
  const namespace = 'http://schemas.openxmlformats.org/wordprocessingml/2006/main';
  const xml = `<w:document xmlns:w="${namespace}"><w:body>${body}</w:body></w:document>`;
  return zipSync({ 'word/document.xml': strToU8(xml) }, { level: 1 });
}
