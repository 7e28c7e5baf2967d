import { createHash, createHmac, timingSafeEqual } from 'node:crypto';

export function hmac(secret: string, signed: Buffer): string {
  return createHmac('sha256', secret).update(signed).digest('hex');
}

/** In constant time. Hashing first keeps the length secret too. */
export function isSameSecret(given: unknown, expected: string): boolean {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return typeof given === 'string' && timingSafeEqual(hash(given), hash(expected));
}
