#!/usr/bin/env bash
# The work of action.yml, which passes its inputs in the environment.
set -euo pipefail
root=$(dirname "$0")/..

refuse() {
  echo "pipecheck action: $1" >&2
  exit 2
}

# split NAME ARRAY TEXT      At spaces and line ends. Quotes group, and nothing is expanded.
split() {
  xargs --no-run-if-empty printf '%s\0' <<<"${3//$'\r'/}" >"$work/words" ||
    refuse "the input '$1' can't be split into words"
  mapfile -d '' "$2" <"$work/words"
}

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
side=${INPUT_SIDE,,} options=() command=() claims=() scenarios=()
[[ $side =~ ^(target|host|decoder)$ ]] || refuse "the input 'side' is target, host or decoder"
split options options "$INPUT_OPTIONS"
split command command "$INPUT_COMMAND"
: "${INPUT_CLAIMS:=}"
split claims claims "${INPUT_CLAIMS//,/ }"
options+=("${claims[@]/#/--claim=}")
split scenarios scenarios "${INPUT_SCENARIOS:-}"
options+=("${scenarios[@]/#/--scenario=}")

pipecheck=${INPUT_PIPECHECK:-$DOWNLOADED}
if [[ -z $pipecheck ]]; then
  CCACHE_DIR=$RUNNER_TEMP/pipecheck-ccache "$root/ci/build" pipecheck || refuse "the build failed"
  pipecheck=$(realpath "$root/build/${PRESET:-release}/bin/pipecheck")
fi

mkdir -p -- "$INPUT_REPORTS"
report=$INPUT_REPORTS/$side
rm -f -- "$report".{json,xml,html}

# The runner obeys lines such as ::error::, and these hold text from the program.
read -r token </proc/sys/kernel/random/uuid
echo "::stop-commands::$token"
status=0
"$pipecheck" "$side" --json="$report.json" --junit="$report.xml" --html="$report.html" \
  "${options[@]}" -- "${command[@]}" >"$work/text" 2>"$work/progress" || status=$?
cat "$work/progress" "$work/text"
echo "::$token::"
echo "exit-code=$status" >>"$GITHUB_OUTPUT"

[[ -s $work/text ]] || cp "$work/progress" "$work/text"
{
  printf '## pipecheck %s\n\n' "$side"
  sed 's/^/    /' "$work/text" # Nothing can break out of an indented block.
  if [[ -e $report.json ]]; then
    printf '\n<details><summary>Every rule</summary>\n\n'
    "$pipecheck" report --markdown - -- "$report.json" 2>/dev/null || true # It repeats the status.
    printf '\n</details>\n'
  fi
} >>"$GITHUB_STEP_SUMMARY"
exit "$status"
