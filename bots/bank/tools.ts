import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';

// Troupe fills each `customer_id` from the session, so no user or model can choose it.

type Account = 'current' | 'savings';

interface Books {
  balances: Record<Account, number>;
  payees: { name: string; number: string }[];
  blockedCards: string[];
  transfers: number;
  wrongPins: number;
}

const OPENING: Books = {
  balances: { current: 1200, savings: 5000 },
  payees: [
    { name: 'Ann', number: '10000001' },
    { name: 'Bob', number: '10000002' },
  ],
  blockedCards: [],
  transfers: 0,
  wrongPins: 0,
};
const DEMO_PIN = '2468';
const MOST_WRONG_PINS = 5;
const FREE_UP_TO = 100;

/**
 * The id of a customer who has the opening balances.
 * @readonly
 */
export function new_demo_customer(): string {
  return randomUUID();
}

/** Whether this is the customer's PIN. After five wrong ones in a row, none is. */
export function is_right_pin(customer_id: string, pin: string): boolean {
  const { wrongPins } = update(customer_id, (books) => {
    const isRight = pin === DEMO_PIN && books.wrongPins < MOST_WRONG_PINS;
    books.wrongPins = isRight ? 0 : books.wrongPins + 1;
  });
  return wrongPins === 0;
}

/**
 * What an account holds, in dollars.
 * @readonly
 */
export function get_balance(customer_id: string, account: Account): number {
  return read(customer_id).balances[account];
}

/**
 * The fee for sending an amount.
 * @readonly
 */
export function get_fee(amount: number): number {
  return amount <= FREE_UP_TO ? 0 : Math.round(amount) / 100;
}

/**
 * The largest amount that the current account can pay, with its fee.
 * @readonly
 */
export function most_to_send(customer_id: string): number {
  const balance = get_balance(customer_id, 'current');
  let cents = Math.round(balance * 100);
  while (balanceAfter(balance, cents / 100) < 0) cents -= 1;
  return cents / 100;
}

/**
 * Sends money from the current account, and takes the fee.
 * @once
 */
export function send_money(
  customer_id: string,
  recipient: string,
  amount: number,
): { reference: string } {
  if (find_payee(customer_id, recipient) === null) throw new Error(`${recipient} is not a payee.`);
  const { transfers } = update(customer_id, (books) => {
    const balance = balanceAfter(books.balances.current, amount);
    if (balance < 0) throw new Error('With its fee, that is more than the account holds.');
    books.balances.current = balance;
    books.transfers += 1;
  });
  return { reference: `T-${1000 + transfers}` };
}

/**
 * The names of the payees.
 * @readonly
 */
export function list_payees(customer_id: string): string[] {
  return read(customer_id).payees.map(({ name }) => name);
}

/**
 * A payee's whole name, from that or from a first name that only one has. Otherwise null.
 * @readonly
 */
export function find_payee(customer_id: string, recipient: string): string | null {
  const plain = (name: string): string => name.toLowerCase().replaceAll('.', '');
  const isSaid = (name = ''): boolean => plain(name) === plain(recipient);
  const payees = list_payees(customer_id);
  const [only, ...others] = payees.filter((name) => isSaid(name.split(' ')[0]));
  return payees.find(isSaid) ?? (others.length === 0 ? only : null) ?? null;
}

/**
 * Adds a payee.
 * @once
 */
export function add_payee(customer_id: string, name: string, number: string): void {
  update(customer_id, (books) => books.payees.push({ name, number }));
}

/**
 * Blocks a card.
 * @once
 */
export function set_card_blocked(customer_id: string, card: 'debit' | 'credit'): void {
  update(customer_id, (books) => books.blockedCards.push(card));
}

function balanceAfter(balance: number, amount: number): number {
  return Math.round((balance - amount - get_fee(amount)) * 100) / 100;
}

function fileOf(customer: string): string {
  return `books-${Buffer.from(customer).toString('hex')}.json`;
}

function read(customer: string): Books {
  const parse: (text: string) => Books = JSON.parse;
  const file = fileOf(customer);
  return existsSync(file) ? parse(readFileSync(file, 'utf8')) : structuredClone(OPENING);
}

function update(customer: string, change: (books: Books) => void): Books {
  const books = read(customer);
  change(books);
  writeFileSync(fileOf(customer), JSON.stringify(books));
  return books;
}
