// Shows that the library reads its structs as the program wrote them, and can still refuse.

#include <math.h>
#include <stdio.h>

#include <pipecheck/c/target.h>

int main(void) {
  const pipecheck_options options = {.timeline = PIPECHECK_TIMELINE_STARTS_OFF,
                                     .when_full = PIPECHECK_BLOCK};
  pipecheck_counter_spec spec = {.category = "NPU",
                                 .name = "Depth",
                                 .counter_class = PIPECHECK_ABSOLUTE,
                                 .interpolation = PIPECHECK_STEP};
  pipecheck_profiler* profiler;
  pipecheck_counter* counter;
  pipecheck_entity run;
  printf("%d", (int)pipecheck_create(&options, &profiler));
  printf(" %d", (int)pipecheck_add_counter(profiler, &spec, &counter));
  spec.name = "Other";
  spec.multiplier = NAN;
  printf(" %d", (int)pipecheck_add_counter(profiler, &spec, &counter));
  printf(" %d", (int)pipecheck_begin(profiler, "inference", NULL, NULL, PIPECHECK_NOW, &run));
  printf(" %d\n", (int)pipecheck_end(NULL, &run, PIPECHECK_NOW));
  pipecheck_destroy(profiler);
  return 0;
}
