import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { codeOfError, messageOfError } from '../diagnostics/thrown.ts';
import type { Vault } from '../engine/ports.ts';
import { parseJson } from '../json/json.ts';
import type { Environment } from '../program/settings.ts';
import { troupeHome } from '../system/home.ts';
import { UsageError } from './errors.ts';

/* A sealed value is `1.` and then, in base64url, the nonce, tag and text of AES-256-GCM. It is a stored format. */

const PREFIX = '1.';
const CIPHER = 'aes-256-gcm';
const [NONCE_BYTES, TAG_BYTES] = [12, 16];
const MIN_KEY_CHARACTERS = 32;

/** The key is read, or made, when it is first needed. */
export function createVault(env: Environment): Vault {
  let key: Buffer | undefined;
  const readKey = (): Buffer => (key ??= keyFor('vault', env));
  return {
    seal(value) {
      const nonce = randomBytes(NONCE_BYTES);
      const cipher = createCipheriv(CIPHER, readKey(), nonce);
      const text = Buffer.concat([cipher.update(JSON.stringify(value)), cipher.final()]);
      return PREFIX + Buffer.concat([nonce, cipher.getAuthTag(), text]).toString('base64url');
    },
    open(sealed) {
      const bytes = Buffer.from(sealed.slice(PREFIX.length), 'base64url');
      const [secret, start] = [readKey(), NONCE_BYTES + TAG_BYTES];
      try {
        const decipher = createDecipheriv(CIPHER, secret, bytes.subarray(0, NONCE_BYTES), {
          authTagLength: TAG_BYTES,
        });
        decipher.setAuthTag(bytes.subarray(NONCE_BYTES, start));
        return parseJson(
          Buffer.concat([decipher.update(bytes.subarray(start)), decipher.final()]).toString(),
        );
      } catch {
        return undefined;
      }
    },
  };
}

/** Each purpose has a key of its own. Throws a `UsageError` if the secret is unusable. */
export function keyFor(purpose: 'vault' | 'digests', env: Environment): Buffer {
  return Buffer.from(hkdfSync('sha256', secretOf(env), '', `troupe ${purpose}`, 32));
}

function secretOf(env: Environment): string {
  const path = join(troupeHome(env), 'troupe.key');
  const given = env.TROUPE_SECRET_KEY || process.env.TROUPE_SECRET_KEY;
  const secret = (given || readKeyFile(path)).trim();
  if (secret.length >= MIN_KEY_CHARACTERS) return secret;
  throw new UsageError(
    `${given ? 'TROUPE_SECRET_KEY' : path} must hold at least ${MIN_KEY_CHARACTERS} characters. Make a key with "openssl rand -base64 32".`,
  );
}

function readKeyFile(path: string): string {
  try {
    if (!existsSync(path)) createKeyFile(path);
    return readFileSync(path, 'utf8');
  } catch (error) {
    throw new UsageError(
      `The key for hidden values can't be kept in ${path}: ${messageOfError(error)}. Set TROUPE_SECRET_KEY, or set TROUPE_HOME to a folder that Troupe may write.`,
    );
  }
}

/** A link appears whole and never replaces a file, so processes that start together agree on one key. */
function createKeyFile(path: string): void {
  const draft = `${path}.${randomBytes(8).toString('hex')}`;
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(draft, `${randomBytes(32).toString('base64url')}\n`, { mode: 0o600, flush: true });
  try {
    linkSync(draft, path);
  } catch (error) {
    if (codeOfError(error) !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
}
