#!/usr/bin/env bash
# Fails if a static library takes anything from the C library that is not in bionic_calls.txt.
# Usage: check_calls.sh LIBRARY...
set -euo pipefail

# C++ names, and what compilers and sanitizers add by themselves, are not the C library's.
others='^(_Z|_Unwind_|_GLOBAL_|__(cxa|gxx|dso|tls|stack_chk|[at]san|ubsan|llvm|sanitizer|start|stop|aarch64)_|pipecheck_)'
# glibc's headers turn some calls into these.
others+='|^(__errno_location|__libc_single_threaded|__isoc[0-9]+_.*|__.*_chk|bcmp)$'
# Android has no cancellation, so cancellation.h leaves these out there.
others+='|^pthread_(setcancelstate|testcancel)$'

used=$(nm --undefined-only --format=just-symbols "$@" | sort -u)
[[ -n $used ]] || { echo "nm found no calls in $*" && exit 1; }
if grep -vE "$others" <<<"$used" | grep -vxFf "$(dirname "$0")/bionic_calls.txt"; then
  echo "$* uses the names above. If Android's C library has them, add them to bionic_calls.txt."
  exit 1
fi
