// The reference target for programs in C99 or later. docs/target-library.md is its manual.
//
// Every call is safe from many threads, except pipecheck_destroy. Text is copied, and NULL text
// means empty. In a struct, a field left zero has its default. A call that fails sets its result
// to NULL or to no entity, and either is safe to pass on.
//
// Structs may gain fields at their end. So a call that takes one is a macro, which passes the size
// that the program was compiled with to a function NAME_sized. Leave that first argument out.
//
// With PIPECHECK_DISABLE defined, every call succeeds at once, does nothing, and needs no library.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef PIPECHECK_DISABLE
#define PIPECHECK_API static inline
#else
#define PIPECHECK_API
#endif

// The library's enums have 32 bits, also under -fshort-enums.
#ifdef __GNUC__
#define PIPECHECK_ENUM enum __attribute__((mode(SI)))
#else
#define PIPECHECK_ENUM enum
#endif

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming): C has its own conventions.

struct pipecheck_alignment_probe {
  char first;
  void* second;
};
// This fails under -fpack-struct or #pragma pack, which would move the fields of the structs below.
typedef char pipecheck_needs_usual_alignment
    [sizeof(struct pipecheck_alignment_probe) == 2 * sizeof(void*) ? 1 : -1];

typedef PIPECHECK_ENUM pipecheck_status{
    PIPECHECK_OK = 0,
    PIPECHECK_INVALID_ARGUMENT =
        1,                       // A NULL handle, an unknown enum value, a bad endpoint or user.
    PIPECHECK_REFUSED = 2,       // The protocol doesn't allow that device, set or counter.
    PIPECHECK_NO_RESOURCES = 3,  // Memory or threads ran out.
    PIPECHECK_TIMEOUT = 4, PIPECHECK_NO_HOST = 5,
    // These two reach only the error handler.
    PIPECHECK_HOST_ERROR = 6,  // It sent a bad command, fell far behind, or is another user's.
    PIPECHECK_CONNECTION_ERROR = 7,  // Connecting, reading or writing failed. It will try again.
} pipecheck_status;

// Why the calling thread's last failed call failed. Valid until its next one.
PIPECHECK_API const char* pipecheck_last_error(void);

// The profiler.

typedef struct pipecheck_profiler pipecheck_profiler;

typedef PIPECHECK_ENUM pipecheck_timeline_mode{
    PIPECHECK_TIMELINE_STARTS_ON = 0,
    PIPECHECK_TIMELINE_STARTS_OFF = 1,
    PIPECHECK_TIMELINE_NONE = 2,
} pipecheck_timeline_mode;

// What a recording thread does when the host is too slow and the buffers run out.
typedef PIPECHECK_ENUM pipecheck_when_full{
    PIPECHECK_DROP = 0,
    PIPECHECK_BLOCK = 1,
} pipecheck_when_full;

typedef PIPECHECK_ENUM pipecheck_byte_order{
    PIPECHECK_NATIVE_ORDER = 0,
    PIPECHECK_LITTLE_ENDIAN = 1,
    PIPECHECK_BIG_ENDIAN = 2,
} pipecheck_byte_order;

typedef PIPECHECK_ENUM pipecheck_timeline_form{
    PIPECHECK_CURRENT_FORM = 0,
    PIPECHECK_OLD_FORM = 1,  // As Arm NN 20.05 sends it.
} pipecheck_timeline_form;

// For metadata_interval_ms: the metadata is not repeated.
#define PIPECHECK_NEVER UINT32_MAX

