// The C API under PIPECHECK_DISABLE. target.h includes this.
#pragma once
#ifdef __GNUC__
#pragma GCC system_header
#endif

#include <string.h>

#include "pipecheck/c/target.h"

static inline pipecheck_status pipecheck_give_none(void* result, size_t size) {
  if (result != NULL) memset(result, 0, size);
  return PIPECHECK_OK;
}

PIPECHECK_API const char* pipecheck_last_error(void) { return ""; }
PIPECHECK_API pipecheck_status pipecheck_create_sized(size_t options_size,
                                                      const pipecheck_options* options,
                                                      pipecheck_profiler** profiler) {
  return pipecheck_give_none(profiler, sizeof *profiler);
}
PIPECHECK_API void pipecheck_destroy(pipecheck_profiler* profiler) {}
PIPECHECK_API pipecheck_status pipecheck_start(pipecheck_profiler* profiler) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_stop(pipecheck_profiler* profiler) { return PIPECHECK_OK; }
PIPECHECK_API pipecheck_status pipecheck_wait_for_host(pipecheck_profiler* profiler,
                                                       uint32_t timeout_ms) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_wait_until_sent(pipecheck_profiler* profiler,
                                                         uint32_t timeout_ms) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_get_losses_sized(size_t losses_size,
                                                          pipecheck_profiler* profiler,
                                                          pipecheck_losses* losses) {
  return pipecheck_give_none(losses, losses_size);
}
PIPECHECK_API pipecheck_status pipecheck_add_device(pipecheck_profiler* profiler, const char* name,
                                                    uint16_t cores, pipecheck_device** device) {
  return pipecheck_give_none(device, sizeof *device);
}
PIPECHECK_API pipecheck_status pipecheck_add_set(pipecheck_profiler* profiler, const char* name,
                                                 uint16_t count, pipecheck_set** set) {
  return pipecheck_give_none(set, sizeof *set);
}
PIPECHECK_API pipecheck_status pipecheck_add_counter_sized(size_t spec_size,
                                                           pipecheck_profiler* profiler,
                                                           const pipecheck_counter_spec* spec,
                                                           pipecheck_counter** counter) {
  return pipecheck_give_none(counter, sizeof *counter);
}
PIPECHECK_API void pipecheck_counter_add(pipecheck_counter* counter, uint64_t amount,
                                         uint32_t core) {}
PIPECHECK_API void pipecheck_counter_subtract(pipecheck_counter* counter, uint64_t amount,
                                              uint32_t core) {}
PIPECHECK_API void pipecheck_counter_set(pipecheck_counter* counter, uint64_t value,
                                         uint32_t core) {}
PIPECHECK_API void pipecheck_counter_rebase(pipecheck_counter* counter, uint64_t total,
                                            uint32_t core) {}
PIPECHECK_API int pipecheck_counter_selected(const pipecheck_counter* counter, uint32_t core) {
  return 0;
}
PIPECHECK_API pipecheck_status pipecheck_before_job(pipecheck_profiler* profiler,
                                                    uint64_t object_id) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_after_job(pipecheck_profiler* profiler,
                                                   uint64_t object_id) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_add_entity(pipecheck_profiler* profiler, const char* name,
                                                    const char* type,
                                                    const pipecheck_entity* parent,
                                                    pipecheck_entity* entity) {
  return pipecheck_give_none(entity, sizeof *entity);
}
PIPECHECK_API pipecheck_status pipecheck_remove_entity(pipecheck_profiler* profiler,
                                                       const pipecheck_entity* entity) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_add_event_class(pipecheck_profiler* profiler,
                                                         const char* name,
                                                         pipecheck_event_class* event_class) {
  return pipecheck_give_none(event_class, sizeof *event_class);
}
PIPECHECK_API pipecheck_status pipecheck_add_track(pipecheck_profiler* profiler, const char* name,
                                                   pipecheck_track* track) {
  return pipecheck_give_none(track, sizeof *track);
}
PIPECHECK_API pipecheck_status pipecheck_add_property(pipecheck_profiler* profiler,
                                                      const pipecheck_entity* entity,
                                                      const char* key, const char* value) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_link(pipecheck_profiler* profiler,
                                              const pipecheck_entity* head,
                                              const pipecheck_entity* tail,
                                              pipecheck_link_kind kind) {
  return PIPECHECK_OK;
}
PIPECHECK_API int pipecheck_timeline_enabled(const pipecheck_profiler* profiler) { return 0; }
PIPECHECK_API pipecheck_status pipecheck_begin(pipecheck_profiler* profiler, const char* type,
                                               const pipecheck_entity* execution_of,
                                               const pipecheck_entity* parent, uint64_t time,
                                               pipecheck_entity* scope) {
  return pipecheck_give_none(scope, sizeof *scope);
}
PIPECHECK_API pipecheck_status pipecheck_begin_on(pipecheck_profiler* profiler,
                                                  const pipecheck_track* track, const char* type,
                                                  const pipecheck_entity* execution_of,
                                                  const pipecheck_entity* parent, uint64_t time,
                                                  pipecheck_entity* scope) {
  return pipecheck_give_none(scope, sizeof *scope);
}
PIPECHECK_API pipecheck_status pipecheck_end(pipecheck_profiler* profiler, pipecheck_entity* scope,
                                             uint64_t time) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_record(pipecheck_profiler* profiler,
                                                const pipecheck_entity* entity,
                                                pipecheck_event_class event_class, uint64_t time) {
  return PIPECHECK_OK;
}
PIPECHECK_API int pipecheck_try_record(pipecheck_profiler* profiler, const pipecheck_entity* entity,
                                       pipecheck_event_class event_class, uint64_t time) {
  return 0;
}
PIPECHECK_API pipecheck_status pipecheck_job_queue(pipecheck_profiler* profiler,
                                                   const pipecheck_track* queue, const char* type,
                                                   const pipecheck_entity* execution_of,
                                                   const pipecheck_entity* parent, uint64_t time,
                                                   pipecheck_job* job) {
  return pipecheck_give_none(job, sizeof *job);
}
PIPECHECK_API pipecheck_status pipecheck_job_start(pipecheck_profiler* profiler, pipecheck_job* job,
                                                   const pipecheck_track* track, uint64_t time) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_job_end(pipecheck_profiler* profiler, pipecheck_job* job,
                                                 uint64_t time) {
  return PIPECHECK_OK;
}
PIPECHECK_API pipecheck_status pipecheck_add_clock(pipecheck_profiler* profiler, double hz,
                                                   uint32_t bits, pipecheck_clock** clock) {
  return pipecheck_give_none(clock, sizeof *clock);
}
PIPECHECK_API void pipecheck_clock_sync(pipecheck_clock* clock, uint64_t ticks, uint64_t time) {}
PIPECHECK_API uint64_t pipecheck_clock_time(pipecheck_clock* clock, uint64_t ticks) {
  return PIPECHECK_NOW;
}
PIPECHECK_API void pipecheck_fill_lane_cache(struct pipecheck_lane_cache* cache) {}
