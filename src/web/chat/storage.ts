const VERSION = 1;

export interface Visit {
  id: string;
  token?: string;
  /** The tag of the customer whom it is signed in for. */
  customer?: string;
  /** The last turn in which its customer changed, as far as this tab has seen. */
  resetAt?: number;
}

export interface OutgoingMessage {
  id: string;
  text: string;
  /** The id of the question that it answers. */
  question?: string;
  /** It answers a sensitive question, so it is neither shown nor stored. */
  isSecret?: boolean;
}

/** What this tab has written and the server has not answered. */
export interface SavedChat {
  outbox: StorageItem<OutgoingMessage[]>;
  input: StorageItem<string>;
}

export function savedChat(name: string): SavedChat {
  return {
    outbox: storageItem('sessionStorage', `outbox:${name}`, isOutbox),
    input: storageItem('sessionStorage', `words:${name}`, isText),
  };
}

export interface StorageItem<T> {
  read(): T | undefined;
  write(value: T | undefined): void;
}

/** A value that survives a reload, where the browser allows it. */
export function storageItem<T>(
  area: 'localStorage' | 'sessionStorage',
  name: string,
  fits: (value: unknown) => value is T,
): StorageItem<T> {
  const key = `troupe:${VERSION}:${name}`;
  return {
    read() {
      try {
        const value: unknown = JSON.parse(window[area].getItem(key) ?? 'null');
        return fits(value) ? value : undefined;
      } catch {
        return undefined;
      }
    },
    write(value) {
      try {
        if (value === undefined) window[area].removeItem(key);
        else window[area].setItem(key, JSON.stringify(value));
      } catch {
        // Storage is blocked or full. The chat still works until the page is left.
      }
    },
  };
}

export function isText(value: unknown): value is string {
  return typeof value === 'string';
}

export function isVisit(value: unknown): value is Visit {
  return value instanceof Object && 'id' in value && isText(value.id);
}

function isOutbox(value: unknown): value is OutgoingMessage[] {
  return (
    Array.isArray(value) &&
    value.every((each) => isVisit(each) && 'text' in each && isText(each.text))
  );
}
