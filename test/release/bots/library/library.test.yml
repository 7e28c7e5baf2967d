tests:
  - name: answers from the manual
    turns:
      - { user: How long does the warranty last?, says: Two years. }
