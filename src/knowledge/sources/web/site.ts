import robotsParser from 'robots-parser';
import type { Work } from '../../../engine/ports.ts';
import { reasonOf } from '../left-out.ts';
import { recall, remember } from './cache.ts';
import type { Reply } from './reply.ts';
import { describeFailure, request, ServerFault, USER_AGENT } from './request.ts';

const FRESH_MS = 24 * 60 * 60 * 1000;
const MOST_MINUTES = 2;
const MOST_FAULTS = 3;
export const MOST_REDIRECTS = 5;

interface Robots {
  isDisallowed(url: string, agent: string): boolean | undefined;
}
type ParseRobots = (url: string, text: string) => Robots;

/** One crawl's dealings with a site. Once that is out of reach, only the cache answers. */
export class Site {
  readonly #home: URL;
  readonly #cacheFolder: string;
  readonly #work: Work;
  readonly #deadline = Date.now() + MOST_MINUTES * 60_000;
  readonly #robots = new Map<string, Robots>();
  #faults = 0;
  #canCache = true;

  constructor(home: URL, cacheFolder: string, work: Work) {
    this.#home = home;
    this.#cacheFolder = cacheFolder;
    this.#work = work;
  }

  has(url: URL): boolean {
    const bare = ({ host }: URL): string => host.replace(/^www\./, '');
    return (
      /^https?:$/.test(url.protocol) &&
      !url.username &&
      !url.password &&
      bare(url) === bare(this.#home)
    );
  }

  async forbids(url: URL): Promise<boolean> {
    const robots = this.#robots.get(url.origin) ?? (await this.#robotsOf(url));
    this.#robots.set(url.origin, robots);
    return robots.isDisallowed(url.href, USER_AGENT) === true;
  }

  /** Undefined if neither the site nor the cache has an answer. */
  async get(url: URL, isVital = false): Promise<Reply | undefined> {
    const known = await recall(this.#cacheFolder, url);
    const isFresh = known && Math.abs(Date.now() - known.at) < FRESH_MS;
    if (isFresh || this.#faults >= MOST_FAULTS) return known?.reply;
    try {
      if (Date.now() > this.#deadline) throw new Error(`the crawl took ${MOST_MINUTES} minutes`);
      const visit = await request(url, known, this.#work.signal);
      await remember(this.#cacheFolder, url, visit).catch((error: unknown) => {
        if (this.#canCache)
          this.#work.warn(`Pages can't be cached in ${this.#cacheFolder}: ${reasonOf(error)}`);
        this.#canCache = false;
      });
      return visit.reply;
    } catch (error) {
      this.#work.signal.throwIfAborted();
      if (this.#faults === 0) {
        this.#work.warn(
          `${(isVital ? this.#home : url).href} is out of reach (${describeFailure(error)}). Pages that were cached are kept.`,
        );
      }
      this.#faults += error instanceof ServerFault && !isVital ? 1 : MOST_FAULTS;
      return known?.reply;
    }
  }

  /** As RFC 9309 has it: a missing file allows everything, and a failing one stops the crawl. */
  async #robotsOf({ origin }: URL): Promise<Robots> {
    const address = new URL('/robots.txt', origin);
    let reply = await this.get(address, true);
    for (let hops = 0; reply?.kind === 'moved' && hops < MOST_REDIRECTS; hops++) {
      const next = new URL(reply.to);
      reply = this.has(next) ? await this.get(next, true) : undefined;
    }
    return parseRobots(address.href, reply?.kind === 'robots' ? reply.text : '');
  }
}

// @ts-expect-error The package's types declare a `default` key that it does not have.
const parseRobots: ParseRobots = robotsParser;
