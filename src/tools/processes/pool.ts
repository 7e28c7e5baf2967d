const DEFAULT_SIZE = 4;
const IDLE_MS = 5 * 60_000;

export interface Poolable {
  /** Whether it can take another call. */
  isUsable(): boolean;
  /** Pauses it until its next call. That may leave it unusable. */
  pause(): Promise<void>;
  kill(): Promise<void>;
}

/** Lends processes to one call at a time. Calls beyond the pool's size wait for their turn. */
export class Pool<Member extends Poolable> {
  /** The most recently used is taken first, so that consecutive calls share a module's state. */
  readonly #idle: { member: Member; timer: NodeJS.Timeout }[] = [];
  readonly #waiting = new Set<() => void>();
  readonly #size: number;
  #busy = 0;

  constructor(size = DEFAULT_SIZE) {
    this.#size = size;
  }

  async use<T>(
    start: () => Member,
    signal: AbortSignal,
    work: (member: Member) => Promise<T>,
  ): Promise<T> {
    await this.#enter(signal);
    try {
      const member = (await this.#takeIdle()) ?? start();
      try {
        return await work(member);
      } finally {
        await this.#putBack(member);
      }
    } finally {
      this.#leave();
    }
  }

  /** Kills the idle processes. The caller must make sure that no call is running. */
  async close(): Promise<void> {
    const idle = this.#idle.splice(0);
    for (const { timer } of idle) clearTimeout(timer);
    await Promise.all(idle.map(({ member }) => member.kill()));
  }

  async #enter(signal: AbortSignal): Promise<void> {
    signal.throwIfAborted();
    if (this.#busy < this.#size) {
      this.#busy++;
      return;
    }
    await new Promise<void>((admit, reject) => {
      this.#waiting.add(admit);
      signal.addEventListener('abort', () => {
        if (this.#waiting.delete(admit)) reject(new Error('interrupted'));
      });
    });
  }

  #leave(): void {
    const [admit] = this.#waiting;
    if (!admit) {
      this.#busy--;
      return;
    }
    this.#waiting.delete(admit);
    admit();
  }

  async #takeIdle(): Promise<Member | undefined> {
    for (let idle = this.#idle.pop(); idle; idle = this.#idle.pop()) {
      clearTimeout(idle.timer);
      if (idle.member.isUsable()) return idle.member;
      await idle.member.kill();
    }
    return undefined;
  }

  async #putBack(member: Member): Promise<void> {
    await member.pause();
    const timer = setTimeout(() => {
      this.#idle.splice(this.#idle.indexOf(idle), 1);
      void member.kill();
    }, IDLE_MS).unref();
    const idle = { member, timer };
    this.#idle.push(idle);
  }
}
