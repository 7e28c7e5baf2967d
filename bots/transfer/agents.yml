# yaml-language-server: $schema=../../schemas/bot.schema.json

transfer:
  type: flow agent
  description: Send money to someone.
  examples: [Make a transfer, Pay Ann 20 dollars]
  args:
    - recipient
    - amount: { type: number, exclusiveMinimum: 0, multipleOf: 0.01 }
  steps:
    - ask: recipient
      text: Who is it for?
    - call: get_balance
    - ask: amount
      text: How much shall I send to ${recipient}?
      until: amount <= get_balance.result
      retry: You have only ${money(get_balance.result, "USD")}.
    - call: send_money
      confirm: Send ${money(amount, "USD")} to ${recipient}?
    - bot: Sent. Your reference is ${send_money.reference}, and you have ${money(send_money.balance, "USD")} left.

balance:
  type: flow agent
  description: Check the balance.
  examples: [How much money do I have?]
  steps:
    - call: get_balance
    - bot: You have ${money(get_balance.result, "USD")}.

bank:
  type: ensemble agent
  contains: [transfer, balance]
  steps:
    - bot: Hello! I can send money for you, or check your balance.
  exit: default

main:
  steps:
    - call: bank
