# Written by Troupe. To bring it up to date, run "troupe test --record".

version: 1
tests:
  counts with a LangChain tool, and then writes:
    now: 2026-12-25T08:51:28.504Z
    model: langchain/poet
    calls:
      - prompt:
          system: Write one line of verse on the user's theme.
          tools:
            - name: finish
              description: End your task once it is done, has failed or is given up. Never to ask a question.
              parameters:
                type: object
                properties:
                  message:
                    type: string
                    description: Your closing words to the user.
                  status:
                    type: string
                    enum:
                      - success
                      - error
                      - cancelled
                required:
                  - message
          messages:
            - user: (The conversation starts.)
            - assistant: What shall the poem be about?
            - user: the moon
            - assistant: A theme in 2 words.
            - user: "[Runtime] It is your turn. Start or go on with your task."
        reply:
          text: O the moon, how you shine!
          model: langchain/poet
