#!/usr/bin/env bash
# The first step of action.yml. If the action is used at a release's tag, it unpacks that release's
# archive and sets the output `pipecheck`. Otherwise it sets nothing, and pipecheck is built.
set -euo pipefail

# The archives lack the preload library.
[[ $ACTION_REF == v* && $INPUT_OPTIONS != *--preload-armnn* ]] || exit 0

archive=pipecheck-$(uname -m).tar.gz
release=$GITHUB_SERVER_URL/$ACTION_REPOSITORY/releases/download/$ACTION_REF
cd "$(mktemp -d "$RUNNER_TEMP/pipecheck.XXXXXX")"
for file in "$archive" SHA256SUMS; do
  curl --fail --silent --location --retry 3 --output "$file" "$release/$file" || {
    echo "Could not download $release/$file, so pipecheck is built from source."
    exit 0
  }
done
sha256sum --check --ignore-missing --quiet SHA256SUMS
tar --extract --gzip --file "$archive"
echo "pipecheck=$PWD/pipecheck/bin/pipecheck" >>"$GITHUB_OUTPUT"
