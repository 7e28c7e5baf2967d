export const GREETER = `
main:
  type: flow agent
  steps:
    - bot: Hello!
    - label: again
    - user
    - bot: You said \${_user_input}.
    - next: again
`;

export const ASSISTANT = `
assistant:
  type: llm agent
  description: Helps.
  prompt: Be brief.
`;

export const TEA = `
main:
  type: flow agent
  args: [drink]
  steps:
    - bot: What will you have?
      buttons: [Tea, Coffee]
    - user
    - if: the user clicks "Coffee"
      then:
        - set: { drink: coffee }
      else:
        - set: { drink: tea }
    - bot: One \${drink}, coming up.
    - user
`;

export const BANK = {
  'agents.yml': `
main:
  type: flow agent
  steps:
    - bot: Ready.
    - label: again
    - user
    - call: pay
      args: { note: _user_input }
      confirm: Pay for \${_user_input}?
    - if: not pay.declined
      then:
        - bot: It is paid.
      else:
        - bot: Nothing was paid.
    - next: again
`,
  'tools.ts': `
/** Pays. */
export function pay(note: string): string {
  return Array.from({ length: 30 }, (_, line) => \`receipt line \${line + 1}\`).join('\\n');
}
`,
};

export const BROKEN = `
main:
  type: flow agent
  steps:
    - next: nowhere
`;

/** `PASSWORD` opens it. It looks like a command of the terminal chat. */
export const PASSWORD = '/swordfish';

export const SAFE = {
  'agents.yml': `
session:
  customer_id: string
  level: { type: integer, default: 0 }
redact: [card]
guardrails: { input: [is_polite] }
policies:
  pay:
    requires: session.level >= 2
    otherwise: Your level is too low.
    confirm: true
balance:
  type: flow agent
  description: Tells the balance.
  examples: [balance]
  steps:
    - call: get_balance
    - bot: \${get_balance.result}
payer:
  type: flow agent
  description: Pays the bill.
  examples: [pay]
  args: [note, count: integer]
  steps:
    - call: pay
    - if: pay.success
      then: [bot: Paid.]
      else: [bot: 'Not paid. \${pay.message}']
account:
  type: ensemble agent
  requires: session.customer_id != None
  otherwise: Sign in first.
  contains: [balance, payer]
opener:
  type: flow agent
  description: Opens the safe.
  examples: [open]
  args:
    - password: { type: string, minLength: 6, sensitive: true }
  steps:
    - ask: password
      text: Your password?
    - call: unlock
    - bot: \${unlock.result}
leaver:
  type: flow agent
  description: Signs out.
  examples: [sign out]
  steps:
    - set: { session.customer_id: None }
    - bot: Signed out.
desk:
  type: ensemble agent
  contains: [account, opener, leaver]
  steps: [bot: Welcome.]
main:
  steps: [call: desk]
`,
  'tools.ts': `
/** Judges a message. */
export function is_polite(text: string): boolean { return !text.includes('idiot'); }
/** Tells the balance. */
export function get_balance(customer_id: string): string { return \`\${customer_id} has 5 coins.\`; }
/** Pays. */
export function pay(customer_id: string): string { return customer_id; }
/** Opens the safe. */
export function unlock(password: string): string {
  return [...password].reverse().join('') === 'hsifdrows/' ? 'It is open.' : 'It stays shut.';
}
`,
};

/** A guest's request waits for the host to sign them in. */
export const WAITS_FOR_HOST = `
session: { customer_id: string }
wait:
  type: flow agent
  steps:
    - bot: Please sign in.
    - user
main:
  type: flow agent
  requires: session.customer_id != None
  otherwise: wait
  steps:
    - bot: Hello, \${session.customer_id}.
    - user
`;
