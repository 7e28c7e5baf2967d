# yaml-language-server: $schema=../../../schemas/test.schema.json

# The stand-in lets this run where the server is not installed. `add: real` would call it.
tools:
  add:
    when: { a: 2, b: 40 }
    returns: The sum of 2 and 40 is 42.

tests:
  - name: asks for two numbers, and has the server add them
    turns:
      - says: What is the first number?
      - user: many
        contains: What is the first number?
        never_calls: add
      - user: '2'
        says: And the second?
      - user: forty
        calls: { add: { a: 2, b: 40 } }
        says: The sum of 2 and 40 is 42.
        ends: true
