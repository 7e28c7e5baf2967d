# A chain of three. The poet gets a theme, and nothing that was said to the others.
main:
  steps:
    - call: listener
    - call: editor
    - call: poet
      args: { theme: editor.theme }

listener:
  type: llm agent
  memory: { type: summary, tokens: 2000 }
  prompt: Ask about the user's day, and finish when they have no more to tell.

editor:
  type: llm agent
  args: [theme]
  prompt: Find the theme of the user's day, in one word with no private detail, and finish.

poet:
  type: llm agent
  memory: none
  args: [theme]
  prompt: Write four lines on your theme, and revise them until the user is content.