typedef struct pipecheck_options {
  // "@name", a socket path or "tcp:HOST:PORT". By default PIPECHECK_ENDPOINT, or else
  // @gatord_namespace.
  const char* endpoint;
  const char* info;
  const char* hardware_version;
  const char* software_version;
  const char* process_name;
  pipecheck_timeline_mode timeline;
  pipecheck_when_full when_full;
  size_t buffer_size;
  size_t buffer_count;
  uint32_t min_period_us;
  // It must not start, stop, destroy or wait for the profiler. PIPECHECK_INVALID_ARGUMENT is for a
  // running total that went back, or a clock without a pair. Without a handler, all but connection
  // errors go to standard error.
  void (*on_error)(pipecheck_status status, const char* message, void* context);
  void* context;  // For each callback of this struct.
  // On a Unix socket, the host must run as this program's user, as root, or as this user: a name or
  // a number. By default PIPECHECK_PEER_USER.
  const char* peer_user;
  pipecheck_byte_order order;
  pipecheck_timeline_form timeline_form;
  uint32_t retry_interval_ms;
  uint32_t metadata_interval_ms;
  uint32_t flush_interval_ms;
  uint32_t stop_timeout_ms;
  size_t max_data_length;
  // Replaces the source of timestamps. It gives nanoseconds, which are sent as they are.
  uint64_t (*clock)(void* context);
  // Replaces the endpoint. It gives a connected stream socket, which the profiler then owns, or -1
  // while there is no host. It is called on the profiler's thread.
  int (*connect_socket)(void* context);
  // Called when the host has changed which counters are selected, or has left, and before any of
  // them is read. Ask pipecheck_counter_selected. It has the limits of a counter's `read`.
  void (*on_selection)(void* context);
} pipecheck_options;

// `options` may be NULL. The profiler is made stopped, and is stopped in a child of fork.
#define pipecheck_create(...) pipecheck_create_sized(sizeof(pipecheck_options), __VA_ARGS__)
PIPECHECK_API pipecheck_status pipecheck_create_sized(size_t options_size,
                                                      const pipecheck_options* options,
                                                      pipecheck_profiler** profiler);
// Stops it, and frees it with all its handles.
PIPECHECK_API void pipecheck_destroy(pipecheck_profiler* profiler);

// While it runs, it connects when a host appears and again after one leaves.
PIPECHECK_API pipecheck_status pipecheck_start(pipecheck_profiler* profiler);
// Sends what is left, unless the host stalls for a second, and hangs up. It may be started again.
PIPECHECK_API pipecheck_status pipecheck_stop(pipecheck_profiler* profiler);

// Waits until a host has acknowledged, selected from the counters that there are now, and has the
// timeline on. A host gets a second for the last two. No other call is a cancellation point.
PIPECHECK_API pipecheck_status pipecheck_wait_for_host(pipecheck_profiler* profiler,
                                                       uint32_t timeout_ms);
// Waits until all that was registered, counted and recorded before the call is written to the
// connection.
PIPECHECK_API pipecheck_status pipecheck_wait_until_sent(pipecheck_profiler* profiler,
                                                         uint32_t timeout_ms);

// What a slow host, or a lack of memory, has cost since the profiler was made.
typedef struct pipecheck_losses {
  uint64_t records;
  uint64_t captures;
  uint64_t totals;  // Running totals that went back, so that an amount is unknown.
} pipecheck_losses;

#define pipecheck_get_losses(...) pipecheck_get_losses_sized(sizeof(pipecheck_losses), __VA_ARGS__)
PIPECHECK_API pipecheck_status pipecheck_get_losses_sized(size_t losses_size,
                                                          pipecheck_profiler* profiler,
                                                          pipecheck_losses* losses);

// Counters.

typedef struct pipecheck_device pipecheck_device;
typedef struct pipecheck_set pipecheck_set;
typedef struct pipecheck_counter pipecheck_counter;

typedef PIPECHECK_ENUM pipecheck_counter_class{
    PIPECHECK_DELTA = 0,
    PIPECHECK_ABSOLUTE = 1,
} pipecheck_counter_class;

typedef PIPECHECK_ENUM pipecheck_interpolation{
    PIPECHECK_LINEAR = 0,
    PIPECHECK_STEP = 1,
} pipecheck_interpolation;

// All text is ASCII. The category and units hold only letters, digits and _.
typedef struct pipecheck_counter_spec {
  const char* category;
  const char* name;
  const char* description;
  const char* units;
  pipecheck_counter_class counter_class;
  pipecheck_interpolation interpolation;
  double multiplier;               // 1 by default.
  const pipecheck_device* device;  // The counter has one value for each of its cores.
  const pipecheck_set* set;
  // The width of the register whose values go to pipecheck_counter_set or come from `read`. A
  // running total that goes back has then wrapped. With 0, it is reported as an error and a loss.
  uint32_t bits;
  // Gives what you would give to pipecheck_counter_set. It is called only for a selected core,
  // before each sample and often enough to see each wrap, on the profiler's thread or in
  // pipecheck_before_job and pipecheck_after_job. No two calls of this and on_selection overlap,
  // and they must not call those two, nor stop, destroy or wait for the profiler.
  uint64_t (*read)(void* context, uint32_t core);
  void* context;
} pipecheck_counter_spec;

