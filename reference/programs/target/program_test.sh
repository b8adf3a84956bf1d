#!/usr/bin/env bash
# What pipecheck-target answers with no host there. Certification checks what it sends to one.
# Usage: program_test.sh PROGRAM
set -euo pipefail
program=$1
export PIPECHECK_ENDPOINT=@pipecheck-target-test-$$

# Each request is followed by a part of its answer.
talk=(
  '{"op": "add_device", "name": "d", "cores": 2}' '{"ok":true}'
  $'\xef\xbb\xbf {"op": "add_counter", "category": "C", "name": "N", "device": "d"} \r' '{"ok":true}'
  '{"op": "add_counter", "category": "C", "name": "M", "units": "B/s"}' 'its units must be'
  '{"op": "add_counter", "category": "C", "name": "M", "class": "sum"}' 'class must be delta or'
  '{"op": "count", "category": "C", "name": "N", "core": 1, "value": "7"}' '{"ok":true}'
  '{"op": "count", "category": "C", "name": "N", "core": 2, "value": 7}' 'core must be a whole'
  '{"op": "set", "category": "C", "name": "N", "value": -1}' 'value must be a whole'
  '{"op": "set", "category": "C", "name": "X", "value": 1}' 'no counter named C/X'
  '{"op": "add_entity", "name": "E", "type": "T"}' '{"ok":true}'
  '{"op": "events", "entity": "E", "threads": 3, "count": 5}' '{"dropped":15,"ok":true}'
  '{"op": "dance"}' 'unknown op dance'
  $'{"op": \xff' 'parse error'
)
requests=()
for ((i = 0; i < ${#talk[@]}; i += 2)); do requests+=("${talk[i]}" ""); done
mapfile -t answers < <(printf '%s\n' "${requests[@]}" | "$program" --adapter)

expect() { [[ $1 == *"$2"* ]] || { echo "Expected '$2' in: $1" && exit 1; }; }

expect "${answers[0]}" '"adapter":1'
for ((i = 1; i < ${#talk[@]}; i += 2)); do expect "${answers[i / 2 + 1]}" "${talk[i]}"; done

expect "$(head -c 2000000 /dev/zero | "$program" --adapter 2>&1 || echo "exit $?")" $'1 MiB\nexit 2'
expect "$("$program" --endpoint tcp:localhost:port 2>&1 || echo "exit $?")" 'exit 2'
expect "$("$program" --threads many 2>&1 || echo "exit $?")" 'exit 2'
