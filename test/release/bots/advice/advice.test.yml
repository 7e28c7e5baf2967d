tests:
  - name: quotes a price and finishes
    turns:
      - { user: A kettle?, calls: price_of, says: It is 30. }
      - { user: I have 25, contains: Your budget was 25. }
