import { PHRASES } from '../../src/language/en/phrases.ts';
import { calls } from './talk.ts';

/* Bots and model answers for testing how an interface treats questions and failures. */

/** Asks about $5 to Ann, and after any answer about $90 to Bob. */
export const PAYER = {
  'agents.yml': `
main:
  steps:
    - bot: Which card?
      buttons: [debit, credit]
    - user
    - { call: pay, args: { to: Ann }, confirm: Send $5 to Ann? }
    - if: not pay.declined
      then:
        - bot: Paid Ann.
    - { call: pay, args: { to: Bob }, confirm: Send $90 to Bob? }
    - bot: Paid Bob.`,
  'tools.js': 'export function pay(to) {}',
};

/** The answer to its question goes to a model, which can fail. */
export const WAITER = {
  'agents.yml': `
main:
  steps:
    - bot: Cake or soup?
      buttons: [Cake, Soup]
    - user
    - call: waiter
waiter:
  type: llm agent
  prompt: Take the order.
  uses: [place_order]`,
  'tools.js': '/** Places the order. */\nexport function place_order() {}',
};

export const NUTS = 'I am allergic to nuts';
export const OUTAGE = { status: 400, message: 'Out of order.' };
export const ORDER_THEN_OUTAGE = [calls('place_order', {}), OUTAGE];
export const WENT_THROUGH = PHRASES.went_through.replace('${actions}', 'place order');
export const { old_button: OLD_BUTTON, not_taken: NOT_TAKEN } = PHRASES;

/** The bot's files in a folder of this name. */
export function under(name: string, files: Record<string, string>) {
  return Object.fromEntries(Object.entries(files).map(([file, text]) => [`${name}/${file}`, text]));
}
