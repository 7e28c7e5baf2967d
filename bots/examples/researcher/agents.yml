# yaml-language-server: $schema=../../../schemas/bot.schema.json

include: [troupe:translate, troupe:search_and_summarise]

researcher:
  type: llm agent
  prompt: Look up what the user asks about, and translate it if they want another language.
  uses: [search_and_summarise, translate]
