# yaml-language-server: $schema=../../schemas/bot.schema.json

block_card:
  type: flow agent
  description: Block a card.
  examples: [I lost my card, My card was stolen, Freeze my card]
  requires: session.customer_id != None
  otherwise: sign_in
  args:
    - card: { enum: [debit, credit] }
    - replace: boolean
    - delivery: date
  steps:
    - ask: card
      text: Which card?
    - call: set_card_blocked
      confirm: Block your ${card} card?
    - ask: replace
      text: It is blocked. Would you like a new one?
    - if: replace
      then:
        - ask: delivery
          text: On what day should it arrive?
        - bot: A new ${card} card will reach you on ${date(delivery)}.
      else:
        - bot: All right, no new card.
