// An index file is a line with its version, and then parts, each preceded by its length. Everything
// is aligned to 8 bytes, so typed arrays can use the bytes without a copy.

export const VERSION = 1;

export const HEAD_BYTES = 24;
const LENGTH_BYTES = 8;

const padded = (length: number): number => Math.ceil(length / 8) * 8;

export function pack(parts: Uint8Array[]): Buffer {
  const size = parts.reduce((sum, part) => sum + LENGTH_BYTES + padded(part.length), HEAD_BYTES);
  const bytes = Buffer.alloc(size);
  bytes.write(`troupe-index ${VERSION}\n`);
  let at = HEAD_BYTES;
  for (const part of parts) {
    bytes.writeUInt32LE(part.length, at);
    bytes.set(part, at + LENGTH_BYTES);
    at += LENGTH_BYTES + padded(part.length);
  }
  return bytes;
}

export function unpack(bytes: Buffer): Buffer[] {
  const parts: Buffer[] = [];
  for (let at = HEAD_BYTES; at < bytes.length;) {
    const length = bytes.readUInt32LE(at);
    parts.push(bytes.subarray(at + LENGTH_BYTES, at + LENGTH_BYTES + length));
    at += LENGTH_BYTES + padded(length);
  }
  return parts;
}

/** 0 if the bytes are not an index file. */
export function versionOf(bytes: Buffer): number {
  return Number(/^troupe-index (\d+)\n/.exec(bytes.toString('latin1', 0, HEAD_BYTES))?.[1] ?? 0);
}

export function bytesOf(numbers: Uint32Array | Float32Array): Buffer {
  return Buffer.from(numbers.buffer, numbers.byteOffset, numbers.byteLength);
}

export function integersIn(part: Buffer = Buffer.alloc(0)): Uint32Array {
  return new Uint32Array(part.buffer, part.byteOffset, part.length / 4);
}

export function floatsIn(part: Buffer = Buffer.alloc(0)): Float32Array {
  return new Float32Array(part.buffer, part.byteOffset, part.length / 4);
}

/** For texts that hold no NUL. */
export function listIn(part: Buffer | undefined): string[] {
  return part?.length ? part.toString().split('\0') : [];
}

export function listPart(texts: string[]): Buffer {
  return Buffer.from(texts.join('\0'));
}
