const ORDERS = new Map([
  [1001, 'on its way'],
  [1002, 'being packed'],
]);

/**
 * Finds an order by its number.
 * @readonly
 */
export function find_order(number: number): { status: string } {
  const status = ORDERS.get(number);
  if (!status) throw new Error(`There is no order ${number}.`);
  return { status };
}
