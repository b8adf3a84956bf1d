#!/usr/bin/env bash
# Builds the fuzzers into $OUT, for ClusterFuzzLite and OSS-Fuzz. It runs in the checkout, with
# the sources of pugixml, simdjson and yaml-cpp in $SRC, and takes the compiler and its flags from
# the environment.
set -euo pipefail

# The distribution's builds of those three are for another C++ library than the one in $CXXFLAGS.
cmake -G Ninja -S "$SRC/pugixml" -B "$WORK/pugixml" -DCMAKE_INSTALL_PREFIX="$WORK/prefix" \
  -DBUILD_SHARED_LIBS=OFF
cmake --build "$WORK/pugixml" --target install
cmake -G Ninja -S "$SRC/simdjson" -B "$WORK/simdjson" -DCMAKE_INSTALL_PREFIX="$WORK/prefix" \
  -DBUILD_SHARED_LIBS=OFF
cmake --build "$WORK/simdjson" --target install
cmake -G Ninja -S "$SRC/yaml-cpp" -B "$WORK/yaml-cpp" -DCMAKE_INSTALL_PREFIX="$WORK/prefix" \
  -DYAML_BUILD_SHARED_LIBS=OFF -DYAML_CPP_BUILD_TESTS=OFF -DYAML_CPP_BUILD_TOOLS=OFF \
  -DCMAKE_POLICY_VERSION_MINIMUM=3.5 -DCMAKE_CXX_FLAGS="$CXXFLAGS -include cstdint"
cmake --build "$WORK/yaml-cpp" --target install

cmake -G Ninja -S . -B "$WORK/pipecheck" -DCMAKE_PREFIX_PATH="$WORK/prefix" \
  -DPIPECHECK_BUILD_FUZZERS=ON -DPIPECHECK_BUILD_TESTS=OFF -DPIPECHECK_STATIC_DEPENDENCIES=ON \
  -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
cmake --build "$WORK/pipecheck" --target fuzzers --parallel "$(nproc)"

for dictionary in "$WORK"/pipecheck/fuzzers/*.dict; do
  program=${dictionary%.dict}
  name=${program##*/}
  cp "$program" "$dictionary" "$OUT"
  zip --quiet --junk-paths "$OUT/${name}_seed_corpus.zip" "${program}_seeds"/*
  printf '[libfuzzer]\nmax_len = 4096\n' >"$OUT/$name.options"
done
