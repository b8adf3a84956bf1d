# A workflow for a project that has pipecheck as the submodule third_party/pipecheck.
on: push
jobs:
  certify:
    runs-on: ubuntu-latest
    container: buildpack-deps:bookworm
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - run: make my-driver
      - uses: ./third_party/pipecheck
        with:
          command: ./my-driver
          claims: core counters timeline
          options: --strict
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          path: pipecheck-reports
