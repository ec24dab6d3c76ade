name: harnesscheck
description: Checks the gates, scores and records of an agent or evaluation harness, without running it.
branding:
  icon: check-square
  color: blue

inputs:
  path:
    description: The folder to check.
    default: .
  since:
    description: Report only what the change since this revision introduced. The checkout must hold it.
    default: ""
  fail-on:
    description: "`blocker` or `limit`. The default is the project's setting."
    default: ""
  sarif-file:
    description: Also write SARIF here, for code scanning.
    default: ""

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.13"
        update-environment: false

    # Isolated mode keeps the checked repository's own modules off the import path.
    - name: Install harnesscheck
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/harnesscheck"
        "$RUNNER_TEMP/harnesscheck/bin/python" -I -m pip install --quiet "$GITHUB_ACTION_PATH"

    - name: Check
      shell: bash
      env:
        TARGET: ${{ inputs.path }}
        SINCE: ${{ inputs.since }}
        FAIL_ON: ${{ inputs.fail-on }}
        SARIF_FILE: ${{ inputs.sarif-file }}
      run: |
        check=("$RUNNER_TEMP/harnesscheck/bin/harnesscheck" check ${SINCE:+"--since=$SINCE"} ${FAIL_ON:+"--fail-on=$FAIL_ON"})
        status=0
        if [ -n "$SARIF_FILE" ]; then
          "${check[@]}" --format sarif --output "$SARIF_FILE" -- "$TARGET" || status=$?
        fi
        "${check[@]}" --format github -- "$TARGET" || status=$?
        exit "$status"
