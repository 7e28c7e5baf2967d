import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';

// Troupe fills each `customer_id` from the session, so no user or model can choose it.

interface Tea {
  name: string;
  price: number;
  taste: string;
}

interface Order {
  number: number;
  tea: string;
  tins: number;
  status: string;
}

const TEAS: Tea[] = [
  { name: 'Sencha', price: 12, taste: 'green, grassy and fresh' },
  { name: 'Assam', price: 9, taste: 'black, malty and strong' },
  { name: 'Oolong', price: 15, taste: 'floral and buttery' },
  { name: 'Rooibos', price: 8, taste: 'sweet and nutty, with no caffeine' },
];

/**
 * The id of a customer who has only the sample order.
 * @readonly
 */
export function new_demo_customer(): string {
  return randomUUID();
}

/**
 * The teas in stock, with the price of a tin in dollars.
 * @readonly
 */
export function list_teas(): Tea[] {
  return TEAS;
}

/**
 * The price of a tin, in dollars.
 * @readonly
 */
export function price_of(tea: string): number {
  const stocked = TEAS.find(({ name }) => name === tea);
  if (!stocked) throw new Error(`No tea is called "${tea}".`);
  return stocked.price;
}

/**
 * Places an order.
 * @once
 */
export function place_order(customer_id: string, tea: string, tins: number): Order {
  const order = { number: 1001 + ordersOf(customer_id).length, tea, tins, status: 'being packed' };
  appendFileSync(fileOf(customer_id), `${Object.values(order).join('\t')}\n`);
  return order;
}

/**
 * Finds one of the customer's orders by its number.
 * @readonly
 */
export function find_order(customer_id: string, number: number): Order {
  const order = ordersOf(customer_id).find((each) => each.number === number);
  if (!order) throw new Error(`There is no order ${number}.`);
  return order;
}

function fileOf(customer: string): string {
  return `orders-${Buffer.from(customer).toString('hex')}.tsv`;
}

// The files are in the bot's data folder, which starts with a copy of the sample beside this code.
function ordersOf(customer: string): Order[] {
  const files = ['orders.tsv', fileOf(customer)].filter((file) => existsSync(file));
  const rows = files.flatMap((file) => readFileSync(file, 'utf8').trim().split('\n'));
  return rows.map((row) => {
    const [number, tea = '', tins, status = ''] = row.trim().split('\t');
    return { number: Number(number), tea, tins: Number(tins), status };
  });
}
