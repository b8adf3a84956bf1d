#include "reference/bench/c_scopes.h"

void RecordScopesInC(pipecheck_profiler* profiler, size_t count) {
  for (size_t done = 0; done < count; ++done) {
    pipecheck_entity work;
    pipecheck_begin(profiler, "work", NULL, NULL, PIPECHECK_NOW, &work);
    __asm__ __volatile__("" ::: "memory");
    pipecheck_end(profiler, &work, PIPECHECK_NOW);
  }
}
