# Runs with no model.
desk:
  type: ensemble agent
  args: [customer]
  contains: [pay, seats, tea, visit, survey, address, guests, game, basket, hours, alumni]
  fallback: I can't help with that.

pay:
  type: flow agent
  description: Send money.
  examples: [Send money]
  args: [amount: number, recipient]
  steps:
    - ask: amount
      text: How much?
    - ask: recipient
      text: To whom?
    - call: send_money
      confirm: Send it?
    - bot: Sent ${amount} to ${recipient}.
    - bot: Do you want a receipt?
      buttons: [Paper, No receipt]
    - user
    - if: the user clicks "Paper"
      then:
        - bot: A receipt for ${amount} is on its way.
      else:
        - bot: No receipt, then.

seats:
  type: flow agent
  description: Book seats.
  examples: [Book seats]
  args: [count: integer, price, row: { enum: [front, back] }, email: email]
  steps:
    - ask: count
      text: How many seats?
      until: count <= 8
      retry: Eight at most.
    - set: { price: "${count * 12}" }
    - call: reserve
    - bot: That makes ${price}.
    - ask: row
      text: Which row?
    - ask: email
      text: Where do the tickets go?
    - bot: ${count} in the ${row} for ${price} under ${reserve.code}, sent to ${email}.

tea:
  type: flow agent
  description: Order tea.
  examples: [Order tea]
  args: [customer, kind: { enum: [sencha, matcha, assam] }]
  steps:
    - ask: kind
      text: Which tea?
    - bot: One ${kind} for ${customer}.

visit:
  type: flow agent
  description: Plan a visit.
  examples: [Plan a visit]
  args: [day: date]
  steps:
    - ask: day
      text: On which day?
    - bot: See you on ${day}.

survey:
  type: flow agent
  description: Give feedback.
  examples: [Give feedback]
  steps:
    - label: again
    - bot: Were you happy?
    - user
    - if: the user claims "I was happy"
      then:
        - bot: Glad to hear it.
      else:
        - next: again
          tries: 2
        - bot: Never mind.

address:
  type: flow agent
  description: Change the address.
  examples: [Change my address]
  args: [street]
  steps:
    - call: identify
    - call: new_street
    - bot: You now live in ${street}.
  new_street:
    - bot: Which street?
    - user
    - set: { street: _user_input }

identify:
  type: flow agent
  args: [pin: integer]
  steps:
    - ask: pin
      text: Your PIN?

guests:
  type: flow agent
  description: Choose the meals of the guests.
  examples: [Choose meals]
  args: [meals]
  steps:
    - for: guest
      in: [Ann, Bo, Cy]
      do:
        - bot: What will ${guest} eat?
        - user
      collect: "${guest}: ${_user_input}"
      into: meals
    - bot: ${meals}

game:
  type: script agent
  description: Count words.
  examples: [Count my words]
  run: count_words

basket:
  type: flow agent
  description: Fill the basket.
  examples: [Fill my basket]
  steps:
    - label: more
    - bot: What shall I add?
    - user
    - call: add_item
      args: { item: _user_input }
    - bot: You have ${add_item.result}.
    - next: more

hours:
  type: kb agent
  description: Opening hours.
  faq:
    - q: When are you open?
      a: From noon to midnight.
    - q: Where is the shop?
      a: In Mill Lane.

alumni:
  type: kb agent
  description: Knows who graduated from where.
  learn: conversation
  facts:
    - [Ann, graduated from, Harvard]
