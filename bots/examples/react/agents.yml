# Ask: "Which river runs through the city where the author of Dubliners died?"
tools:
  - tools.ts

main:
  type: llm agent
  description: Answers questions from an encyclopedia.
  prompt: Answer from the encyclopedia alone. Look up one thing at a time.
  uses: [search]
  tool_calling: react
  max_steps: 4
  react:
    examples:
      - |
        Thought: I need to know who wrote Emma.
        Tool: search
        Tool Input: {"title": "Emma"}
        Observation: A novel by Jane Austen.
        Thought: That answers it.
        Final Answer: Jane Austen wrote Emma.
