name: Troupe check
description: Finds the faults in Troupe bots, and marks them on the lines of a pull request.
branding:
  icon: check-circle
  color: purple

inputs:
  bots:
    description: Files, folders or globs, one a line.
    default: .
  strict:
    description: Set to true to fail on warnings too.
    default: 'false'
  sarif-file:
    description: Where to write a SARIF log as well.
    default: ''
  audits:
    description: Earlier audits, one a line. The bot in the folder of each must do no more than it says.
    default: ''

runs:
  using: composite
  steps:
    - name: Build Troupe
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        npm ci --include=dev --ignore-scripts --no-audit --no-fund
        npm run --silent build

    # Inputs go through the environment, so that the shell never reads them as code.
    - name: Check the bots
      shell: bash
      env:
        BOTS: ${{ inputs.bots }}
        STRICT: ${{ inputs.strict }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        args=(--)
        case "$STRICT" in
          true) args=(--strict --) ;;
          false) ;;
          *) echo '::error::The input "strict" must be true or false.'; exit 2 ;;
        esac
        while read -r bot; do
          if [ -n "$bot" ]; then args+=("$bot"); fi
        done <<< "${BOTS//$'\r'/}"

        check() { node "$GITHUB_ACTION_PATH/dist/cli/main.js" check --format "$1" "${args[@]}"; }
        status=0
        if [ -n "$SARIF_FILE" ]; then check sarif > "$SARIF_FILE" || status=$?; fi
        check github
        exit "$status"

    - name: Compare the audits
      if: inputs.audits != ''
      shell: bash
      env:
        AUDITS: ${{ inputs.audits }}
      run: |
        status=0
        while read -r audit; do
          if [ -z "$audit" ]; then continue; fi
          node "$GITHUB_ACTION_PATH/dist/cli/main.js" audit --against "$audit" -- "$(dirname -- "$audit")" || status=$?
        done <<< "${AUDITS//$'\r'/}"
        exit "$status"
