import { useLayoutEffect, useReducer } from 'preact/hooks';

/** Something outside the components whose changes they show. */
export class Emitter<Change = void> {
  readonly #listeners = new Set<(change: Change) => void>();

  subscribe(listener: (change: Change) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  emit(change: Change): void {
    for (const listener of this.#listeners) listener(change);
  }
}

/** Renders the component again whenever the source changes. */
export function useChanges(source: Emitter): void {
  const [, render] = useReducer<number, undefined>((count) => count + 1, 0);
  useLayoutEffect(() => source.subscribe(() => render(undefined)), [source]);
}
