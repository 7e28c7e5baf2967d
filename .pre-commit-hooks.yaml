- id: troupe-check
  name: troupe check
  description: Finds the faults in the Troupe bots whose files have changed.
  entry: scripts/pre-commit.js check --only-bots
  language: script
  files: (?i)\.(ya?ml|[mc]?[jt]s|py)$|(^|/)prompts/
  # One process, so that a bot is checked once and no two processes fix the same file.
  require_serial: true
