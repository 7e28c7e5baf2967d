import { appendFileSync, readFileSync } from 'node:fs';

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
export function place_order(tea: string, tins: number): Order {
  const order = { number: 1001 + orders().length, tea, tins, status: 'being packed' };
  appendFileSync('orders.tsv', `${Object.values(order).join('\t')}\n`);
  return order;
}

/**
 * Finds an order by its number.
 * @readonly
 */
export function find_order(number: number): Order {
  const order = orders().find((each) => each.number === number);
  if (!order) throw new Error(`There is no order ${number}.`);
  return order;
}

// The file is in the bot's data folder, which starts with a copy of the one beside this code.
function orders(): Order[] {
  const rows = readFileSync('orders.tsv', 'utf8').trim().split('\n');
  return rows.map((row) => {
    const [number, tea = '', tins, status = ''] = row.trim().split('\t');
    return { number: Number(number), tea, tins: Number(tins), status };
  });
}
