name: Evidence Workbench
description: Say whether a change holds, by running the old and the new tests on the old and the new code.
branding:
  icon: check-square
  color: blue

inputs:
  mode:
    description: "`check` runs the change's tests. `record`, in a workflow_run job, sends that check to a workbench"
    default: check
  require:
    description: The job passes for this verdict or a better one. One of proven, unbroken and needs_review
    default: needs_review
  arguments:
    description: More for `ewb check` or `ewb import`, split at white space
    default: ""
  comment:
    description: Keep one comment on the pull request up to date
    default: "true"
  github-token:
    description: For the comment, and to download the check
    default: ${{ github.token }}
  workbench-url:
    description: The workbench's address
    default: ""
  workbench-token:
    description: A verifier's token. For `record` alone
    default: ""
  project:
    description: The project in the workbench. For `record` alone
    default: ""
  package:
    description: A tarball from `npm pack`, or its address. Without it, the command is built from this action's sources
    default: ""

outputs:
  verdict:
    description: The check's verdict
    value: ${{ steps.check.outputs.verdict }}
  result:
    description: The path of the check's JSON
    value: ${{ steps.check.outputs.result }}

runs:
  using: composite
  steps:
    - name: Keep the token and the change's code apart
      id: guard
      shell: bash
      env:
        MODE: ${{ inputs.mode }}
        HAS_TOKEN: ${{ inputs.workbench-token != '' }}
      run: |
        refuse() { echo "::error::$1"; exit 2; }
        case "$MODE:$GITHUB_EVENT_NAME" in
          check:pull_request_target | check:workflow_run)
            refuse "A check runs the change's code, and $GITHUB_EVENT_NAME jobs are trusted. Use pull_request." ;;
          check:*)
            [ "$HAS_TOKEN" = false ] && [ -z "${EWB_TOKEN:-}" ] ||
              refuse "A check runs the change's code, so its job must hold no workbench token. Record it in a workflow_run job." ;;
          record:workflow_run) ;;
          record:*) refuse "A check is recorded in a workflow_run job, which the change cannot edit." ;;
          *) refuse "mode must be check or record." ;;
        esac
        [ -e .git ] || echo "checkout=true" >> "$GITHUB_OUTPUT"

    - name: Install ewb
      id: install
      shell: bash
      env:
        PACKAGE: ${{ inputs.package }}
      run: |
        folder="$RUNNER_TEMP/evidence-workbench"
        mkdir -p "$folder"
        if [ -n "$PACKAGE" ]; then
          npm install --prefix "$folder" --prefer-offline --ignore-scripts --no-audit --no-fund -- "$PACKAGE"
          echo "ewb=$folder/node_modules/evidence-workbench/dist/ewb.js" >> "$GITHUB_OUTPUT"
        else
          node "$GITHUB_ACTION_PATH/scripts/ewb.mjs" --version
          echo "ewb=$GITHUB_ACTION_PATH/dist/ewb.js" >> "$GITHUB_OUTPUT"
        fi

    - name: Check out
      if: steps.guard.outputs.checkout == 'true'
      uses: actions/checkout@v4
      with:
        fetch-depth: 0
        # Recording fetches the change's commits, to read them.
        persist-credentials: ${{ inputs.mode == 'record' }}

    - name: Check the change
      id: check
      if: inputs.mode == 'check'
      shell: bash
      env:
        COMMAND: ${{ steps.install.outputs.ewb }}
        REQUIRE: ${{ inputs.require }}
        ARGUMENTS: ${{ inputs.comment == 'true' && github.event_name == 'pull_request' && '--comment' || '' }} ${{ inputs.arguments }}
        GITHUB_TOKEN: ${{ inputs.comment == 'true' && inputs.github-token || '' }}
        EWB_URL: ${{ inputs.workbench-url }}
      run: |
        set -f
        result="$RUNNER_TEMP/evidence-workbench/check.json"
        status=0
        # shellcheck disable=SC2086
        node "$COMMAND" check --head HEAD --json --require "$REQUIRE" $ARGUMENTS > "$result" || status=$?
        if [ -s "$result" ]; then
          echo "result=$result" >> "$GITHUB_OUTPUT"
          echo "verdict=$(node -p 'require(process.argv[1]).verdict' "$result")" >> "$GITHUB_OUTPUT"
        fi
        exit "$status"

    - name: Keep the result
      if: ${{ !cancelled() && steps.check.outputs.result != '' }}
      uses: actions/upload-artifact@v4
      with:
        name: ewb-check
        path: ${{ steps.check.outputs.result }}
        overwrite: true

    - name: Download the result
      if: inputs.mode == 'record'
      uses: actions/download-artifact@v4
      with:
        name: ewb-check
        path: ${{ runner.temp }}/ewb-check
        run-id: ${{ github.event.workflow_run.id }}
        github-token: ${{ inputs.github-token }}

    - name: Record the check
      if: inputs.mode == 'record'
      shell: bash
      env:
        COMMAND: ${{ steps.install.outputs.ewb }}
        ARGUMENTS: ${{ inputs.comment == 'true' && '--comment' || '' }} ${{ inputs.arguments }}
        GITHUB_TOKEN: ${{ inputs.github-token }}
        EWB_URL: ${{ inputs.workbench-url }}
        EWB_TOKEN: ${{ inputs.workbench-token }}
        EWB_PROJECT: ${{ inputs.project }}
      run: |
        set -f
        # shellcheck disable=SC2086
        node "$COMMAND" import "$RUNNER_TEMP/ewb-check/check.json" --format check $ARGUMENTS
