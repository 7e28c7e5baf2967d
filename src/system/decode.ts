export interface Decoded {
  text: string;
  /** Where the first byte that fits no Unicode encoding came to stand in `text`. */
  invalidAt?: number;
}

/** The text of a file in any Unicode encoding, tidied. */
export function decode(bytes: Buffer): Decoded {
  const encoding = encodingOf(bytes);
  if (encoding === 'utf-32le' || encoding === 'utf-32be') {
    return { text: tidy(decodeUtf32(bytes, encoding)) };
  }
  try {
    return { text: tidy(new TextDecoder(encoding, { fatal: true }).decode(bytes)) };
  } catch {
    const text = tidy(new TextDecoder(encoding).decode(bytes));
    return { text, invalidAt: text.indexOf('\ufffd') };
  }
}

/** Drops what editors add unseen: a byte-order mark, carriage returns, an end-of-file mark. */
export function tidy(text: string): string {
  const body = text.endsWith('\u001a') ? text.slice(0, -1) : text;
  return body
    .replace(/^\ufeff+/, '')
    .replace(/\r{1,2}\n|\r/g, '\n')
    .normalize();
}

type Utf32 = 'utf-32le' | 'utf-32be';

/** By the byte-order mark, or else by the zeros around the first character, as YAML has it. */
export function encodingOf(bytes: Buffer): 'utf-8' | 'utf-16le' | 'utf-16be' | Utf32 {
  const start = bytes.toString('hex', 0, 4);
  if (/^0000(feff|00..)/.test(start)) return 'utf-32be';
  if (/^(fffe|..00)0000/.test(start)) return 'utf-32le';
  if (/^(feff|00)/.test(start)) return 'utf-16be';
  if (/^(fffe|..00)/.test(start)) return 'utf-16le';
  return 'utf-8';
}

function decodeUtf32(bytes: Buffer, encoding: Utf32): string {
  return Array.from({ length: Math.floor(bytes.length / 4) }, (_, index) => {
    const at = index * 4;
    const point = encoding === 'utf-32le' ? bytes.readUInt32LE(at) : bytes.readUInt32BE(at);
    return point > 0x10ffff ? '\ufffd' : String.fromCodePoint(point);
  }).join('');
}
