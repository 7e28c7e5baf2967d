import pg from 'pg';

const TIMEOUT_MS = 10_000;

export function settingsFor(url: string): pg.ClientConfig {
  return {
    connectionString: url,
    fallback_application_name: 'troupe',
    keepAlive: true,
    connectionTimeoutMillis: TIMEOUT_MS,
    statement_timeout: TIMEOUT_MS,
    // For a server that has gone without a word.
    query_timeout: TIMEOUT_MS * 1.5,
  };
}

/** A connection that breaks fails its query, or leaves the pool, and does not end the process. */
export function openPool(url: string, settings: pg.PoolConfig): pg.Pool {
  const ignore = (): void => undefined;
  return new pg.Pool({ ...settingsFor(url), allowExitOnIdle: true, ...settings })
    .on('error', ignore)
    .on('connect', (client) => client.on('error', ignore));
}
