main:
  type: ensemble agent
  contains: [game, tally]

game:
  type: script agent
  description: Play a game of guessing a number.
  examples: [Let's play a game]
  run: guess

tally:
  type: script agent
  description: Count a visitor.
  examples: [Count one more visitor]
  run: count
