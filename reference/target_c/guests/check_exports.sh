#!/usr/bin/env bash
# Fails unless the shared library exports just the functions of the C header, each with a version,
# and a plugin with the static libraries exports nothing else of theirs.
# Usage: check_exports.sh LIBRARY PLUGIN
set -euo pipefail

# What the linker, a sanitizer or a coverage build adds to any library.
added='^(PIPECHECK_|_*(a|t|ub)san|__llvm_profile_|lprof|__st(art|op)_|_end$|_edata$|__bss|_init$|_fini$)'
exports() { nm --dynamic --defined-only --format=just-symbols "$1" | grep -vE "$added" | sort; }

header=$(dirname "$0")/../include/pipecheck/c/target.h
diff <(exports "$1" | sed -E 's/@@PIPECHECK_[0-9]+$//; t; s/$/ has no version/' | sort) \
  <(grep -vE '^ *(#define|//)' "$header" | grep -oE '\bpipecheck_[a-z_]+\(' | tr -d '(' | sort -u)
# A compiler may leave weak copies of the standard library's templates in the C layer's archive.
if exports "$2" | grep -vE '^(pipecheck|plugin)_' | c++filt | grep -E 'pipecheck|^[a-z_]+$'; then
  echo "$2 exports the names above."
  exit 1
fi
