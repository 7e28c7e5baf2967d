include: [summarise.yml]

search_and_summarise:
  type: flow agent
  description: Searches the web, and summarises what it finds.
  args:
    - query: string
  steps:
    - call: web_search
    - call: summarise
      args: { text: "Search results for ${query}: ${web_search.result}", words: 150 }
    - return: ${summarise.result}
