# yaml-language-server: $schema=../../../schemas/test.schema.json

# What the model infers is scripted.
tests:
  - name: shows the card that was inferred, and posts it after a yes
    turns:
      - says: Who gets a postcard, and what is the news?
      - user: Tell Ann that I passed
        model:
          - answer: { friend: Ann }
          - answer: { address: 1 Elm Street, text: I passed! }
        calls: { find_address: { friend: Ann } }
        says: |
          address: 1 Elm Street
          text: I passed!
          Send it?
        never_calls: send_postcard
      - user: yes
        calls: { send_postcard: { address: 1 Elm Street, text: I passed! } }
        says: Card 1 is on its way to 1 Elm Street.
        max_model_calls: 0
        ends: true

  - name: asks the model again for a friend who is not in the book, and posts nothing after a no
    turns:
      - contains: postcard
      - user: Tell Beau that I have moved
        model:
          - answer: { friend: Beau }
          - answer: { friend: Bo }
          - answer: { address: 7 Harbour Road, text: I have moved! }
        holds: find_address.result == "7 Harbour Road"
        confirms: send_postcard
      - user: no
        never_calls: send_postcard
