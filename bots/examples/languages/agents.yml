# yaml-language-server: $schema=../../../schemas/bot.schema.json

languages: [en, es]

order:
  type: flow agent
  title: Order a cake
  description: Order a cake to collect.
  examples: [Order a cake, I want to buy a cake, I need a birthday cake]
  args:
    - flavour: { enum: [Lemon, Strawberry, Chocolate] }
    - name
  steps:
    - ask: flavour
      text: Which flavour would you like?
    - ask: name
      text: What name shall I put on the order?
    - call: place_order
      confirm: Order one ${flavour} cake for ${name}?
    - bot: Your order is number ${place_order.number}. Is it a gift?
      buttons: [It is a gift, It is for me]
    - user
    - if: the user clicks "It is a gift"
      then:
        - bot: We will wrap it.
      else:
        - bot: Enjoy it!

questions:
  type: kb agent
  description: Opening hours and allergies.
  faq:
    - q: When are you open?
      a: We are open every day from 8 to 6.
    - q: Do your cakes contain nuts?
      a: Only the chocolate cake has nuts.

main:
  type: ensemble agent
  contains: [order, questions]
  steps:
    - bot: Welcome to the bakery!
      buttons: [Order a cake, When are you open?]
