import { setImmediate } from 'node:timers/promises';
import { getResolvedPDFJS } from 'unpdf';
import type { Section } from '../../document.ts';

/** A line break in the middle of a sentence: the next line starts in lower case. */
const WRAP = /(?<=[\p{L}\p{N},;)]) ?\n(?=\p{Ll})/gu;

/** One section for each page that has text. */
export async function readPdf(bytes: Buffer, signal: AbortSignal): Promise<Section[]> {
  const { getDocument } = await getResolvedPDFJS();
  const task = getDocument({
    data: new Uint8Array(bytes),
    verbosity: 0,
    isEvalSupported: false,
    useSystemFonts: true,
  });
  const sections: Section[] = [];
  try {
    const pdf = await task.promise;
    for (let page = 1; page <= pdf.numPages; page++) {
      // PDF.js works in this thread, so let others have a turn between pages.
      await setImmediate(undefined, { signal });
      const { items } = await (await pdf.getPage(page)).getTextContent();
      const pieces = items.map((item) =>
        'str' in item ? item.str + (item.hasEOL ? '\n' : '') : '',
      );
      const text = pieces.join('').normalize().replace(WRAP, ' ').trim();
      if (text) sections.push({ text, page });
    }
  } catch (cause) {
    const isLocked = cause instanceof Error && cause.name === 'PasswordException';
    throw new Error(
      isLocked
        ? 'it is an encrypted PDF. Save a copy without the password.'
        : 'it is damaged, or not a PDF. Export it again.',
      { cause },
    );
  } finally {
    await task.destroy();
  }
  if (sections.length > 0) return sections;
  throw new Error('it is a scanned PDF, with no text in it. Run it through OCR first.');
}
