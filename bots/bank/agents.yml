# yaml-language-server: $schema=../../schemas/bot.schema.json

include: [sign-in.yml, payments.yml, cards.yml]

session:
  customer_id: string
  pin_checked: { type: boolean, default: false }

policies:
  send_money:
    requires: amount > 0 and amount <= 1000
    otherwise: I can send up to $1,000 at a time in this chat.
    confirm: true
  add_payee:
    requires: session.pin_checked
    otherwise: A new payee needs your PIN. Ask me to set one up.
    confirm: true
  set_card_blocked:
    confirm: true

redact: [card, iban]

balance:
  type: flow agent
  description: Check an account's balance.
  examples:
    - What is my balance?
    - How much money do I have
    - How much is in my savings
    - What is left in my current account?
  requires: session.customer_id != None
  otherwise: sign_in
  args:
    - account: { enum: [current, savings] }
  steps:
    - ask: account
      text: Which account?
    - call: get_balance
    - bot: Your ${account} account holds ${money(get_balance.result, "USD")}.

adviser:
  type: llm agent
  title: Talk about my money
  description: Plan a budget, or work out what the customer can afford.
  examples: [Help me plan a budget, Can I afford a holiday?]
  requires: session.customer_id != None
  otherwise: sign_in
  prompt: |
    You advise a customer of the bank. Look their money up before you advise them.
    Send money, add a payee or block a card only when they ask you to.
  uses: [get_balance, list_payees, get_fee, send_money, add_payee, set_card_blocked]

faq:
  type: kb agent
  title: Ask a question
  description: Fees, limits, opening hours and how to reach us.
  examples: [Is there a fee for transfers?]
  faq:
    - q: Is there a fee for transfers?
      a: Transfers up to $100 are free. Above that, the fee is 1%.
    - q: When are your branches open?
      a: From 9 to 5, Monday to Friday.
    - q: How long does a transfer take?
      a: A transfer arrives within two hours.
  sources: [docs]

bank:
  type: ensemble agent
  contains: [payments, balance, block_card, adviser, faq]
  steps:
    - bot: Hello! I can send money, manage your payees, give you a balance or block a card.

main:
  steps:
    - call: bank
