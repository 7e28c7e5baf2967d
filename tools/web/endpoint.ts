import { isHttp } from './address.ts';
import type { Variables } from './surroundings.ts';

export interface Endpoint {
  /** The variable that can say where the service is. Whoever sets it may name a private host. */
  variable: string;
  standard?: string;
  path: string;
}

export function urlOf(
  { variable, standard = '', path }: Endpoint,
  env: Variables,
  query: Record<string, string | number> = {},
): URL {
  const base = env[variable]?.trim() || standard;
  const url = URL.canParse(base) ? new URL(base) : undefined;
  // The value is not shown, since it may hold a password.
  if (!url || !isHttp(url)) throw new Error(`${variable} must begin with http:// or https://.`);
  const given = url.pathname.replace(/\/$/, '');
  url.pathname = given.endsWith(path) ? given : given + path;
  for (const [name, value] of Object.entries(query)) url.searchParams.set(name, String(value));
  return url;
}
