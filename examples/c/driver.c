// A pretend driver in plain C, with two counters and a timeline.
// Usage: c-driver [INFERENCES]      Without a count it runs until it is stopped.

#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

#include <pipecheck/c/target.h>

static void check(pipecheck_status status) {
  if (status == PIPECHECK_OK) return;
  fprintf(stderr, "c-driver: %s\n", pipecheck_last_error());
  exit(EXIT_FAILURE);
}

int main(int argc, char** argv) {
  const uint64_t inferences = argc > 1 ? strtoull(argv[1], NULL, 10) : UINT64_MAX;

  pipecheck_profiler* profiler;
  check(pipecheck_create(NULL, &profiler));

  pipecheck_counter* jobs;
  const pipecheck_counter_spec jobs_spec = {.category = "NPU", .name = "Jobs run"};
  check(pipecheck_add_counter(profiler, &jobs_spec, &jobs));

  pipecheck_device* npu;
  pipecheck_counter* depth;
  check(pipecheck_add_device(profiler, "npu", 2, &npu));
  const pipecheck_counter_spec depth_spec = {
      .category = "NPU", .name = "Queue depth", .counter_class = PIPECHECK_ABSOLUTE, .device = npu};
  check(pipecheck_add_counter(profiler, &depth_spec, &depth));

  pipecheck_entity network;
  check(pipecheck_add_entity(profiler, "classifier", "network", NULL, &network));

  pipecheck_entity layer;
  pipecheck_entity workload;
  check(pipecheck_add_entity(profiler, "conv1", "layer", &network, &layer));
  check(pipecheck_add_entity(profiler, NULL, "workload", &layer, &workload));
  check(pipecheck_add_property(profiler, &workload, "backendId", "Npu"));

  check(pipecheck_start(profiler));  // connects when a host appears

  for (uint64_t done = 0; done < inferences; ++done) {
    pipecheck_entity run;
    pipecheck_begin(profiler, "inference", &network, NULL, PIPECHECK_NOW, &run);

    const uint32_t core = done % 2;
    pipecheck_entity execution;
    pipecheck_counter_add(depth, 1, core);
    pipecheck_begin(profiler, "workload_execution", &workload, &run, PIPECHECK_NOW, &execution);
    thrd_sleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
    pipecheck_end(profiler, &execution, PIPECHECK_NOW);
    pipecheck_counter_subtract(depth, 1, core);

    pipecheck_counter_add(jobs, 1, /*core=*/0);
    pipecheck_end(profiler, &run, PIPECHECK_NOW);
  }

  pipecheck_destroy(profiler);
  return EXIT_SUCCESS;
}
