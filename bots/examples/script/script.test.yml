# yaml-language-server: $schema=../../../schemas/test.schema.json

tests:
  - name: keeps the floor until the number is found
    turns:
      - user: Let's play a game
        agent: game
        says: Guess my number, from 1 to 10.
      - user: '6'
        says: Higher.
      - user: '8'
        says: Lower.
      - user: '7'
        says: Right, with guess 3!
      - user: Count one more visitor
        agent: tally

  - name: lets the player give up
    turns:
      - user: Let's play a game
      - user: I give up
        says: Another time, then.
      - user: Let's play a game
        says: Guess my number, from 1 to 10.

  - name: remembers its count
    turns:
      - user: Count one more visitor
        says: That makes 1.
      - user: Count one more visitor
        says: That makes 2.
