import { isText, storageItem, type StorageItem } from './storage.ts';

type MaybeJwt = string | null | undefined;
type JwtFetcher = () => MaybeJwt | Promise<MaybeJwt>;

/** What the page's own scripts may call. */
export interface SignInApi {
  /** Takes a JWT, or a function that fetches one and is called again whenever the last has expired. */
  signIn(source: MaybeJwt | JwtFetcher): void;
  signOut(): void;
}

interface CustomerListener {
  /** The page has given a JWT, or said that it has none. `isAnother`: this tab had a different customer. */
  onChange(isAnother: boolean): void;
  /** Who the customer is now is not known: another tab has changed it, or no JWT could be fetched. */
  onLost(): void;
}

/** Who the site says that the visitor is. The JWT is never stored. */
export class Customer implements SignInApi {
  jwt: string | undefined;
  /** Tells customers apart in the browser's storage, without naming them. Undefined for a guest. */
  tag: string | undefined;
  /** `awaited`: the page is about to say. `lost`: it must say again. */
  status: 'unsaid' | 'awaited' | 'known' | 'lost' = 'unsaid';
  readonly #listener: CustomerListener;
  /** The tag of the customer whom any tab has named last. */
  readonly #latest: StorageItem<string>;
  /** This tab's own, from before a reload. */
  readonly #own: StorageItem<string>;
  /** False where storage is blocked. */
  #isShared = false;
  #fetch: JwtFetcher | undefined;
  /** Counts changes, so that a slow fetch can't undo a later one. */
  #changes = 0;

  constructor(name: string, listener: CustomerListener) {
    this.#listener = listener;
    this.#latest = storageItem('localStorage', `customer:${name}`, isText);
    this.#own = storageItem('sessionStorage', `customer:${name}`, isText);
    const compare = (): void => {
      if (this.#isShared && this.#latest.read() !== this.tag) this.lose();
    };
    addEventListener('storage', compare);
    // A page that the Back button restores has missed those events.
    addEventListener('pageshow', compare);
  }

  signIn(source: MaybeJwt | JwtFetcher): void {
    this.#fetch = typeof source === 'function' ? source : undefined;
    if (typeof source === 'function') this.renew();
    else this.#set(source);
  }

  signOut(): void {
    this.signIn(undefined);
  }

  /** Asks the page for a new JWT, if it has given a function for that. */
  renew(): void {
    if (!this.#fetch) {
      this.lose();
      return;
    }
    const change = (this.#changes += 1);
    this.status = 'awaited';
    Promise.resolve()
      .then(this.#fetch)
      .then((jwt) => change === this.#changes && this.#set(jwt))
      .catch((error: unknown) => {
        console.error('Troupe: no JWT could be fetched.', error);
        if (change === this.#changes) this.lose();
      });
  }

  #set(jwt: MaybeJwt): void {
    const last = this.tag ?? this.#own.read();
    this.jwt = jwt?.trim() || undefined;
    this.tag = this.jwt && tagOf(this.jwt);
    this.status = 'known';
    this.#changes += 1;
    this.#own.write(this.tag);
    this.#latest.write(this.tag);
    this.#isShared = this.#latest.read() === this.tag;
    this.#listener.onChange(last !== undefined && last !== this.tag);
  }

  /** Drops a JWT that no longer holds. */
  lose(): void {
    this.jwt = undefined;
    this.status = 'lost';
    this.#changes += 1;
    this.#listener.onLost();
  }
}

/** Lets the page call `Troupe.BOT.signIn(jwt)`. */
export function exposeSignIn(bot: string, customer: SignInApi): void {
  const api: SignInApi = {
    signIn: (source) => customer.signIn(source),
    signOut: () => customer.signOut(),
  };
  const others = 'Troupe' in window && window.Troupe instanceof Object ? window.Troupe : {};
  Object.assign(window, { Troupe: Object.assign({}, others, { [bot]: api }) });
}

/** FNV-1a of the subject, since `crypto.subtle` needs TLS. Only the server's check gives access. */
function tagOf(jwt: string): string {
  let hash = 0x811c9dc5;
  for (const character of subjectOf(jwt))
    hash = Math.imul(hash ^ character.charCodeAt(0), 0x1000193);
  return (hash >>> 0).toString(36);
}

function subjectOf(jwt: string): string {
  try {
    const [, payload = ''] = jwt.split('.');
    const claims: unknown = JSON.parse(atob(payload.replace(/-/g, '+').replace(/_/g, '/')));
    return claims instanceof Object && 'sub' in claims ? String(claims.sub) : '';
  } catch {
    // The server will refuse it, and say why.
    return '';
  }
}
