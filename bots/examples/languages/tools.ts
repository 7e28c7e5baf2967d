/**
 * Order a cake. Its flavour is the author's value in every language.
 * @once
 */
export function place_order(
  flavour: 'Lemon' | 'Strawberry' | 'Chocolate',
  name: string,
): { number: number; label: string } {
  return { number: 17, label: `${flavour}, ${name}` };
}
