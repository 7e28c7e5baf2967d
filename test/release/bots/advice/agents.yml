# Runs with a scripted model.
main:
  steps:
    - call: adviser
    - bot: Your budget was ${adviser.budget}.

adviser:
  type: llm agent
  prompt: Help the user to buy a kettle.
  args: [budget: number]
  uses:
    - price_of
    - buy: { confirm: Buy it? }
    - quantity

quantity:
  type: flow agent
  description: Asks how many the user wants.
  args: [count: integer]
  steps:
    - ask: count
      text: How many?
    - return: The user chose ${count}.

diary:
  type: llm agent
  prompt: Listen.
  memory: { type: summary, tokens: 200 }
