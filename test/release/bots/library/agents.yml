library:
  type: ensemble agent
  contains: [manual, alumni]

manual:
  type: kb agent
  description: How to use the kettle.
  sources: [docs]
  index: index
  embedding: openai/text-embedding-3-small

alumni:
  type: kb agent
  description: Knows who graduated from where.
  learn: bot
  facts:
    - [Ann, graduated from, Harvard]
