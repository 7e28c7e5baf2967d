# yaml-language-server: $schema=../../../schemas/test.schema.json

# The models are scripted, and the search has a stand-in.
tools:
  web_search:
    returns:
      service: brave
      results: [{ title: Owls, url: 'https://example.com/owls', text: Owls hoot at night. }]

tests:
  - name: searches, summarises and translates
    turns:
      - user: What do owls do? In French, please.
        model:
          - calls: { search_and_summarise: { query: owls } }
          - answer: { result: They hoot at night. }
          - calls: { translate: { text: They hoot at night., language: French } }
          - answer: { result: Ils hululent la nuit. }
          - Ils hululent la nuit.
        calls: { web_search: { query: owls } }
        agent: researcher
        says: Ils hululent la nuit.
