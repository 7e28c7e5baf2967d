/** It asks for a person, waits for an event, sets a reminder and has a question open in between. */
export const DESK = `
main:
  steps:
    - label: again
    - bot: What now?
    - user
    - if: _user_input == "person"
      then:
        - bot: One moment.
        - escalate: support
          within: 1h
        - bot: I am back.
    - if: _user_input == "remind"
      then:
        - schedule: reminder
          after: 1s
    - if: _user_input == "order"
      then:
        - bot: Pay, please.
        - wait: paid
          within: 1h
        - call: ship
          confirm: Ship it?
        - bot: Shipped.
    - next: again

events:
  left:
    args: [parcel, depot]
    steps: [bot: "Parcel \${parcel} has left."]
  reminder:
    steps: [bot: Time for tea.]
  paid:
    args: [amount: number]
`;

export const DESK_FILES = { 'agents.yml': DESK, 'tools.js': 'export function ship() {}' };

export const LEFT = { name: 'left', args: { parcel: 'P7', depot: 'depot-9' } };
export const PASSED_ON = 'A person will read your message. Write again to see their reply.';
