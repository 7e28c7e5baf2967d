import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';

export interface Network {
  resolve(host: string): Promise<string[]>;
  isPublic(address: string): boolean;
}

const GLOBAL_IPV6 = ipaddr.IPv6.parseCIDR('2000::/3');
const NAT64 = ipaddr.IPv6.parseCIDR('64:ff9b::/96');
/** It lies in a public range, but on Azure it is the machine's own host. */
const AZURE_HOST = '168.63.129.16';

export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.process(text);
  if (address instanceof ipaddr.IPv6) {
    if (address.match(NAT64)) return isPublicAddress(address.toByteArray().slice(-4).join('.'));
    if (!address.match(GLOBAL_IPV6)) return false;
  }
  return address.range() === 'unicast' && address.toString() !== AZURE_HOST;
}

/** Parsing also turns every spelling of an IP address, such as `0x7f.1`, into the usual one. */
export function webUrl(text: string, base?: URL): URL {
  if (!URL.canParse(text, base?.href)) {
    throw new Error('That is not a whole web address. It must begin with http:// or https://.');
  }
  const url = new URL(text, base);
  if (!isHttp(url)) throw new Error(`Only http and https pages can be read, not ${url.protocol}`);
  if (url.username || url.password) {
    throw new Error('An address with a user name or password in it is not read.');
  }
  url.hash = '';
  return url;
}

export function isHttp({ protocol }: URL): boolean {
  return protocol === 'http:' || protocol === 'https:';
}

/** The addresses of a URL's host. Rejects unless all of them are public. */
export async function publicAddresses({ hostname }: URL, network: Network): Promise<string[]> {
  const host = hostname.replace(/^\[|\]$/g, '');
  const addresses = isIP(host) ? [host] : await network.resolve(host).catch(() => []);
  if (addresses.length === 0) throw new Error(`The name ${host} could not be resolved.`);
  if (!addresses.every((address) => network.isPublic(address))) {
    throw new Error(`${host} is not a public address. Only public pages can be read.`);
  }
  return addresses;
}
