# yaml-language-server: $schema=./node_modules/troupe/schemas/test.schema.json

tests:
  - name: tracks an order
    turns:
      - says: Hello! How can I help?
      - user: Where is my order?
        agent: track
      - user: 1001
        calls: { find_order: { number: 1001 } }
        contains: Order 1001 is on its way.

  - name: says when an order can't be found
    tools:
      find_order: { fails: The database is down. }
    turns:
      - says: Hello! How can I help?
      - click: Where is my order?
      - user: 1001
        contains: can't find

  - name: answers a question
    turns:
      - says: Hello! How can I help?
      - user: When are you open?
        contains: 9 to 6
        never_calls: find_order
