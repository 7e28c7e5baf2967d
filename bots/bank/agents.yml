# yaml-language-server: $schema=../../schemas/bot.schema.json

include: [payments.yml, cards.yml]

balance:
  type: flow agent
  description: Check an account's balance.
  examples:
    - What is my balance?
    - How much money do I have
    - How much is in my savings
    - What is left in my current account?
  args:
    - account: { enum: [current, savings] }
  steps:
    - ask: account
      text: Which account?
    - call: get_balance
    - bot: Your ${account} account holds ${money(get_balance.result, "USD")}.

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
  contains: [payments, balance, block_card, faq]
  steps:
    - bot: Hello! I can send money, manage your payees, give you a balance or block a card.

main:
  steps:
    - call: bank
