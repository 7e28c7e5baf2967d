# yaml-language-server: $schema=../../../schemas/test.schema.json

# All three agents are scripted.
tests:
  - name: passes the theme down the chain
    turns:
      - user: I met an old friend today
        model: How was that?
        agent: listener
      - user: She is moving away. That is all.
        model:
          - calls: { finish: { message: I am sorry to hear it. } }
          - calls: { finish: { message: Your theme is parting., args: { theme: parting } } }
          - Four lines on parting.
        agent: poet
        args: { poet.theme: parting }
      - user: Lovely, thank you
        model:
          calls: { finish: { message: It was a pleasure. } }
        ends: true

  - name: goes straight to the poet when the others have stand-ins
    agents:
      listener: { says: Thank you for telling me. }
      editor: { args: { theme: rain } }
    turns:
      - model: Four lines on rain.
        says: [Thank you for telling me., Four lines on rain.]
        args: { poet.theme: rain }
