// Stands in for the hardware that driver.c drives. It knows nothing of pipecheck.
//
// An NPU has two cores, and a timer of 32 bits that wraps every few seconds and is a little off its
// nominal rate. Each core has a cycle counter of 32 bits, and notes the timer as it passes a layer.
#pragma once

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { NPU_CORES = 2, NPU_MAX_LAYERS = 4, NPU_TIMER_HZ = 1000000000 };

struct npu {
  pthread_mutex_t bus;
  double timer_speed;
  uint32_t cycles[NPU_CORES];
  bool counts_cycles[NPU_CORES];
};

static inline void npu_power_on(struct npu* npu, double timer_speed) {
  *npu = (struct npu){.timer_speed = timer_speed, .cycles = {0xff000000, 0xfe000000}};
  pthread_mutex_init(&npu->bus, NULL);
}

static inline uint32_t npu_read_timer(const struct npu* npu) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint32_t)(uint64_t)((1e9 * (double)now.tv_sec + (double)now.tv_nsec) * npu->timer_speed);
}

// Counting costs power, so it is off at first.
static inline void npu_count_cycles(struct npu* npu, uint32_t core, bool on) {
  pthread_mutex_lock(&npu->bus);
  npu->counts_cycles[core] = on;
  pthread_mutex_unlock(&npu->bus);
}

static inline uint32_t npu_read_cycles(struct npu* npu, uint32_t core) {
  pthread_mutex_lock(&npu->bus);
  const uint32_t cycles = npu->cycles[core];
  pthread_mutex_unlock(&npu->bus);
  return cycles;
}

// Runs layers of these lengths, and returns at the interrupt. `marks` gets the timer's value before
// each layer and after the last.
static inline void npu_run(struct npu* npu, uint32_t core, const uint32_t* cycles, int layers,
                           uint32_t* marks) {
  marks[0] = npu_read_timer(npu);
  for (int layer = 0; layer < layers; ++layer) {
    nanosleep(&(struct timespec){.tv_nsec = (long)cycles[layer]}, NULL);
    marks[layer + 1] = npu_read_timer(npu);
    pthread_mutex_lock(&npu->bus);
    if (npu->counts_cycles[core]) npu->cycles[core] += cycles[layer];
    pthread_mutex_unlock(&npu->bus);
  }
}
