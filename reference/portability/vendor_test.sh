#!/usr/bin/env bash
# The target library under other people's flags and CMake conventions.
# Usage: vendor_test.sh certification|disabled|fetched|installed
set -euo pipefail
here=$(dirname "$(realpath "$0")")
root=$here/../..
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
export PIPECHECK_ENDPOINT=$work/none

expect() { [[ $1 == *"$2"* ]] || { echo "Expected '$2' in: $1" && exit 1; }; }
# The statuses that testing/driver.c gets from a library that works.
statuses='0 0 2 0 1'
lean=(-G Ninja -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 --log-level=WARNING)

case $1 in
  certification)
    cat >pipecheck <<'END'
#!/bin/sh
printf '<%s>' "$@"
END
    chmod +x pipecheck
    cmake -S "$here/testing/certified" -B build -G Ninja -DPIPECHECK_PROGRAM="$work/pipecheck"
    said=$(ctest --test-dir build --verbose)
    expect "$said" '<target><--filter><a;b><--known-failures></known;1><--claim><core><--claim><timeline><-->'
    expect "$said" "<--><qemu><-L></a b></board/driver><><x;y><[><\\><\${z} \">"
    expect "$said" '<host><--></bin/host>'
    ;;
  disabled)
    flags=(-DPIPECHECK_DISABLE -Wall -Wextra -Wpedantic -Werror -Wno-missing-field-initializers)
    for folder in wire transport target target_c adapter; do flags+=("-I$root/reference/$folder/include"); done
    cc -std=c99 "${flags[@]}" "$here/testing/driver.c" -o in_c
    expect "$(./in_c)" '0 0 0 0 0'
    c++ -std=c++20 "${flags[@]}" -include pipecheck/adapter/adapter.h "$here/testing/driver.cc" -o in_cxx
    ./in_cxx
    cc -O2 -pthread "${flags[@]}" -DWITH_ADAPTER "$root/examples/c/driver.c" -o example
    ./example 3
    if nm example | grep pipecheck; then exit 1; fi
    ;;
  fetched)
    cmake "${lean[@]}" -S "$here/testing/fetching" -B build
    cmake --build build --parallel 1
    expect "$(build/in_c)" "$statuses"
    expect "$(build/in_cxx)" 1
    ;;
  installed)
    cmake "${lean[@]}" -S "$root" -B build -DPIPECHECK_BUILD_TOOLS=OFF -DPIPECHECK_BUILD_TESTS=OFF \
      -DCMAKE_BUILD_TYPE=Debug -DCMAKE_DEBUG_POSTFIX=-d -DCMAKE_CXX_FLAGS_DEBUG=-O0 \
      -DCMAKE_DISABLE_FIND_PACKAGE_{fmt,GTest,nlohmann_json}"=ON" -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON \
      -DCMAKE_INSTALL_LIBDIR=lib64/npu -DCMAKE_INSTALL_INCLUDEDIR=include/npu
    cmake --build build --parallel 1
    cmake --install build --prefix installed >/dev/null
    export PKG_CONFIG_PATH=$work/installed/lib64/npu/pkgconfig LD_LIBRARY_PATH=$work/installed/lib64/npu
    for name in pipecheck pipecheck-target; do
      read -ra flags <<<"$(pkg-config --cflags --libs $name)"
      cc -fshort-enums "$here/testing/driver.c" "${flags[@]}" -o in_c
      expect "$(./in_c)" "$statuses"
    done
    expect "${flags[*]}" libpipecheck_wire-d.a
    expect "$(cc -fpack-struct "$here/testing/driver.c" "${flags[@]}" 2>&1 || true)" usual_alignment
    cxx=(c++ -std=c++20 "$here/testing/driver.cc" "${flags[@]}" -o in_cxx)
    "${cxx[@]}" -D_GLIBCXX_DEBUG
    expect "$(./in_cxx)" 1
    expect "$("${cxx[@]}" -D_GLIBCXX_USE_CXX11_ABI=0 2>&1 || true)" BuiltWithTheSame
    ;;
  *) exit 2 ;;
esac
