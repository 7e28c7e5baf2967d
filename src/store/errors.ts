/** The store can't be used as it is. The message gives the cause and the remedy, and no password. */
export class StoreError extends Error {
  override name = 'StoreError';
}

/** The store can't be reached for now. A write that fails with this may still have happened. */
export class StoreUnavailable extends StoreError {
  override name = 'StoreUnavailable';
}

/** Another process has taken the turn over, or the conversation is gone. Nothing was written. */
export class LeaseLost extends Error {
  override name = 'LeaseLost';
}

/** A job failed, and is not to run again for at least `waitMs`. */
export class RetryLater extends Error {
  override name = 'RetryLater';
  readonly waitMs: number;

  constructor(cause: string, waitMs: number) {
    super(cause);
    this.waitMs = waitMs;
  }
}

/** A unique index refused a row. */
export class UniqueViolation extends Error {
  override name = 'UniqueViolation';
}
