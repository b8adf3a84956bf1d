#!/usr/bin/env bash
# For tests that are scripts. Sourcing it moves into a folder that is removed at the end.
set -euo pipefail
scratch=$(mktemp -d)
trap 'jobs -p | xargs -r kill 2>/dev/null || true; rm -rf "$scratch"' EXIT
cd "$scratch"

fail() { echo "FAILED at line ${BASH_LINENO[-2]}: $*" && exit 1; }

# CTest takes this status for a skip.
skip() { echo "Skipped: $*" && exit 77; }

# has FILE REGEX
has() { grep -qE -- "$2" "$1" || fail "no '$2' in $1:"$'\n'"$(tail -n 60 "$1")"; }

# exits STATUS COMMAND...      Its output goes to the file "out".
exits() {
  local status=0
  "${@:2}" >out 2>&1 || status=$?
  ((status == $1)) || fail "status $status, not $1, from ${*:2}"$'\n'"$(tail -n 60 out)"
}

# eventually COMMAND...
eventually() {
  local deadline=$((SECONDS + 60))
  until "$@" 2>/dev/null; do
    ((SECONDS < deadline)) || fail "never true: $*"
    sleep 0.02
  done
}

# needs_armnn "$0" "$@"
# Runs the script again in a network of its own, since Arm NN knows only one socket name.
needs_armnn() {
  command -v armnn-example >/dev/null || skip "Debian's Arm NN is not installed."
  [[ -z ${IN_OWN_NETWORK:-} ]] || return 0
  unshare -Urn true || skip "this machine forbids network namespaces."
  IN_OWN_NETWORK=1 unshare -Urn "$@"
  exit
}
