# Three agents share one stack of house rules. The first rule can't be taken away.
desk:
  type: ensemble agent
  args:
    - rules: { type: array, items: { type: string }, default: [Be polite.] }
  contains:
    - add: { args: { stack: ref rules } }
    - undo: { args: { stack: ref rules } }
    - writer: { args: { style: ref rules } }

add:
  type: flow agent
  description: Add a rule.
  examples: [add a rule]
  args: [stack]
  steps:
    - bot: What is the rule?
    - user
    - push: { stack: _user_input }
    - bot: There are ${len(stack)} rules now.

undo:
  type: flow agent
  description: Take the last rule back.
  examples: [undo]
  args: [stack, dropped]
  steps:
    - pop: stack
      into: dropped
    - if: dropped == None
      then:
        - bot: The first rule stays.
      else:
        - bot: 'Dropped: ${dropped}'

writer:
  type: llm agent
  description: Write a letter.
  examples: [write a letter]
  memory: own
  args: [style]
  prompt: Write the letter that the user asks for, and keep to every rule of your style.
