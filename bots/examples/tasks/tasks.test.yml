# yaml-language-server: $schema=../../../schemas/test.schema.json

tests:
  # The model's answers are scripted.
  - name: finds the tasks, and judges each
    turns:
      - user: Pay the rent by tonight, and paint the shed some day
        model:
          - answer: { result: [pay the rent, paint the shed] }
          - answer: { result: 'yes' }
          - answer: { result: 'no' }
        says: 'Tasks: pay the rent, paint the shed. Urgent: yes, no.'

  - name: says so when there are none
    agents:
      extract: { returns: [] }
    turns:
      - says: []
      - user: Nice weather
        says: I see no tasks in that.
        ends: true

  - name: goes on when a task can't be judged
    agents:
      extract: { returns: [pay the rent] }
      is_urgent: { fails: The model is down. }
    turns:
      - user: Pay the rent
        contains: 'Tasks: pay the rent.'
