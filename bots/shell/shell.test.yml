# yaml-language-server: $schema=../../schemas/test.schema.json

# The model is scripted, and no command really runs. What is tested is when the user is asked.
tools:
  run_command: { returns: { stdout: notes.txt, stderr: '', exit_code: 0 } }

tests:
  - name: runs a trusted command without a question
    turns:
      - says: Tell me what to do in this folder. I'll ask before I run anything that could change it.
      - user: What is here, and has it changed?
        model:
          - calls: { run_command: { command: ls } }
          - calls: { run_command: { command: git status } }
          - Only `notes.txt`, and it has not changed.
        calls:
          - run_command: { command: ls }
          - run_command: { command: git status }
        ends: false
      - user: Where is it, and how long?
        model:
          - calls: { run_command: { command: pwd } }
          - calls: { run_command: { command: wc -l notes.txt } }
          - It is in your working folder, and has three lines.
        calls:
          - run_command: { command: pwd }
          - run_command: { command: wc -l notes.txt }

  - name: asks before any other command, and runs it after a yes
    turns:
      - contains: Tell me what to do
      - user: Delete my notes
        model:
          calls: { run_command: { command: rm notes.txt } }
        confirms: { run_command: { command: rm notes.txt } }
        never_calls: run_command
      - user: yes
        model: They are gone.
        calls: { run_command: { command: rm notes.txt } }
      - user: Goodbye
        model:
          calls: { finish: { message: Goodbye! } }
        ends: true

  - name: asks about a command that only starts as a trusted one does
    turns:
      - contains: Tell me what to do
      - user: Tidy up
        model:
          calls: { run_command: { command: ls; rm notes.txt } }
        confirms: run_command
      - user: no
        model: I left it alone.
        never_calls: run_command
