# yaml-language-server: $schema=../../../schemas/test.schema.json

always:
  holds: desk.rules[0] == "Be polite."

tests:
  - name: takes back every rule but the first
    turns:
      - user: add a rule
        says: What is the rule?
      - user: Rhyme.
        says: There are 2 rules now.
        args: { desk.rules: [Be polite., Rhyme.] }
      - user: undo
        says: 'Dropped: Rhyme.'
      - user: undo
        says: The first rule stays.

  # The writer is scripted.
  - name: gives the writer the same rules
    args: { desk.rules: [Be polite., Be brief.] }
    turns:
      - user: write a letter
        model: Dear Ann, thank you.
        agent: writer
        args: { writer.style: [Be polite., Be brief.] }
