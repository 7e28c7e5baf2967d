main:
  steps:
    - call: asking

asking:
  type: ensemble agent
  contains: [greet]
  exit: "After 1 second, ask: Anything else? After 60 minutes, leave."

rating:
  type: ensemble agent
  contains: [greet]
  exit: stars

greet:
  type: flow agent
  description: Say hello.
  examples: [Hello]
  steps:
    - bot: Hello to you.

stars:
  type: flow agent
  args: [count: integer]
  steps:
    - ask: count
      text: How many stars?
    - bot: ${count} stars. Thank you.
