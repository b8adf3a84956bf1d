name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # The package is for the Debian release on which it is built.
    container: buildpack-deps:bookworm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: ci/release
      - uses: actions/upload-artifact@v4
        with:
          name: dist
          path: build/dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      TAG: ${{ github.ref_name }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: dist
          path: dist
      - run: gh release view "$TAG" >/dev/null || gh release create "$TAG" --verify-tag --generate-notes
      - run: gh release upload "$TAG" dist/* --clobber
