# yaml-language-server: $schema=../../../schemas/test.schema.json

tests:
  # The poet is scripted. Under --live the bot's own model writes the line, and needs no key either.
  - name: counts with a LangChain tool, and then writes
    turns:
      - says: What shall the poem be about?
      - user: the moon
        model: O the moon, how you shine!
        calls: { count_words: { text: the moon } }
        says: [A theme in 2 words., 'O the moon, how you shine!']
        agent: writer
