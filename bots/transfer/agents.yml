# yaml-language-server: $schema=../../schemas/bot.schema.json

transfer:
  type: flow agent
  description: Send money to someone.
  args: [recipient, amount]
  steps:
    - if: recipient == None
      then:
        - bot: Who is the recipient?
        - user
    - label: ask_amount
    - if: amount == None
      then:
        - bot: What amount shall I send to ${recipient}?
        - user
    - call: get_balance
    - if: not (amount > 0 and amount <= get_balance.result)
      then:
        - bot: That must be a number up to your balance of $${get_balance.result}.
        - set: { amount: None }
        - next: ask_amount
          tries: 2
        - bot: Let's leave it there. Nothing was sent.
        - return: success, Nothing was sent.
    - call: send_money
      args: { recipient: recipient, amount: amount }
      confirm: Send $${amount} to ${recipient}?
    - bot: Sent. Your reference is ${send_money.reference}, and you have $${send_money.balance} left.

bank:
  type: ensemble agent
  contains: [transfer]
  steps:
    - bot: Hello! I can send money for you.
  exit: default

main:
  steps:
    - call: bank
