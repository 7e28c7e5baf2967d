/** A bot with a way to a person, events, a limit and a reminder. */
export const DESK = {
  'agents.yml': `
escalation: person
events:
  shipped:
    args: [order: string]
    steps: [bot: "Order \${order} is on its way."]
  paid: { args: [order: integer, amount: number] }
  survey:
    args: [order]
    steps: [bot: "How was order \${order}?"]
buy:
  type: flow agent
  description: Buy something.
  examples: [buy]
  args: [order: integer]
  steps:
    - ask: order
      text: Which order?
    - call: charge
      confirm: true
    - bot: Please pay.
    - wait: paid
      args: { order: order }
      within: 1h
    - if: paid.error
      then: [bot: No payment came.]
      else:
        - bot: Got \${paid.amount}.
        - schedule: survey
          after: 1d
          args: { order: order }
person:
  type: flow agent
  description: Talk to a person.
  steps:
    - escalate: support
      within: 5m
    - if: escalate.error
      then: [bot: No one is free.]
      else: [bot: "Bye from \${escalate.author}."]
desk: { type: ensemble agent, contains: [buy] }
`,
  'tools.ts': 'export function charge(order: number) { return order; }',
};
