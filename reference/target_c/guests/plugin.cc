// A driver as a shared object, with a copy of the library of its own.

#include "pipecheck/c/target.h"

namespace {

pipecheck_profiler* profiler = nullptr;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): these are C's names.
extern "C" {

bool plugin_start(const char* endpoint) {
  const pipecheck_options options{.endpoint = endpoint};
  pipecheck_create(&options, &profiler);
  pipecheck_start(profiler);
  return pipecheck_wait_for_host(profiler, 60000) == PIPECHECK_OK;
}

void plugin_work() {
  pipecheck_entity run;
  pipecheck_begin(profiler, "inference", nullptr, nullptr, PIPECHECK_NOW, &run);
  pipecheck_end(profiler, &run, PIPECHECK_NOW);
}

void plugin_end() { pipecheck_destroy(profiler); }
}
// NOLINTEND(readability-identifier-naming)
