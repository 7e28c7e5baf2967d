import { tool } from 'troupe';

export const greet = tool({
  description: 'Greet a customer.',
  signature: 'name: string -> message, code',
  readonly: true,
  run: ({ name }) => [`Hello, ${name}.`, name.slice(0, 3).toUpperCase()],
});

/** @tools */
export class Cart {
  items: string[] = [];

  /**
   * Put an item in the cart.
   * @once
   */
  add_item(item: string): { count: number; contents: string } {
    this.items.push(item);
    return { count: this.items.length, contents: this.items.join(', ') };
  }
}
