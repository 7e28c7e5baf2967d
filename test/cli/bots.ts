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
