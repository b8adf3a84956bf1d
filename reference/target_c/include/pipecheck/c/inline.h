// Makes the usual case of pipecheck_begin and pipecheck_end inline. target.h includes this.
// The functions remain: (pipecheck_begin)(...) calls one.
#pragma once
#pragma GCC system_header

#include "pipecheck/c/target.h"
#include "pipecheck/target/fast_path.h"

// A profiler starts with the address of its epoch.
PIPECHECK_INLINE uint64_t pipecheck_epoch_of(const pipecheck_profiler* profiler) {
  const uint64_t* epoch;
  __builtin_memcpy(&epoch, (const void*)profiler, sizeof epoch);
  return __atomic_load_n(epoch, __ATOMIC_RELAXED);
}

// Word by word, so that a scope can stay in registers.
PIPECHECK_INLINE pipecheck_ref pipecheck_ref_of(const pipecheck_entity* entity) {
  pipecheck_ref ref = {0, 0, NULL, NULL};
  if (entity == NULL) return ref;
  ref.guid = entity->opaque[0];
  ref.epoch = entity->opaque[1];
  ref.lane = (const pipecheck_lane*)entity->opaque[2];
  ref.presence = (const uint64_t*)entity->opaque[3];
  return ref;
}

PIPECHECK_INLINE void pipecheck_set_entity(pipecheck_entity* entity, pipecheck_ref ref) {
  entity->opaque[0] = ref.guid;
  entity->opaque[1] = ref.epoch;
  entity->opaque[2] = (uint64_t)ref.lane;
  entity->opaque[3] = (uint64_t)ref.presence;
}

PIPECHECK_INLINE pipecheck_status pipecheck_begin_inline(pipecheck_profiler* profiler,
                                                         const char* type,
                                                         const pipecheck_entity* execution_of,
                                                         const pipecheck_entity* parent,
                                                         uint64_t time, pipecheck_entity* scope) {
  if (scope == NULL) return pipecheck_begin(profiler, type, execution_of, parent, time, NULL);
  if (!PIPECHECK_UNLIKELY(profiler == NULL)) {
    const uint64_t epoch = pipecheck_epoch_of(profiler);
    const pipecheck_ref of = pipecheck_ref_of(execution_of);
    const pipecheck_ref within = pipecheck_ref_of(parent);
    pipecheck_ref begun = pipecheck_ref_of(NULL);
    if (epoch == 0 ||
        (time == PIPECHECK_NOW && type != NULL &&
         pipecheck_begin_now(epoch, 0, type, __builtin_strlen(type), &of, &within, &begun))) {
      pipecheck_set_entity(scope, begun);
      return PIPECHECK_OK;
    }
  }
  pipecheck_entity copy;
  const pipecheck_status status =
      pipecheck_begin(profiler, type, execution_of, parent, time, &copy);
  pipecheck_fill_lane_cache(pipecheck_cached_lane());
  pipecheck_set_entity(scope, pipecheck_ref_of(&copy));
  return status;
}

PIPECHECK_INLINE pipecheck_status pipecheck_end_inline(pipecheck_profiler* profiler,
                                                       pipecheck_entity* scope, uint64_t time) {
  const pipecheck_ref ref = pipecheck_ref_of(scope);
  if (PIPECHECK_UNLIKELY(profiler == NULL)) return pipecheck_end(NULL, NULL, time);
  const uint64_t epoch = pipecheck_epoch_of(profiler);
  if (epoch != 0 && (time != PIPECHECK_NOW || !pipecheck_end_now(epoch, &ref))) {
    pipecheck_entity copy;
    pipecheck_set_entity(&copy, ref);
    pipecheck_end(profiler, &copy, time);
  }
  if (scope != NULL) pipecheck_set_entity(scope, pipecheck_ref_of(NULL));
  return PIPECHECK_OK;
}

#define pipecheck_begin(...) pipecheck_begin_inline(__VA_ARGS__)
#define pipecheck_end(...) pipecheck_end_inline(__VA_ARGS__)
