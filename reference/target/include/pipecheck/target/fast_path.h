// The part of recording that is compiled into the program, for C and C++. It is no API.
//
// A thread appends slots of 16 bytes to its lane, and the sending thread turns them into messages.
//
//                     head                       value
//   a begin         | PIPECHECK_BEGIN | type   | ticks  |
//   one with ties   | PIPECHECK_TIED  | type   | ticks  |
//                   | execution_of             | parent |
//   an end          | scope                    | ticks  |
//
// A lane's scopes take consecutive GUIDs, so a begin need not hold its own. These functions do only
// the usual case: the time is now, the ticks are the processor's counter, the scopes are this
// thread's, and there is room. Otherwise they give 0, and the caller asks the library.
//
// Programs that link libpipecheck.so.1 hold this code. A library with another layout has to leave
// their pipecheck_lane_cache empty.
#pragma once
#pragma GCC system_header

#include <stddef.h>
#include <stdint.h>

// Hidden, so that each plugin has a cache of its own and can be unloaded.
#ifdef __cplusplus
#define PIPECHECK_INLINE inline __attribute__((always_inline, visibility("hidden")))
#else
#define PIPECHECK_INLINE static inline __attribute__((always_inline))
#endif
#define PIPECHECK_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

#define PIPECHECK_BEGIN (UINT64_C(1) << 56)
#define PIPECHECK_TIED (UINT64_C(2) << 56)

typedef struct pipecheck_slot {
  uint64_t head;
  uint64_t value;
} pipecheck_slot;

typedef struct pipecheck_known_type {
  uint64_t label;
  unsigned char size;
  char text[23];
} pipecheck_known_type;

// Only its thread changes it. The sending thread reads `position`.
typedef struct pipecheck_lane {
  pipecheck_slot* position;
  pipecheck_slot* end;
  uint64_t next_guid;
  pipecheck_known_type types[64];
} pipecheck_lane;

// An epoch is one activation of one profiler's timeline, and 0 means off. The lane may be gone,
// unless the epoch is the present one of the caller's profiler.
typedef struct pipecheck_lane_cache {
  uint64_t epoch;
  pipecheck_lane* lane;
} pipecheck_lane_cache;

typedef struct pipecheck_ref {
  uint64_t guid;
  uint64_t epoch;              // A scope: the activation that it began in,
  const pipecheck_lane* lane;  // and its thread. If it was dropped, it has only the epoch.
  const uint64_t* presence;    // Structure: holds the GUID until the entity is removed.
} pipecheck_ref;

PIPECHECK_INLINE pipecheck_lane_cache* pipecheck_cached_lane(void) {
  static __thread pipecheck_lane_cache cache;
  return &cache;
}

// On other processors the library fills no cache, so this is never reached.
PIPECHECK_INLINE uint64_t pipecheck_read_ticks(void) {
  uint64_t ticks = 0;
#if defined(__x86_64__)
  ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
  // Without the barrier, Arm may read the counter in any order, even against other reads of it.
  __asm__ __volatile__("isb\n\tmrs %0, cntvct_el0" : "=r"(ticks));
#endif
  return ticks;
}

// Where the lane keeps this text, if it is short enough. For a literal, the compiler works that
// out.
PIPECHECK_INLINE pipecheck_known_type* pipecheck_place_of_type(pipecheck_lane* lane,
                                                               const char* text, size_t size) {
  if (size == 0 || size > sizeof lane->types[0].text) return NULL;
  const size_t hash = 7 * size + (unsigned char)text[0] + 5u * (unsigned char)text[size / 2] +
                      3u * (unsigned char)text[size - 1];
  return &lane->types[hash % (sizeof lane->types / sizeof lane->types[0])];
}

// 0 if the lane does not know it.
PIPECHECK_INLINE uint64_t pipecheck_label_of_type(pipecheck_lane* lane, const char* text,
                                                  size_t size) {
  const pipecheck_known_type* const known = pipecheck_place_of_type(lane, text, size);
  if (PIPECHECK_UNLIKELY(known == NULL || known->size != size)) return 0;
  return PIPECHECK_UNLIKELY(__builtin_memcmp(known->text, text, size) != 0) ? 0 : known->label;
}

// Its GUID, or 0 unless the host of `epoch` is told of it.
PIPECHECK_INLINE uint64_t pipecheck_declared(const pipecheck_ref* ref, uint64_t epoch) {
  if (ref->presence == NULL) return ref->epoch == epoch ? ref->guid : 0;
  return __atomic_load_n(ref->presence, __ATOMIC_RELAXED) == ref->guid ? ref->guid : 0;
}

PIPECHECK_INLINE int pipecheck_is_foreign(const pipecheck_ref* ref, const pipecheck_lane* lane) {
  return ref->lane != NULL && ref->lane != lane;
}

// Takes room for two slots. `flags` say what kind of time it is.
PIPECHECK_INLINE pipecheck_slot* pipecheck_put_begin(pipecheck_slot* slot, uint64_t type,
                                                     uint64_t execution_of, uint64_t parent,
                                                     uint64_t flags, uint64_t time) {
  slot[0].value = time;
  if ((execution_of | parent) == 0) {
    slot[0].head = PIPECHECK_BEGIN | flags | type;
    return slot + 1;
  }
  slot[0].head = PIPECHECK_TIED | flags | type;
  slot[1].head = execution_of;
  slot[1].value = parent;
  return slot + 2;
}

PIPECHECK_INLINE void pipecheck_publish(pipecheck_lane* lane, pipecheck_slot* position) {
  __atomic_store_n(&lane->position, position, __ATOMIC_RELEASE);
}

// The type is `label`, or else the text. `epoch` is not 0.
PIPECHECK_INLINE int pipecheck_begin_now(uint64_t epoch, uint64_t label, const char* text,
                                         size_t size, const pipecheck_ref* execution_of,
                                         const pipecheck_ref* parent, pipecheck_ref* scope) {
  const pipecheck_lane_cache* const cache = pipecheck_cached_lane();
  if (PIPECHECK_UNLIKELY(cache->epoch != epoch)) return 0;
  pipecheck_lane* const lane = cache->lane;
  pipecheck_slot* const slot = lane->position;
  if (label == 0) label = pipecheck_label_of_type(lane, text, size);
  if (PIPECHECK_UNLIKELY(label == 0 || lane->end - slot < 2 ||
                         pipecheck_is_foreign(execution_of, lane) ||
                         pipecheck_is_foreign(parent, lane))) {
    return 0;
  }
  const uint64_t of = pipecheck_declared(execution_of, epoch);
  const uint64_t within = pipecheck_declared(parent, epoch);
  scope->guid = lane->next_guid++;
  scope->epoch = epoch;
  scope->lane = lane;
  scope->presence = NULL;
  pipecheck_publish(lane, pipecheck_put_begin(slot, label, of, within, 0, pipecheck_read_ticks()));
  return 1;
}

PIPECHECK_INLINE int pipecheck_end_now(uint64_t epoch, const pipecheck_ref* scope) {
  const pipecheck_lane_cache* const cache = pipecheck_cached_lane();
  pipecheck_lane* const lane = cache->lane;
  if (PIPECHECK_UNLIKELY(scope->lane == NULL || scope->lane != lane || scope->epoch != epoch ||
                         cache->epoch != epoch)) {
    return 0;
  }
  pipecheck_slot* const slot = lane->position;
  if (PIPECHECK_UNLIKELY(slot == lane->end)) return 0;
  slot->value = pipecheck_read_ticks();
  slot->head = scope->guid;
  pipecheck_publish(lane, slot + 1);
  return 1;
}
