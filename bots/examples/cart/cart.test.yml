# yaml-language-server: $schema=../../../schemas/test.schema.json

tests:
  - name: greets, and keeps the cart from turn to turn
    turns:
      - says: Hello, Ada. The code for Ada is ADA. What would you like?
      - user: apples
        calls: { add_item: { item: apples } }
        says: 'Your cart holds 1: apples.'
      - user: pears
        says: 'Your cart holds 2: apples, pears.'
        ends: false
