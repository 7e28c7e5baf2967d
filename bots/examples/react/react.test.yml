# yaml-language-server: $schema=../../../schemas/test.schema.json

# The model's thoughts are scripted. The searches are real.
tests:
  - name: looks up one thing after another, and says only the answer
    turns:
      - user: Which river runs through the city where the author of Dubliners died?
        model:
          - |
            Thought: I need to know who wrote Dubliners.
            Tool: search
            Tool Input: {"title": "Dubliners"}
          - |
            Thought: Joyce died in Zurich.
            Tool: search
            Tool Input: {"title": "Zurich"}
          - |
            Thought: That answers it.
            Final Answer: The Limmat.
        calls:
          - search: { title: Dubliners }
          - search: { title: Zurich }
        holds: search.result == "The largest city of Switzerland, on the river Limmat."
        says: The Limmat.

  - name: stops after four searches
    turns:
      - user: Who wrote Beowulf?
        model:
          - 'Tool: search("Beowulf")'
          - 'Tool: search("Beowulf (poem)")'
          - 'Tool: search("Old English")'
          - 'Tool: search("Epic")'
          - "Final Answer: The encyclopedia doesn't say."
        contains: [The encyclopedia doesn't say., I ran out of steps]
