import { createPublicKey, createSecretKey, type KeyObject } from 'node:crypto';
import type { JWTVerifyGetKey } from 'jose';
import { codeOfError } from '../../diagnostics/thrown.ts';
import { isJsonObject, parseJson, type JsonObject } from '../../json/json.ts';
import type { Environment } from '../../program/settings.ts';
import { UsageError } from '../../runtime/errors.ts';
import { Refusal } from '../refusals.ts';

const MIN_SECRET_LENGTH = 32;
const MIN_DISTINCT_CHARACTERS = 6;
const MIN_RSA_BITS = 2048;
/** Also catches an `exp` in milliseconds, which would never come. */
const MAX_DAYS = 7;
/** For `nbf` only: the site's clock may be ahead of ours. */
const CLOCK_TOLERANCE_SECONDS = 30;
const PUBLIC_KEY_REMEDY =
  'TROUPE_JWT_PUBLIC_KEY must be a public key in PEM, or a JWKS of public keys: RSA of 2048 bits or more, P-256 or Ed25519.';

export interface VerifiedJwt {
  subject: string;
  claims: JsonObject;
  /** In milliseconds since 1970. */
  expiresAt: number;
}

/** Rejects with a `Refusal`, which never quotes the JWT. */
export type JwtVerifier = (jwt: string, audience: string) => Promise<VerifiedJwt>;

/** Throws a `UsageError` for a key that is weak or unreadable. */
export async function createJwtVerifier(env: Environment): Promise<JwtVerifier> {
  const keys = new Map([
    ...secretKeys(env.TROUPE_JWT_SECRET),
    ...(await publicKeys(env.TROUPE_JWT_PUBLIC_KEY)),
  ]);
  if (keys.size === 0) {
    const cause = "can't be checked. Set TROUPE_JWT_SECRET or TROUPE_JWT_PUBLIC_KEY on the server";
    return () => Promise.reject(invalidJwt(cause));
  }
  const { jwtVerify, errors } = await import('jose');
  const keyFor: JWTVerifyGetKey = (header, token) => {
    const find = keys.get(header.alg);
    if (!find) throw new errors.JOSEAlgNotAllowed();
    return find(header, token);
  };

  return async (jwt, audience) => {
    const { payload } = await jwtVerify<JsonObject>(jwt, keyFor, {
      algorithms: [...keys.keys()],
      audience,
      requiredClaims: ['exp', 'sub'],
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    }).catch((error: unknown) => {
      if (codeOfError(error) === errors.JWTExpired.code) throw expiredJwt();
      // Claims are read only once the signature holds, so a forger learns nothing from this.
      if (error instanceof errors.JWTClaimValidationFailed) throw invalidClaim(error.claim);
      throw invalidJwt("is malformed, or is not signed with this server's key");
    });
    const { sub: subject, exp = 0 } = payload;
    const expiresAt = exp * 1000;
    if (expiresAt <= Date.now()) throw expiredJwt();
    if (expiresAt > Date.now() + MAX_DAYS * 86_400_000) throw invalidClaim('exp');
    if (typeof subject !== 'string' || subject === '') throw invalidClaim('sub');
    return { subject, claims: payload, expiresAt };
  };
}

export function expiredJwt(): Refusal {
  return new Refusal(401, 'jwt_expired', 'The JWT has expired. Send a new one.');
}

export function invalidJwt(cause: string): Refusal {
  return new Refusal(401, 'jwt_invalid', `The JWT ${cause}.`);
}

function invalidClaim(claim: string): Refusal {
  const needs: Partial<Record<string, string>> = {
    aud: "the bot's name",
    sub: "the customer's id, as text",
    exp: `a time in seconds since 1970, at most ${MAX_DAYS} days ahead`,
  };
  return invalidJwt(`needs "${claim}" to be ${needs[claim] ?? 'a time that has passed'}`);
}

/** Each algorithm has its own key, so a public key is never taken for a shared secret. */
type KeysByAlgorithm = [string, JWTVerifyGetKey][];

function secretKeys(secret: string | undefined): KeysByAlgorithm {
  if (!secret) return [];
  if (secret.includes('-----BEGIN')) {
    throw new UsageError('TROUPE_JWT_SECRET holds a PEM key. Use TROUPE_JWT_PUBLIC_KEY for that.');
  }
  if (secret.length < MIN_SECRET_LENGTH || new Set(secret).size < MIN_DISTINCT_CHARACTERS) {
    throw new UsageError(
      `TROUPE_JWT_SECRET is too easy to guess: it needs ${MIN_SECRET_LENGTH} or more varied characters. Make one with: openssl rand -hex 32`,
    );
  }
  const key = createSecretKey(secret, 'utf8');
  return [['HS256', () => key]];
}

async function publicKeys(text: string | undefined): Promise<KeysByAlgorithm> {
  if (!text) return [];
  const set = parseJson(text);
  if (!isJsonObject(set)) {
    // A variable often has to fit on one line.
    const { key, algorithm } = readPublicKey(text.replaceAll('\\n', '\n'));
    return [[algorithm, () => key]];
  }
  const keys = Array.isArray(set.keys) ? set.keys.filter(isJsonObject) : [];
  if (keys.length === 0) throw new UsageError(PUBLIC_KEY_REMEDY);
  const find = (await import('jose')).createLocalJWKSet({ keys });
  return keys.map((key) => [readPublicKey(key).algorithm, find]);
}

function readPublicKey(given: string | JsonObject): { key: KeyObject; algorithm: string } {
  const isPem = typeof given === 'string';
  const isPrivate = isPem ? given.includes('PRIVATE KEY') : 'd' in given;
  try {
    const key = createPublicKey(isPem ? given : { key: given, format: 'jwk' });
    const algorithm = algorithmOf(key);
    if (algorithm && !isPrivate) return { key, algorithm };
  } catch {
    // OpenSSL's own message would not help.
  }
  throw new UsageError(PUBLIC_KEY_REMEDY);
}

function algorithmOf(key: KeyObject): string | undefined {
  const { modulusLength = 0, namedCurve } = key.asymmetricKeyDetails ?? {};
  if (key.asymmetricKeyType === 'rsa' && modulusLength >= MIN_RSA_BITS) return 'RS256';
  if (namedCurve === 'prime256v1') return 'ES256';
  return key.asymmetricKeyType === 'ed25519' ? 'EdDSA' : undefined;
}
