# yaml-language-server: $schema=../../schemas/test.schema.json

tests:
  - name: sends money after a yes, and the balance falls
    turns:
      - says: Hello! I can send money for you, or check your balance.
      - user: Make a transfer
        says: Who is it for?
      - user: Ann
        says: How much shall I send to Ann?
      - user: $20.50
        says: Send $20.50 to Ann?
        never_calls: send_money
      - user: yes
        calls: { send_money: { recipient: Ann, amount: 20.5 } }
        says: Sent. Your reference is T-0001, and you have $979.50 left.
      - user: How much money do I have?
        agent: balance
        says: You have $979.50.

  - name: sends more than nothing, and no more than there is
    agent: transfer
    args: { recipient: Bob }
    tools:
      get_balance: { returns: 50 }
    turns:
      - says: How much shall I send to Bob?
      - user: '50.01'
        says: [You have only $50.00., How much shall I send to Bob?]
      - user: '0'
        args: { amount: null }
      - user: '50'
        confirms: { send_money: { amount: 50 } }
      - user: no, make it 0.01
        confirms: { send_money: { amount: 0.01 } }
      - user: no
        never_calls: send_money

  - name: says goodbye to a user who has gone quiet
    turns:
      - contains: Hello
      - user: How much money do I have?
        says: You have $1,000.00.
      - wait: 30
        says: Is there anything else I can help you with?
      - user: no
        says: Goodbye!
        ends: true
