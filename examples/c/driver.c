// A driver in plain C for two NPUs. Jobs wait in a queue, and a thread for each core runs them.
// Usage: c-driver [JOBS]       Without a count it runs until it is stopped.
//        c-driver --adapter    Runs jobs on request: {"op": "run", "jobs": 10}. Needs WITH_ADAPTER.

#define _POSIX_C_SOURCE 200809L

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <pipecheck/c/target.h>
#ifdef WITH_ADAPTER
#include <pipecheck/c/adapter.h>
#endif

#include "pretend_npu.h"

enum { DEVICES = 2, NETWORKS = 2, QUEUE_SIZE = 2, FIRST_OBJECT_ID = 4096 };

struct network {
  const char* name;
  int layers;
  const char* layer_names[NPU_MAX_LAYERS];
  uint32_t layer_cycles[NPU_MAX_LAYERS];
  pipecheck_entity entity;
  pipecheck_entity workloads[NPU_MAX_LAYERS];
};

struct job {
  const struct network* network;
  pipecheck_job profile;
};

struct core {
  struct device* device;
  uint32_t number;
  pthread_t thread;
  pipecheck_track track;
};

struct device {
  struct npu npu;
  struct core cores[NPU_CORES];
  pipecheck_counter* cycles;
  pipecheck_clock* clock;
  pipecheck_track queue_track;

  pthread_mutex_t lock;  // For the rest.
  pthread_cond_t changed;
  struct job queue[QUEUE_SIZE];
  uint64_t submitted, taken, finished;
  bool closing;
};

static struct network networks[NETWORKS] = {
    {.name = "classifier",
     .layers = 3,
     .layer_names = {"conv1", "conv2", "dense"},
     .layer_cycles = {6000000, 9000000, 3000000}},
    {.name = "keywords",
     .layers = 2,
     .layer_names = {"lstm", "logits"},
     .layer_cycles = {5000000, 2000000}},
};
static struct device devices[DEVICES];
static pipecheck_profiler* profiler;
static pipecheck_counter* jobs_run;
static pipecheck_counter* queue_depth;

// A driver could as well ignore each status, and would then run without profiling.
static void check(pipecheck_status status) {
  if (status == PIPECHECK_OK) return;
  fprintf(stderr, "c-driver: %s\n", pipecheck_last_error());
  exit(EXIT_FAILURE);
}

static uint64_t read_cycles(void* npu, uint32_t core) { return npu_read_cycles(npu, core); }

static void on_selection(void* unused) {
  (void)unused;
  for (struct device* device = devices; device < devices + DEVICES; ++device) {
    for (uint32_t core = 0; core < NPU_CORES; ++core)
      npu_count_cycles(&device->npu, core, pipecheck_counter_selected(device->cycles, core));
  }
}

// The hardware has noted the times, so the whole run is reported after the interrupt.
static void report_run(const struct core* core, struct job* job, const uint32_t* marks) {
  const struct network* network = job->network;
  pipecheck_clock* clock = core->device->clock;
  pipecheck_clock_sync(clock, npu_read_timer(&core->device->npu), PIPECHECK_NOW);

  uint64_t time = pipecheck_clock_time(clock, marks[0]);
  pipecheck_job_start(profiler, &job->profile, &core->track, time);
  for (int layer = 0; layer < network->layers; ++layer) {
    pipecheck_entity execution;
    pipecheck_begin_on(profiler, &core->track, "workload_execution", &network->workloads[layer],
                       &job->profile.scope, time, &execution);
    time = pipecheck_clock_time(clock, marks[layer + 1]);
    pipecheck_end(profiler, &execution, time);
  }
  pipecheck_job_end(profiler, &job->profile, time);
}

static void run(const struct core* core, struct job* job) {
  const struct network* network = job->network;
  const uint64_t object_id = FIRST_OBJECT_ID + (uint64_t)(network - networks);
  uint32_t marks[NPU_MAX_LAYERS + 1];
  pipecheck_counter_subtract(queue_depth, 1, /*core=*/0);
  pipecheck_before_job(profiler, object_id);
  npu_run(&core->device->npu, core->number, network->layer_cycles, network->layers, marks);
  pipecheck_counter_add(jobs_run, 1, /*core=*/0);
  pipecheck_after_job(profiler, object_id);
  if (pipecheck_timeline_enabled(profiler)) report_run(core, job, marks);
}

static void* serve_core(void* argument) {
  const struct core* core = argument;
  struct device* device = core->device;
  pthread_mutex_lock(&device->lock);
  while (!device->closing) {
    if (device->taken == device->submitted) {
      pthread_cond_wait(&device->changed, &device->lock);
      continue;
    }
    struct job job = device->queue[device->taken++ % QUEUE_SIZE];
    pthread_cond_broadcast(&device->changed);
    pthread_mutex_unlock(&device->lock);
    run(core, &job);
    pthread_mutex_lock(&device->lock);
    ++device->finished;
    pthread_cond_broadcast(&device->changed);
  }
  pthread_mutex_unlock(&device->lock);
  return NULL;
}