PIPECHECK_API pipecheck_status pipecheck_add_device(pipecheck_profiler* profiler, const char* name,
                                                    uint16_t cores, pipecheck_device** device);
// `count` is how many of its counters the host should select at once.
PIPECHECK_API pipecheck_status pipecheck_add_set(pipecheck_profiler* profiler, const char* name,
                                                 uint16_t count, pipecheck_set** set);
#define pipecheck_add_counter(...) \
  pipecheck_add_counter_sized(sizeof(pipecheck_counter_spec), __VA_ARGS__)
PIPECHECK_API pipecheck_status pipecheck_add_counter_sized(size_t spec_size,
                                                           pipecheck_profiler* profiler,
                                                           const pipecheck_counter_spec* spec,
                                                           pipecheck_counter** counter);

// These take no lock. A NULL counter, or a core that it lacks, is ignored.
PIPECHECK_API void pipecheck_counter_add(pipecheck_counter* counter, uint64_t amount,
                                         uint32_t core);
// For an absolute counter, which must not go below zero.
PIPECHECK_API void pipecheck_counter_subtract(pipecheck_counter* counter, uint64_t amount,
                                              uint32_t core);
// For a delta counter the value is a running total from 0, such as a hardware register's. Give a
// core's totals in the order of their reading, and at least once for each wrap.
PIPECHECK_API void pipecheck_counter_set(pipecheck_counter* counter, uint64_t value, uint32_t core);
// Makes `total` the one that the next counts from: after you have reset the register, or left its
// totals out while it was not selected.
PIPECHECK_API void pipecheck_counter_rebase(pipecheck_counter* counter, uint64_t total,
                                            uint32_t core);
// Non-zero while a host wants its values, periodically or for a job.
PIPECHECK_API int pipecheck_counter_selected(const pipecheck_counter* counter, uint32_t core);

// If the host has selected counters for this object, these send their values.
PIPECHECK_API pipecheck_status pipecheck_before_job(pipecheck_profiler* profiler,
                                                    uint64_t object_id);
PIPECHECK_API pipecheck_status pipecheck_after_job(pipecheck_profiler* profiler,
                                                   uint64_t object_id);

// The timeline's structure, which is kept and sent to each host.

// Plain values, valid only with the profiler that gave them. All zero, or NULL, means none.
typedef struct pipecheck_entity {
  uint64_t opaque[4];
} pipecheck_entity;
typedef struct pipecheck_event_class {
  uint64_t opaque;
} pipecheck_event_class;
// A row of a viewer, such as a core or a queue.
typedef struct pipecheck_track {
  uint64_t opaque[2];
} pipecheck_track;

typedef PIPECHECK_ENUM pipecheck_link_kind{
    PIPECHECK_CHILD = 0,         // The tail is a child of the head.
    PIPECHECK_CONNECTION = 1,    // The head feeds the tail.
    PIPECHECK_EXECUTION_OF = 2,  // The tail is an execution of the head.
    PIPECHECK_DATA = 3,
} pipecheck_link_kind;

// Hosts know the types "network", "layer" and "workload".
PIPECHECK_API pipecheck_status pipecheck_add_entity(pipecheck_profiler* profiler, const char* name,
                                                    const char* type,
                                                    const pipecheck_entity* parent,
                                                    pipecheck_entity* entity);
// Its children and links go too.
PIPECHECK_API pipecheck_status pipecheck_remove_entity(pipecheck_profiler* profiler,
                                                       const pipecheck_entity* entity);
PIPECHECK_API pipecheck_status pipecheck_add_event_class(pipecheck_profiler* profiler,
                                                         const char* name,
                                                         pipecheck_event_class* event_class);
PIPECHECK_API pipecheck_status pipecheck_add_track(pipecheck_profiler* profiler, const char* name,
                                                   pipecheck_track* track);
// These two are records if they involve an entity from pipecheck_begin.
PIPECHECK_API pipecheck_status pipecheck_add_property(pipecheck_profiler* profiler,
                                                      const pipecheck_entity* entity,
                                                      const char* key, const char* value);
PIPECHECK_API pipecheck_status pipecheck_link(pipecheck_profiler* profiler,
                                              const pipecheck_entity* head,
                                              const pipecheck_entity* tail,
                                              pipecheck_link_kind kind);

