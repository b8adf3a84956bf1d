name: pipecheck
description: Certify a target, host or decoder of the Arm NN external profiling protocol.

inputs:
  command:
    description: The program and its arguments. Leave it out with --attach.
    default: ''
  side:
    description: What the program is, target, host or decoder.
    default: target
  claims:
    description: The features that must be tested and conform, such as core counters timeline.
    default: ''
  scenarios:
    description: Files or folders of scenarios to run as well, such as tests/scenarios.
    default: ''
  options:
    description: Further options, such as --strict --known-failures known.txt.
    default: ''
  reports:
    description: The folder for SIDE.json, SIDE.xml (JUnit) and SIDE.html.
    default: pipecheck-reports
  pipecheck:
    description: An installed pipecheck command. Without it, the action downloads or builds one.
    default: ''

outputs:
  exit-code:
    description: 0 if it conforms, 1 if a rule is broken, 2 if there is no verdict.
    value: ${{ steps.certify.outputs.exit-code }}

runs:
  using: composite
  steps:
    - id: download
      if: inputs.pipecheck == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/download.sh"'
      env:
        ACTION_REPOSITORY: ${{ github.action_repository }}
        ACTION_REF: ${{ github.action_ref }}
        INPUT_OPTIONS: ${{ inputs.options }}
    # ccache checks each object against its sources and compiler, so an old cache is only slower.
    - if: inputs.pipecheck == '' && steps.download.outputs.pipecheck == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/pipecheck-ccache
        key: pipecheck-${{ runner.arch }}-${{ github.sha }}
        restore-keys: pipecheck-${{ runner.arch }}-
    - id: certify
      shell: bash
      run: '"$GITHUB_ACTION_PATH/.github/action.sh"'
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_SIDE: ${{ inputs.side }}
        INPUT_CLAIMS: ${{ inputs.claims }}
        INPUT_SCENARIOS: ${{ inputs.scenarios }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_PIPECHECK: ${{ inputs.pipecheck }}
        DOWNLOADED: ${{ steps.download.outputs.pipecheck }}