static void submit(struct device* device, const struct network* network) {
  pthread_mutex_lock(&device->lock);
  while (device->submitted - device->taken == QUEUE_SIZE)
    pthread_cond_wait(&device->changed, &device->lock);
  struct job* job = &device->queue[device->submitted++ % QUEUE_SIZE];
  job->network = network;
  pipecheck_job_queue(profiler, &device->queue_track, "inference", &network->entity, NULL,
                      PIPECHECK_NOW, &job->profile);
  pipecheck_counter_add(queue_depth, 1, /*core=*/0);
  pthread_cond_broadcast(&device->changed);
  pthread_mutex_unlock(&device->lock);
}

// The devices take turns, and on each the networks do.
static void run_jobs(uint64_t count) {
  for (uint64_t job = 0; job < count; ++job)
    submit(&devices[job % DEVICES], &networks[job / DEVICES % NETWORKS]);
  for (struct device* device = devices; device < devices + DEVICES; ++device) {
    pthread_mutex_lock(&device->lock);
    while (device->finished != device->submitted)
      pthread_cond_wait(&device->changed, &device->lock);
    pthread_mutex_unlock(&device->lock);
  }
}

static void load(struct network* network) {
  check(pipecheck_add_entity(profiler, network->name, "network", NULL, &network->entity));
  for (int number = 0; number < network->layers; ++number) {
    pipecheck_entity layer;
    pipecheck_entity* workload = &network->workloads[number];
    check(pipecheck_add_entity(profiler, network->layer_names[number], "layer", &network->entity,
                               &layer));
    check(pipecheck_add_entity(profiler, NULL, "workload", &layer, workload));
    check(pipecheck_add_property(profiler, workload, "backendId", "Npu"));
  }
}

static void open_device(struct device* device, int number) {
  npu_power_on(&device->npu, number == 0 ? 1.00005 : 0.9998);
  pthread_mutex_init(&device->lock, NULL);
  pthread_cond_init(&device->changed, NULL);

  char name[32];
  pipecheck_device* npu;
  snprintf(name, sizeof name, "npu%d", number);
  check(pipecheck_add_device(profiler, name, NPU_CORES, &npu));
  const pipecheck_counter_spec cycles = {.category = "NPU",
                                         .name = "Cycles",
                                         .device = npu,
                                         .bits = 32,
                                         .read = read_cycles,
                                         .context = &device->npu};
  check(pipecheck_add_counter(profiler, &cycles, &device->cycles));
  check(pipecheck_add_clock(profiler, NPU_TIMER_HZ, /*bits=*/32, &device->clock));
  snprintf(name, sizeof name, "npu%d queue", number);
  check(pipecheck_add_track(profiler, name, &device->queue_track));

  for (int index = 0; index < NPU_CORES; ++index) {
    struct core* core = &device->cores[index];
    *core = (struct core){.device = device, .number = (uint32_t)index};
    snprintf(name, sizeof name, "npu%d core %d", number, index);
    check(pipecheck_add_track(profiler, name, &core->track));
    if (pthread_create(&core->thread, NULL, serve_core, core) != 0) abort();
  }
}

static void close_device(struct device* device) {
  pthread_mutex_lock(&device->lock);
  device->closing = true;
  pthread_cond_broadcast(&device->changed);
  pthread_mutex_unlock(&device->lock);
  for (int index = 0; index < NPU_CORES; ++index) pthread_join(device->cores[index].thread, NULL);
}

#ifdef WITH_ADAPTER
static int on_request(pipecheck_request* request, const char* op, void* unused) {
  (void)unused;
  if (strcmp(op, "run") != 0) return 0;
  run_jobs(pipecheck_request_number(request, "jobs"));
  return 1;
}
#endif

// Gives the exit status.
static int work(const char* argument) {
#ifdef WITH_ADAPTER
  if (argument != NULL && strcmp(argument, "--adapter") == 0)
    return pipecheck_serve_adapter(profiler, on_request, NULL) == PIPECHECK_OK ? 0 : 2;
#endif
  if (argument == NULL) {
    run_jobs(UINT64_MAX);
  } else if (argument[0] != '\0' && argument[strspn(argument, "0123456789")] == '\0') {
    pipecheck_wait_for_host(profiler, /*timeout_ms=*/500);  // So that a short run is seen whole.
    run_jobs(strtoull(argument, NULL, 10));
  } else {
    fprintf(stderr, "c-driver: %s is not a number of jobs\n", argument);
    return 2;
  }
  return 0;
}

int main(int argc, char** argv) {
  const pipecheck_options options = {.on_selection = on_selection};
  check(pipecheck_create(&options, &profiler));

  const pipecheck_counter_spec jobs = {.category = "NPU", .name = "Jobs run"};
  check(pipecheck_add_counter(profiler, &jobs, &jobs_run));
  const pipecheck_counter_spec depth = {
      .category = "NPU", .name = "Queue depth", .counter_class = PIPECHECK_ABSOLUTE};
  check(pipecheck_add_counter(profiler, &depth, &queue_depth));
  for (int number = 0; number < DEVICES; ++number) open_device(&devices[number], number);
  for (int number = 0; number < NETWORKS; ++number) load(&networks[number]);

  check(pipecheck_start(profiler));  // connects when a host appears
  const int status = work(argc > 1 ? argv[1] : NULL);

  for (int number = 0; number < DEVICES; ++number) close_device(&devices[number]);
  pipecheck_destroy(profiler);
  return status;
}
