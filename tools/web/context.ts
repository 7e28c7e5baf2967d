import { lookup } from 'node:dns/promises';
import { isPublicAddress, type Network } from './address.ts';

export type Environment = Readonly<Record<string, string | undefined>>;

/** All that a web tool takes from outside. */
export interface WebContext {
  env: Environment;
  /** Where it keeps its cache. */
  folder: string;
  network: Network;
}

export function webContext(): WebContext {
  const resolve = async (host: string): Promise<string[]> =>
    (await lookup(host, { all: true })).map(({ address }) => address);
  return {
    env: process.env,
    folder: process.cwd(),
    network: { resolve, isPublic: isPublicAddress },
  };
}