// The timeline's records. It is no error if one is left out because no host wants it, or dropped.

// A time is nanoseconds of CLOCK_MONOTONIC, or this.
#define PIPECHECK_NOW UINT64_C(0)

// Non-zero while a host is taking records.
PIPECHECK_API int pipecheck_timeline_enabled(const pipecheck_profiler* profiler);

// Declares an entity of `type`, such as "inference" or "workload_execution", and records its start.
// It is quickest if the type is a literal of at most 23 characters.
PIPECHECK_API pipecheck_status pipecheck_begin(pipecheck_profiler* profiler, const char* type,
                                               const pipecheck_entity* execution_of,
                                               const pipecheck_entity* parent, uint64_t time,
                                               pipecheck_entity* scope);
// The same, with the track's name as its property "track".
PIPECHECK_API pipecheck_status pipecheck_begin_on(pipecheck_profiler* profiler,
                                                  const pipecheck_track* track, const char* type,
                                                  const pipecheck_entity* execution_of,
                                                  const pipecheck_entity* parent, uint64_t time,
                                                  pipecheck_entity* scope);
// Records its end, and sets `scope` to none.
PIPECHECK_API pipecheck_status pipecheck_end(pipecheck_profiler* profiler, pipecheck_entity* scope,
                                             uint64_t time);
PIPECHECK_API pipecheck_status pipecheck_record(pipecheck_profiler* profiler,
                                                const pipecheck_entity* entity,
                                                pipecheck_event_class event_class, uint64_t time);
// The same, but gives 0 if the event was left out or dropped.
PIPECHECK_API int pipecheck_try_record(pipecheck_profiler* profiler, const pipecheck_entity* entity,
                                       pipecheck_event_class event_class, uint64_t time);

// Work that waits in a queue and then runs. It is sent as two scopes: one of the type "queued",
// which feeds one of its own type. Any thread may make the next call, but only one at a time.
typedef struct pipecheck_job {
  pipecheck_entity scope;  // The wait, and then the run. Use it as a parent, or give it properties.
  uint64_t opaque[16];
} pipecheck_job;

// Begins the wait on the track `queue`. The next three arguments are those of the run.
PIPECHECK_API pipecheck_status pipecheck_job_queue(pipecheck_profiler* profiler,
                                                   const pipecheck_track* queue, const char* type,
                                                   const pipecheck_entity* execution_of,
                                                   const pipecheck_entity* parent, uint64_t time,
                                                   pipecheck_job* job);
// Ends the wait, and begins the run on `track`.
PIPECHECK_API pipecheck_status pipecheck_job_start(pipecheck_profiler* profiler, pipecheck_job* job,
                                                   const pipecheck_track* track, uint64_t time);
// Ends the run, or the wait of a job that never started, and sets `job` to none.
PIPECHECK_API pipecheck_status pipecheck_job_end(pipecheck_profiler* profiler, pipecheck_job* job,
                                                 uint64_t time);

// A device's own clock. Each of these calls takes a lock.

typedef struct pipecheck_clock pipecheck_clock;

// `hz` is its nominal rate, within 5%; the true one is measured. It wraps at `bits`; 0 means 64.
PIPECHECK_API pipecheck_status pipecheck_add_clock(pipecheck_profiler* profiler, double hz,
                                                   uint32_t bits, pipecheck_clock** clock);
// Says that it read `ticks` at `time`. Give a pair before the first pipecheck_clock_time, about
// once a second while the device works, and after its clock was stopped or reset.
PIPECHECK_API void pipecheck_clock_sync(pipecheck_clock* clock, uint64_t ticks, uint64_t time);
// When it last read `ticks`, for any call that takes a time. That must be less than 7/8 of a wrap
// ago. Later ticks never give an earlier time, and none gives a time in the future.
PIPECHECK_API uint64_t pipecheck_clock_time(pipecheck_clock* clock, uint64_t ticks);

// Only for inline.h.
struct pipecheck_lane_cache;
PIPECHECK_API void pipecheck_fill_lane_cache(struct pipecheck_lane_cache* cache);

// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}
#endif

#if defined(PIPECHECK_DISABLE)
#include "pipecheck/c/disabled.h"
#elif defined(__GNUC__) && defined(__LP64__) && !defined(PIPECHECK_DEFINING_CALLS)
#include "pipecheck/c/inline.h"
#endif
