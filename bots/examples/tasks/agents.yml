# yaml-language-server: $schema=../../../schemas/bot.schema.json

extract:
  type: llm agent
  prompt: List the separate tasks in the user's message, each in a few words. There may be none.
  returns: { type: array, items: string }

is_urgent:
  type: llm agent
  args: [task]
  prompt: Say whether the task must be done today.
  returns: [yes, no, maybe]

main:
  args: [urgent]
  steps:
    - user
    - call: extract
    - if: not extract.result
      then:
        - bot: I see no tasks in that.
        - return: success
    - for: task
      in: extract.result
      do:
        - call: is_urgent
      into: urgent
      concurrency: 4
      on_error: skip
    - bot: "Tasks: ${extract.result}. Urgent: ${urgent}."
