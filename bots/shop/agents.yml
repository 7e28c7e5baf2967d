# yaml-language-server: $schema=../../schemas/bot.schema.json

session:
  customer_id: string

# For customers who ask for a person, or whom the bot keeps misunderstanding.
escalation: staff

events:
  order_shipped:
    args:
      - number: integer
    steps:
      - bot: Good news! Order ${number} is on its way.

# A real shop's site says who the customer is, and this agent would tell a guest to sign in there.
sign_in:
  type: flow agent
  steps:
    - call: new_demo_customer
    - set: { session.customer_id: new_demo_customer.result }

order:
  type: flow agent
  description: Order tea.
  examples:
    - Order some tea
    - I want to buy tea
    - Can I get a tin of tea
    - Two tins of Assam please
    - 3 Oolong
    - I'll take the Sencha
    - One Rooibos
  requires: session.customer_id != None
  otherwise: sign_in
  args:
    - tea: { enum: [Sencha, Assam, Oolong, Rooibos] }
    - tins: { type: integer, minimum: 1, maximum: 99 }
  steps:
    - ask: tea
      text: Which tea would you like?
    - call: price_of
    - ask: tins
      text: ${tea} is $${price_of.result} a tin. How many tins?
    - call: place_order
      confirm: Order ${tins} × ${tea} for $${tins * price_of.result}?
    - bot: Thank you! Your order number is **${place_order.number}**.

track:
  type: flow agent
  description: Track an order.
  examples: [Where is my order?, Where is order 1001, Has my parcel shipped yet, My package has not arrived]
  requires: session.customer_id != None
  otherwise: sign_in
  args:
    - number: integer
  steps:
    - label: start
    - ask: number
      text: What is the order number?
      retry: I need the number from your confirmation e-mail. Without it, write to help@example.com.
    - call: find_order
    - if: find_order.success
      then:
        - bot: Order ${find_order.number} (${find_order.tins} × ${find_order.tea}) is ${find_order.status}.
      else:
        - bot: I can't find an order with that number.
        - set: { number: null }
        - next: start
          tries: 1

sommelier:
  type: llm agent
  title: Recommend a tea
  description: Recommend a tea to suit a taste, a meal or a time of day.
  examples: [Recommend a tea, What goes well with cake, Suggest something for the evening]
  args: [tea]
  prompt: |
    {{> voice role="tea expert"}}
    Find out what the customer likes, and recommend one tea from list_teas.
    When they have chosen, finish. If they want to buy it, hand off to order.
  uses: [list_teas]

questions:
  type: kb agent
  title: Ask a question
  description: Shipping, returns, opening hours and how to brew.
  examples: [How much is shipping?]
  faq:
    - q: What can you do?
      a: I can take an order, track one, recommend a tea, and answer questions about the shop.
    - q: Which teas do you have?
      a: Sencha (green), Assam (black), Oolong, and Rooibos, which has no caffeine.
    - q: How much is a tin of Sencha, Assam, Oolong or Rooibos?
      a: The prices are $12 for Sencha, $9 for Assam, $15 for Oolong and $8 for Rooibos.
    - q: What are your opening hours?
      a: The shop is open from 9 to 6, Monday to Saturday.
  sources: [docs]

staff:
  type: flow agent
  description: Talk to a person.
  steps:
    - escalate: support
      within: 5m
    - if: escalate.error
      then:
        - bot: Sorry, no one is free just now. Write to help@example.com, and we'll answer within a day.

shop:
  type: ensemble agent
  contains: [order, track, sommelier, questions]
  steps:
    - bot: Welcome to **Leaf & Kettle**! What can I do for you?
      buttons: [Order some tea, Where is my order?, How much is shipping?]

main:
  steps:
    - call: shop
