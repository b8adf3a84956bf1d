#!/usr/bin/env bash
# pipecheck-host with the reference target, as an adapter, and with bad usage.
# Usage: program_test.sh BIN_DIR
PATH=$(realpath "$1"):$PATH
# shellcheck source=cmake/test_helpers.sh
source "$(dirname "$0")/../../../cmake/test_helpers.sh"
export PIPECHECK_ENDPOINT=$PWD/socket

pipecheck-host --once >printed &
host=$!
eventually grep -q Listening printed
exits 2 pipecheck-host
has out 'taken by another host'
pipecheck-target --big-endian &
eventually grep -q 'capture at' printed
kill $!
wait "$host"
has printed 'connected: "pipecheck-target".*big-endian'
has printed 'a network with the layers'

mkfifo requests
pipecheck-host --adapter <requests >answers &
host=$!
exec 3>requests
printf '%s\n' '{"op": "dance"}' '{"op": "capture", "period_us": 0}' '' '{"op": "capture"}' >&3
eventually grep -q '"ok":true' answers
pipecheck-target 3>&- &
eventually grep -q '"event":"value"' answers
eventually grep -q '"event":"event"' answers
exec 3>&-
wait "$host"
has answers '^\{"adapter":1,'
has answers '"error":"unknown op: dance"'
has answers '"error":"a capture period must be'
has answers '"event":"counter"'

exits 2 pipecheck-host --adapter --once
exits 2 pipecheck-host --period-us 0
