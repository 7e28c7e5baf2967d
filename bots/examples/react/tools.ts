const ENTRIES = new Map([
  ['dubliners', 'Short stories by James Joyce, who died in Zurich in 1941.'],
  ['zurich', 'The largest city of Switzerland, on the river Limmat.'],
  ['dublin', 'The capital of Ireland, on the river Liffey.'],
]);

/**
 * Gives the encyclopedia's entry with this title.
 * @readonly
 */
export function search(title: string): string | undefined {
  return ENTRIES.get(title.trim().toLowerCase());
}
