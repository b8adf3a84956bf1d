#!/usr/bin/env bash
# Usage: example_test.sh TEST BIN_DIR
here=$(realpath "$(dirname "$0")")
PATH=$(realpath "$2"):$PATH
# shellcheck source=cmake/test_helpers.sh
source "$here/../../cmake/test_helpers.sh"
unset PIPECHECK_ENDPOINT

case $1 in
file-only)
  exits 0 host-example self.bin
  has out 'connected: "host-example"'
  has out 'timeline: .* events [1-9]'
  has self.bin end_of_life
  exits 0 host-example -r self.bin
  has out '^1 complete, 0 unresolved$'
  ;;
armnn)
  needs_armnn "$here/example_test.sh" "$@"
  host-example >model 2>log &
  eventually grep -q Listening log
  exits 0 armnn-example 25
  wait $!
  for layer in 'image feeds 2' 'relu feeds 1' 'residual feeds 1' 'softmax feeds 1' 'scores feeds 0'; do
    has model "^layer $layer$"
  done
  [[ $(grep -c '^inference with 5 workloads and 2 events$' model) == 25 ]] || fail "$(<model)"
  has model '^25 complete, 0 unresolved$'
  has model '^Inferences run = [1-9]'

  pipecheck-host --once --quiet >printed &
  eventually grep -q Listening printed
  exits 0 armnn-example 25
  wait $!
  for layer in image relu residual softmax scores; do
    has printed "a network with the layers .*$layer"
  done
  has printed 'inferences completed: 25, .* never declared: 0$'
  ;;
*) fail "no test $1" ;;
esac
