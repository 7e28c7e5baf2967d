# yaml-language-server: $schema=./node_modules/troupe/schemas/bot.schema.json

tools: [tools.ts]

track:
  type: flow agent
  description: Track an order.
  examples: [Where is my order?, Has my parcel shipped yet?]
  args: [number]
  steps:
    - if: number == None
      then:
        - bot: What is the order number? Try 1001.
        - user
    - call: find_order
      args: { number: number }
    - if: find_order.success
      then:
        - bot: Order ${number} is ${find_order.status}.
      else:
        - bot: I can't find an order with that number.

questions:
  type: kb agent
  description: Opening hours and returns.
  faq:
    - q: When are you open?
      a: From 9 to 6, Monday to Saturday.
    - q: Can I return something?
      a: Yes, within 30 days.

desk:
  type: ensemble agent
  contains: [track, questions]
  steps:
    - bot: Hello! How can I help?
      buttons: [Where is my order?, When are you open?]

main:
  steps:
    - call: desk
