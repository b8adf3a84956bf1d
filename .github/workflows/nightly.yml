name: Nightly

on:
  schedule:
    - cron: '17 2 * * *'
  workflow_dispatch:

permissions:
  contents: read

concurrency: nightly

# The checkout belongs to another user than the container's.
env:
  GIT_CONFIG_COUNT: 1
  GIT_CONFIG_KEY_0: safe.directory
  GIT_CONFIG_VALUE_0: '*'

jobs:
  targets:
    runs-on: ubuntu-latest
    outputs:
      list: ${{ steps.list.outputs.list }}
      checks: ${{ steps.checks.outputs.list }}
    steps:
      - uses: actions/checkout@v4
      - id: list
        run: echo "list=$(ci/fuzz --list)" >>"$GITHUB_OUTPUT"
      - id: checks
        run: echo "list=$(ci/nightly --list)" >>"$GITHUB_OUTPUT"

  fuzz:
    needs: targets
    runs-on: ubuntu-latest
    container: buildpack-deps:bookworm
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        target: ${{ fromJSON(needs.targets.outputs.list) }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v4
      # A cache can't be overwritten, so each run saves a new one and starts from the latest.
      - uses: actions/cache/restore@v4
        with:
          path: build/corpus
          key: corpus-${{ matrix.target }}-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: corpus-${{ matrix.target }}-
      - run: ci/fuzz --seconds 3600 "$TARGET"
      - uses: actions/cache/save@v4
        if: ${{ !cancelled() }}
        with:
          path: build/corpus
          key: corpus-${{ matrix.target }}-${{ github.run_id }}-${{ github.run_attempt }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: corpus-${{ matrix.target }}
          path: build/corpus
          overwrite: true
          retention-days: 2
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: findings-${{ matrix.target }}
          path: build/findings
          overwrite: true

  coverage:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    # The tests make namespaces, and need an init that reaps orphans.
    container:
      image: buildpack-deps:bookworm
      options: --init --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: corpus-*
          path: build/corpus
          merge-multiple: true
      - run: ci/checks/coverage
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: coverage
          path: build/coverage/html
          overwrite: true

  slow-checks:
    needs: targets
    runs-on: ubuntu-latest
    container:
      image: buildpack-deps:bookworm
      options: --init --privileged
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        check: ${{ fromJSON(needs.targets.outputs.checks) }}
    env:
      CHECK: ${{ matrix.check }}
      PIPECHECK_WARNINGS_AS_ERRORS: 'ON'
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # ci/checks/abi builds the last release.
      - uses: mamba-org/setup-micromamba@v2
      - run: bash -c "$CHECK"
      - uses: actions/upload-artifact@v4
        if: ${{ contains(matrix.check, 'ci/checks/matrix') }}
        with:
          name: matrix
          path: build/matrix
          overwrite: true

  # ci/checks/distributions has only the versions of this system's compiler and libraries.
  ubuntu:
    runs-on: ubuntu-24.04
    container:
      image: ubuntu:24.04
      options: --init --privileged
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: ci/certify
      - run: ci/test
