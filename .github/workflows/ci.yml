name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

# The checkout belongs to another user than the container's.
env:
  GIT_CONFIG_COUNT: 1
  GIT_CONFIG_KEY_0: safe.directory
  GIT_CONFIG_VALUE_0: '*'

jobs:
  run:
    runs-on: ubuntu-latest
    # Debian 12 with git. The tests make namespaces, and need an init that reaps orphans.
    container:
      image: buildpack-deps:bookworm
      options: --init --privileged
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
