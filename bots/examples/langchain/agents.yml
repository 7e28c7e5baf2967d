model: langchain/poet

main:
  steps:
    - bot: What shall the poem be about?
    - user
    - call: count_words
      args: { text: _user_input }
    - bot: A theme in ${count_words.result} words.
    - call: writer

writer:
  type: llm agent
  prompt: Write one line of verse on the user's theme.
