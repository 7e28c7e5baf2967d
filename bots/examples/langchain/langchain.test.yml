# yaml-language-server: $schema=../../../schemas/test.schema.json

tools:
  count_words: real

tests:
  # The poet's line is recorded, so a change to its prompt fails the test. --record needs no key here.
  - name: counts with a LangChain tool, and then writes
    turns:
      - says: What shall the poem be about?
      - user: the moon
        calls: { count_words: { text: the moon } }
        says: [A theme in 2 words., 'O the moon, how you shine!']
        agent: writer

  - name: keeps to the tool's own schema, which allows 80 characters
    offline: true
    turns:
      - contains: poem
      - user: the moon above the harbour on a winter night, when all of the boats have gone out
        says: Sorry, something went wrong and I could not finish that.
