import type { Unzipped } from 'fflate';
import mammoth from 'mammoth';
import { loadFflate } from '../../../lazy.cjs';
import type { Section } from '../../document.ts';
import { readHtml } from './html.ts';

const MAX_UNPACKED_MB = 30;
const DAMAGED = 'it is damaged, or not a Word file. Save it again as .docx.';

export async function readDocx(bytes: Buffer): Promise<Section[]> {
  const parts = textParts(bytes);
  if ('xl/workbook.xml' in parts) throw new Error('it is an Excel workbook. Save it as CSV.');
  // Zipped again, so that mammoth gets only the parts whose size has been checked.
  const buffer = Buffer.from(loadFflate().zipSync(parts, { level: 0 }));
  const convertImage = mammoth.images.imgElement(() => Promise.resolve({ src: '' }));
  try {
    const { value } = await mammoth.convertToHtml({ buffer }, { convertImage });
    return readHtml(value).sections;
  } catch (cause) {
    throw new Error(DAMAGED, { cause });
  }
}

/** No part is unpacked past the size that it states. */
function textParts(bytes: Buffer): Unzipped {
  let total = 0;
  let parts: Unzipped;
  try {
    parts = loadFflate().unzipSync(bytes, {
      filter: ({ name, size, originalSize }) => {
        if (!/\.(xml|rels)$/.test(name)) return false;
        total += Math.max(size, originalSize);
        return total <= MAX_UNPACKED_MB * 1e6;
      },
    });
  } catch (cause) {
    throw new Error(DAMAGED, { cause });
  }
  if (total <= MAX_UNPACKED_MB * 1e6) return parts;
  throw new Error(`it is a zip that swells to over ${MAX_UNPACKED_MB} MB. Split it.`);
}
