- id: troupe-check
  name: troupe check
  description: Finds the faults in the Troupe bots whose files have changed.
  entry: troupe check --only-bots
  language: node
  files: (?i)\.(ya?ml|[mc]?[jt]s|py)$|(^|/)prompts/
  # One process, so that a bot is checked once and no two processes fix the same file.
  require_serial: true
