name: tlbench
description: Check GPU kernels against a reference, and gate on their speed
inputs:
  check:
    description: Arguments of `tlbench check`, such as kernel files or patterns for them
    default: ''
  run:
    description: Arguments of `tlbench run`
    default: ''
  merge:
    description: Instead of `run`, the results of shards to merge
    default: ''
  against:
    description: A git revision, beside whose versions `run` times the kernels; it must be fetched
    default: ''
  baseline:
    description: A run's JSON or database, with which to compare what was run or merged
    default: ''
  threshold:
    description: The slowdown that is a regression
    default: 5%
  output:
    description: The folder for results and reports
    default: tlbench-results
  build:
    description: Install what is missing and build tlbench; with false, it must be on PATH
    default: 'true'
outputs:
  results:
    description: The JSON of what was run or merged
    value: ${{ steps.gate.outputs.results }}
runs:
  using: composite
  steps:
    - name: Build tlbench
      if: inputs.build != 'false'
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        scripts/install-packages use
        make -s -j"$(nproc)"
        packaging/tlbench-install-nvrtc build/tlbench
        echo "$PWD/build" >>"$GITHUB_PATH"
    - name: Check, run and compare
      id: gate
      shell: bash
      env: # so that no input becomes part of a script
        GATE_CHECK: ${{ inputs.check }}
        GATE_RUN: ${{ inputs.run }}
        GATE_MERGE: ${{ inputs.merge }}
        GATE_AGAINST: ${{ inputs.against }}
        GATE_BASELINE: ${{ inputs.baseline }}
        GATE_THRESHOLD: ${{ inputs.threshold }}
        GATE_OUTPUT: ${{ inputs.output }}
      run: '"$GITHUB_ACTION_PATH/packaging/action-gate"'
