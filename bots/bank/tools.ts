import { existsSync, readFileSync, writeFileSync } from 'node:fs';

type Account = 'current' | 'savings';

interface Books {
  balances: Record<Account, number>;
  payees: { name: string; number: string }[];
  blockedCards: string[];
  transfers: number;
}

const FILE = 'books.json';
const OPENING: Books = {
  balances: { current: 1200, savings: 5000 },
  payees: [
    { name: 'Ann', number: '10000001' },
    { name: 'Bob', number: '10000002' },
  ],
  blockedCards: [],
  transfers: 0,
};

/**
 * What an account holds, in dollars.
 * @readonly
 */
export function get_balance(account: Account): number {
  return read().balances[account];
}

/**
 * The fee for sending an amount.
 * @readonly
 */
export function get_fee(amount: number): number {
  return amount <= 100 ? 0 : Math.round(amount) / 100;
}

/**
 * Sends money from the current account.
 * @once
 */
export function send_money(recipient: string, amount: number, fee: number): { reference: string } {
  if (find_payee(recipient) === null) throw new Error(`${recipient} is not a payee.`);
  const { transfers } = update((books) => {
    books.balances.current = Math.round((books.balances.current - amount - fee) * 100) / 100;
    books.transfers += 1;
  });
  return { reference: `T-${1000 + transfers}` };
}

/**
 * The names of the payees.
 * @readonly
 */
export function list_payees(): string[] {
  return read().payees.map(({ name }) => name);
}

/**
 * A payee's whole name, from that or from a first name that only one has. Otherwise null.
 * @readonly
 */
export function find_payee(recipient: string): string | null {
  const plain = (name: string): string => name.toLowerCase().replaceAll('.', '');
  const isSaid = (name = ''): boolean => plain(name) === plain(recipient);
  const payees = list_payees();
  const [only, ...others] = payees.filter((name) => isSaid(name.split(' ')[0]));
  return payees.find(isSaid) ?? (others.length === 0 ? only : null) ?? null;
}

/**
 * Adds a payee.
 * @once
 */
export function add_payee(name: string, number: string): void {
  update((books) => books.payees.push({ name, number }));
}

/**
 * Blocks a card.
 * @once
 */
export function set_card_blocked(card: 'debit' | 'credit'): void {
  update((books) => books.blockedCards.push(card));
}

function read(): Books {
  const parse: (text: string) => Books = JSON.parse;
  return existsSync(FILE) ? parse(readFileSync(FILE, 'utf8')) : structuredClone(OPENING);
}

function update(change: (books: Books) => void): Books {
  const books = read();
  change(books);
  writeFileSync(FILE, JSON.stringify(books));
  return books;
}
