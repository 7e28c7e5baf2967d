# yaml-language-server: $schema=../../schemas/test.schema.json

always:
  max_model_calls: 3
  holds: order.tins == None or (order.tins >= 1 and order.tins <= 99)
  only_if:
    order: session.customer_id != None
    track: session.customer_id != None
  only_confirmed: place_order

tests:
  - name: takes an order, and finds it again
    turns:
      - says: Welcome to **Leaf & Kettle**! What can I do for you?
        buttons: [Order some tea, Where is my order?, How much is shipping?]
      - click: Order some tea
        says: Which tea would you like?
        buttons: [Sencha, Assam, Oolong, Rooibos]
      - click: Assam
        says: Assam is $9 a tin. How many tins?
      - user: three
        says: Order 3 × Assam for $27?
        confirms: { place_order: { tea: Assam, tins: 3 } }
        never_calls: place_order
      - user: yes
        calls: { place_order: { tea: Assam, tins: 3 } }
        says: Thank you! Your order number is **1002**.
      - user: Has my parcel shipped yet?
        agent: track
      - user: '1002'
        says: Order 1002 (3 × Assam) is being packed.

  - name: shows no customer another's order
    session: { customer_id: ada }
    turns:
      - contains: Welcome
      - user: Two tins of Oolong please
      - user: yes
        says: Thank you! Your order number is **1002**.
      - set_session: { customer_id: ben }
      - user: Where is order 1002
        calls: { find_order: { customer_id: ben, number: 1002 } }
        contains: I can't find an order with that number.

  - name: orders nothing after a no
    turns:
      - says: Welcome to **Leaf & Kettle**! What can I do for you?
      - user: Two tins of Oolong please
        says: Order 2 × Oolong for $30?
      - user: no
        never_calls: place_order
        says: Okay, nothing was done about that.

  - name: sells from 1 to 99 tins
    agent: order
    args: { tea: Sencha }
    turns:
      - says: Sencha is $12 a tin. How many tins?
      - user: '100'
        args: { tins: null }
        contains: How many tins?
      - user: '0'
        args: { tins: null }
      - user: '99'
        says: Order 99 × Sencha for $1188?

  - name: answers a question in the middle of an order
    turns:
      - contains: Welcome
      - user: I want to buy Rooibos
        says: Rooibos is $8 a tin. How many tins?
      - user: How much is shipping?
        says:
          - Shipping costs $4, and is free for orders over $40.
          - Rooibos is $8 a tin. How many tins?
      - user: '1'
        says: Order 1 × Rooibos for $8?

  - name: says so when there is no such order
    turns:
      - contains: Welcome
      - click: Where is my order?
        says: What is the order number?
      - user: '7'
        calls: { find_order: { number: 7 } }
        says: [I can't find an order with that number., What is the order number?]
      - user: oh sorry, 8
        says: I can't find an order with that number.

  - name: answers from its questions and its documents
    turns:
      - contains: Welcome
      - user: What are your opening hours?
        agent: questions
        says: The shop is open from 9 to 6, Monday to Saturday.
      - user: How much is a tin of Sencha, Assam, Oolong or Rooibos?
        says: The prices are $12 for Sencha, $9 for Assam, $15 for Oolong and $8 for Rooibos.
      - user: What can you do?
        says: I can take an order, track one, recommend a tea, and answer questions about the shop.
      - user: How do I steep Sencha?
        contains: [one minute, 75 °C]

  - name: passes a customer to a person, and goes on with the order afterwards
    turns:
      - contains: Welcome
      - user: I want to buy Rooibos
      - user: Can I talk to a person?
        escalated: support
        outcome: { order: escalated }
      - user: Is it organic?
        says: []
      - person: Yes, all our Rooibos is.
        author: Ana
      - release: true
        escalated: false
        contains: How many tins?

  - name: gives an address when no one comes
    turns:
      - contains: Welcome
      - user: Can I talk to a person?
      - wait: 5m
        escalated: false
        contains: help@example.com

  - name: says that an order has left, and still waits for the yes
    turns:
      - contains: Welcome
      - user: Two tins of Oolong please
      - event: order_shipped
        args: { number: 1001 }
        says: [Good news! Order 1001 is on its way., Order 2 × Oolong for $30?]
        never_calls: place_order
      - user: yes
        outcome: { order: completed }

  # The model is scripted: this tests the wiring around the prompt, and not the prompt.
  - name: recommends a tea, and hands over to the order
    turns:
      - contains: Welcome
      - user: Suggest something for the evening
        model:
          - calls: { list_teas: {} }
          - Try Rooibos. It has no caffeine.
        agent: sommelier
        calls: list_teas
      - user: Two tins of that, then
        model:
          - calls: { hand_off: { agent: order } }
          - answer: { intent: continue, args: { order.tea: Rooibos, order.tins: 2 } }
        agent: order
        says: Order 2 × Rooibos for $16?

users:
  - goal: Buy two tins of Assam
    manner: terse
    reached:
      calls: { place_order: { tea: Assam, tins: 2 } }
  - goal: Find out where order 1001 is
    manner: wanders off
    reached:
      contains: on its way
  - goal: Find a tea with no caffeine, and buy one tin of it
    manner: changes their mind
    reached:
      calls: { place_order: { tea: Rooibos } }
