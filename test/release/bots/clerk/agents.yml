# Served with a store and the model `echo`, so that only `writer` and `diary` call a real one.
clerk:
  type: ensemble agent
  contains: [pay, post, charge, size, greet, writer, diary, leaving]

pay:
  type: flow agent
  description: Send money.
  examples: [Send money]
  args: [amount: number]
  steps:
    - ask: amount
      text: How much?
    - call: send_money
      confirm: Send it?
    - bot: Sent ${amount}.

post:
  type: flow agent
  description: Post a letter.
  examples: [Post a letter]
  steps:
    - call: stamp
    - call: mail
    - bot: Posted under ${stamp.result}.

charge:
  type: flow agent
  description: Charge the card.
  examples: [Charge my card]
  steps:
    - call: stamp
    - call: charge_card
    - bot: Charged under ${stamp.result} with the key ${charge_card.result}.

size:
  type: flow agent
  description: Choose a size.
  examples: [Choose a size]
  steps:
    - bot: Here are the sizes.
    - bot: Which one?
      buttons: [Small, Large]
    - user
    - bot: ${_user_input}, then.

greet:
  type: flow agent
  description: Say hello.
  examples: [Hello]
  steps:
    - bot: Hello to you.

writer:
  type: llm agent
  model: openai/stand-in
  description: Write a letter.
  prompt: Stamp the letter.
  uses: [stamp]

diary:
  type: llm agent
  model: openai/stand-in
  description: Keep a diary.
  prompt: Listen.
  memory: { type: summary, tokens: 200 }

leaving:
  type: ensemble agent
  contains: [bye]
  exit: "After 4 seconds, ask: Anything else? After 60 minutes, leave."

bye:
  type: flow agent
  description: Thank the user.
  examples: [Thanks]
  steps:
    - bot: You are welcome.

config:
  facebook:
    secret: ${env.FACEBOOK_SECRET}
    verify_token: ${env.FACEBOOK_VERIFY_TOKEN}
    page_access_token: ${env.FACEBOOK_PAGE_ACCESS_TOKEN}
