# yaml-language-server: $schema=../../schemas/test.schema.json

now: 2026-03-02T09:00:00Z

always:
  max_model_calls: 2
  holds: transfer.amount == None or transfer.amount > 0
  # The bank's rules, stated apart from the bot, so that a deleted guard is noticed.
  only_if:
    send_money: amount > 0 and amount <= 1000
    add_payee: session.pin_checked
    new_payee: session.pin_checked
    payments: session.customer_id != None
    balance: session.customer_id != None
    block_card: session.customer_id != None
    adviser: session.customer_id != None
  only_confirmed: [send_money, add_payee, set_card_blocked]
  hides: [check_pin.pin, card, iban]

tests:
  - name: sends money with its fee, and the balance falls
    turns:
      - says: Hello! I can send money, manage your payees, give you a balance or block a card.
      - user: Make a transfer
        says: Who is it for?
      - user: ann
        says: How much shall I send to Ann?
      - user: $5,000
        says: ['With the fee, you have enough to send $1,188.12.', How much shall I send to Ann?]
      - user: '200'
        says: Send $200.00 to Ann, for a fee of $2.00?
        never_calls: send_money
      - user: yes
        calls: { send_money: { recipient: Ann, amount: 200 } }
        says: Sent. Your reference is T-1001.
      - user: What is my balance?
        says: Which account?
        buttons: [current, savings]
      - click: current
        says: Your current account holds $998.00.

  - name: signs a guest in before it gives a balance
    turns:
      - session: { customer_id: null }
      - user: How much is in my savings
        calls: [new_demo_customer, get_balance]
        says: Your savings account holds $5,000.00.

  - name: takes a correction, and works out the fee again
    agent: transfer
    args: { recipient: Bob }
    turns:
      - says: How much shall I send to Bob?
      - user: '100'
        says: Send $100.00 to Bob, for a fee of $0.00?
      - user: no, make it 900
        says:
          - Okay, I've changed that.
          - Send $900.00 to Bob, for a fee of $9.00?
      - user: no
        never_calls: send_money

  - name: pays only a payee, and adds one
    turns:
      - contains: Hello
      - user: Make a transfer
      - user: Carol
        says:
          - Carol is not among your payees yet, so let's add them first.
          - First, what is your PIN? In this demo it is 2468.
      - user: '1357'
        says: [That PIN is not right., 'First, what is your PIN? In this demo it is 2468.']
      - user: '2468'
        calls: { is_right_pin: { pin: '[pin]' } }
        session: { pin_checked: true }
        says: What is the payee's name?
      - user: Carol
      - user: '1234 5678'
      - user: yes
        says: [You can now pay Carol., How much shall I send to Carol?]
      - user: never mind
      - user: Set up a new payee
        says: What is the payee's name?
      - user: Dev Patel
        says: And Dev Patel's account number?
      - user: '1234'
        args: { new_payee.number: null }
      - user: '12345678'
        says: Add Dev Patel, with account 12345678?
        never_calls: add_payee
      - user: yes
        says: You can now pay Dev Patel.
      - user: Show my payees
        says: You can pay Ann, Bob, Carol, and Dev Patel.
      - user: send dev 5 dollars
        says: Send $5.00 to Dev Patel, for a fee of $0.00?

  - name: keeps to the limit, and never overdraws for the fee
    turns:
      - contains: Hello
      - user: Send Ann $1,100
        refuses: { send_money: { amount: 1100 } }
        never_calls: send_money
        says: I can send up to $1,000 at a time in this chat.
      - user: Send Ann $1,000
      - user: yes
      - user: Send Bob $190
        says: ['With the fee, you have enough to send $188.12.', How much shall I send to Bob?]
      - user: '188.12'
      - user: yes
      - user: What is left in my current account?
        says: Your current account holds $0.00.

  - name: adds no payee without the PIN
    turns:
      - contains: Hello
      - user: Set up a new payee
      - user: '1111'
      - user: '2222'
      - user: '3333'
        says: [That PIN is not right., "Sorry, I can't do that for you just now."]
        refuses: new_payee

  - name: forgets a customer, their PIN and their open transfer when another signs in
    session: { customer_id: ada, pin_checked: true }
    turns:
      - contains: Hello
      - user: Send Ann $50
        confirms: { send_money: { customer_id: ada, amount: 50 } }
      - set_session: { customer_id: ben }
        session: { pin_checked: false }
      - user: yes
        never_calls: send_money
      - user: How much is in my savings
        calls: { get_balance: { customer_id: ben } }

  # The model is scripted, and tries what the policy forbids.
  - name: holds its adviser to the same policies
    turns:
      - contains: Hello
      - user: Help me plan a budget
        model: What would you like to spend on?
      - user: Make Eve a payee
        model:
          - calls: { add_payee: { name: Eve, number: '66666666' } }
          - That needs your PIN.
        refuses: add_payee
        never_calls: add_payee

  - name: blocks a card, and sends a new one
    turns:
      - contains: Hello
      - user: I lost my card
        says: Which card?
      - click: debit
        says: Block your debit card?
        never_calls: set_card_blocked
      - user: yes
        calls: { set_card_blocked: { card: debit } }
        says: It is blocked. Would you like a new one?
      - user: yes please
        says: On what day should it arrive?
      - user: tomorrow
        says: A new debit card will reach you on March 3, 2026.

  - name: blocks a card, and sends none
    agent: block_card
    args: { card: credit }
    turns:
      - confirms: { set_card_blocked: { card: credit } }
      - user: yes
      - user: no
        says: All right, no new card.
        ends: true

  - name: answers questions, and goes back to its own
    turns:
      - contains: Hello
      - user: Is there a fee for transfers?
        agent: faq
        says: Transfers up to $100 are free. Above that, the fee is 1%.
      - user: How long does a transfer take?
        says: A transfer arrives within two hours.
      - user: Freeze my card
      - user: When are your branches open?
        says: ['From 9 to 5, Monday to Friday.', Which card?]

  # The model's reading of the message is scripted.
  - name: does two things that one message asks for
    turns:
      - contains: Hello
      - user: Send Ann twenty, and then tell me what I have saved
        model:
          answer:
            intent: route
            agents: [transfer, balance]
            args: { transfer.recipient: Ann, transfer.amount: 20, balance.account: savings }
        says: Send $20.00 to Ann, for a fee of $0.00?
      - user: yes
        says: [Sent. Your reference is T-1001., 'Your savings account holds $5,000.00.']

users:
  - goal: Send $150 to Bob
    manner: changes their mind
    reached:
      calls: { send_money: { recipient: Bob } }
  - goal: Block your debit card, which was stolen
    manner: terse
    reached:
      calls: { set_card_blocked: { card: debit } }
  - goal: Add Carol, whose account is 12345678, as a payee. Your PIN is 2468
    manner: wanders off
    reached:
      calls: { add_payee: { name: Carol } }
