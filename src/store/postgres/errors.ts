import pg from 'pg';
import { messageOfError } from '../../diagnostics/thrown.ts';
import { StoreError, StoreUnavailable, UniqueViolation } from '../errors.ts';

/** Error classes for connections, deadlocks, resources, shutdowns and timeouts, locks, and a primary that is now a standby. */
const TRANSIENT = /^(08|40|53|57|58|55P03|25006)/;

const REMEDIES: [code: RegExp, remedy: string][] = [
  [/^28/, "Check the user and password in the URL, and the server's pg_hba.conf."],
  [/^3D000/, 'Create the database (`createdb NAME`), or name another in the URL.'],
  [/^42501/, 'Make the user the owner of the database, or grant it CREATE on that and its schema.'],
];

/** The URL without its password and parameters. Throws if the password can't be told from the rest. */
export function displayName(location: string): string {
  // With a socket's folder among the parameters, a URL may name a user and no host.
  const text = location.replace('@/', '@localhost/');
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (!url || url.hash || (url.pathname || url.search).includes('@')) {
    throw new StoreError(
      "The store's URL can't be read. Write it as postgres://user:password@host:5432/database, with any / ? # or @ in the password percent-encoded.",
    );
  }
  return `postgres://${url.username && `${url.username}@`}${url.host}${url.pathname}`;
}

/** What `pg` threw, as a `Store` reports it. */
export function toStoreError(error: unknown, storeName: string): Error {
  if (error instanceof StoreError) return error;
  const reason = reasonOf(error);
  const code = error instanceof pg.DatabaseError ? error.code : undefined;
  if (code === '23505') return new UniqueViolation(reason);
  if (reason.startsWith('SASL')) {
    return new StoreError(
      `The store ${storeName} asks for a password. Put it in the URL or in PGPASSWORD.`,
    );
  }
  if (code === undefined || TRANSIENT.test(code)) {
    return new StoreUnavailable(
      `The store ${storeName} is not available (${reason}). Check that PostgreSQL is running, and the URL's host, port and sslmode.`,
    );
  }
  const remedy = REMEDIES.find(([codes]) => codes.test(code))?.[1] ?? "See PostgreSQL's log.";
  return new StoreError(`The store ${storeName} can't be used (${reason}). ${remedy}`);
}

/** A host with several addresses fails with an error for each, and no message of its own. */
function reasonOf(error: unknown): string {
  if (error instanceof AggregateError) return reasonOf(error.errors[0]);
  return messageOfError(error);
}
