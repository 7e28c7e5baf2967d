# yaml-language-server: $schema=../../schemas/bot.schema.json

order:
  type: flow agent
  description: Order tea.
  examples: [Order some tea, I want to buy tea, Can I get a tin of tea]
  args: [tea, tins]
  steps:
    - label: choose
    - if: tea == None
      then:
        - bot: Which tea would you like?
          buttons: [Sencha, Assam, Oolong, Rooibos]
        - user
    - call: find_tea
      args: { name: tea }
    - if: find_tea.error
      then:
        - bot: I'm afraid we don't stock that.
        - set: { tea: None }
        - next: choose
    - label: count
    - if: tins == None
      then:
        - bot: ${find_tea.name} is $${find_tea.price} a tin. How many tins?
        - user
    - if: not re.match("[1-9][0-9]?$", tins)
      then:
        - bot: Please give me a number from 1 to 99.
        - set: { tins: None }
        - next: count
    - call: place_order
      args: { tea: find_tea.name, tins: tins }
      confirm: Order ${tins} × ${find_tea.name} for $${tins * find_tea.price}?
    - bot: Thank you! Your order number is **${place_order.number}**.

track:
  type: flow agent
  description: Track an order.
  examples: [Where is my order?, Has my parcel shipped yet, Check the status of a delivery]
  args: [number]
  steps:
    - if: number == None
      then:
        - bot: What is the order number?
        - user
    - call: find_order
      args: { number: number }
    - if: find_order.success
      then:
        - bot: Order ${find_order.number} (${find_order.tins} × ${find_order.tea}) is ${find_order.status}.
      else:
        - bot: I can't find an order with that number.

sommelier:
  type: llm agent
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
  description: Shipping, returns, opening hours and how to brew.
  examples: [How much is shipping?]
  faq:
    - q: What can you do?
      a: I can take an order, track one, recommend a tea, and answer questions about the shop.
    - q: What are your opening hours?
      a: The shop is open from 9 to 6, Monday to Saturday.
  sources: [docs]

shop:
  type: ensemble agent
  contains: [order, track, sommelier, questions]
  steps:
    - bot: Welcome to **Leaf & Kettle**! What can I do for you?
      buttons: [Order some tea, Where is my order?, How much is shipping?]

main:
  steps:
    - call: shop
