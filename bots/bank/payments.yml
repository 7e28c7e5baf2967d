# yaml-language-server: $schema=../../schemas/bot.schema.json

transfer:
  type: flow agent
  description: Send money to someone.
  examples:
    - Make a transfer
    - I want to pay someone
    - Send some dollars to a friend
    - Pay Ann 20
    - I need to make a payment
    - Pay Bob
  args:
    - recipient
    - amount: { type: money, currency: USD, exclusiveMinimum: 0, multipleOf: 0.01 }
  steps:
    - ask: recipient
      text: Who is it for?
    - call: find_payee
    - if: find_payee.result == None
      then:
        - bot: ${recipient} is not among your payees yet, so let's add them first.
        - call: new_payee
        - call: find_payee
          args: { recipient: new_payee.name }
    - call: most_to_send
    - ask: amount
      text: How much shall I send to ${find_payee.result}?
      until: amount <= most_to_send.result
      retry: With the fee, you have enough to send ${money(most_to_send.result, "USD")}.
    - call: get_fee
    - call: send_money
      args: { recipient: find_payee.result }
      confirm: Send ${money(amount, "USD")} to ${find_payee.result}, for a fee of ${money(get_fee.result, "USD")}?
    - bot: Sent. Your reference is ${send_money.reference}.

show_payees:
  type: flow agent
  description: List your payees.
  examples: [Who can I pay?, Show my payees, Who are my payees?, Who can I send money to?]
  steps:
    - call: list_payees
    - bot: You can pay ${list(list_payees.result)}.

new_payee:
  type: flow agent
  description: Add a payee.
  examples: [Set up a new payee, Add someone to my payees]
  requires: session.pin_checked
  otherwise: check_pin
  args:
    - name
    - number: { type: string, pattern: '^\d{8}$', description: An account number of eight digits }
  steps:
    - ask: name
      text: What is the payee's name?
    - ask: number
      text: And ${name}'s account number?
    - call: add_payee
      confirm: Add ${name}, with account ${number}?
    - bot: You can now pay ${name}.

payments:
  type: ensemble agent
  requires: session.customer_id != None
  otherwise: sign_in
  contains: [transfer, show_payees, new_payee]
