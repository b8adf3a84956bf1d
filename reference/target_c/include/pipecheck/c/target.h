// The reference target for programs in C99 or later. docs/target-library.md is its manual.
//
// Every call is safe from many threads, except pipecheck_destroy. Text is copied, and NULL text
// means empty. In a struct, a field left zero has its default. A call that fails sets its result
// to NULL or to no entity, and either is safe to pass on.
//
// Structs may gain fields at their end. So a call that takes one is a macro, which passes the size
// that the program was compiled with to a function NAME_sized. Leave that first argument out.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTBEGIN(readability-identifier-naming): C has its own conventions.

typedef enum pipecheck_status {
  PIPECHECK_OK = 0,
  PIPECHECK_INVALID_ARGUMENT = 1,  // A NULL handle, an unknown enum value, a bad endpoint or user.
  PIPECHECK_REFUSED = 2,           // The protocol doesn't allow that device, set or counter.
  PIPECHECK_NO_RESOURCES = 3,      // Memory or threads ran out.
  PIPECHECK_TIMEOUT = 4,
  PIPECHECK_NO_HOST = 5,
  // These two reach only the error handler.
  PIPECHECK_HOST_ERROR = 6,        // It sent a bad command, fell far behind, or is another user's.
  PIPECHECK_CONNECTION_ERROR = 7,  // Connecting, reading or writing failed. It will try again.
} pipecheck_status;

// Why the calling thread's last failed call failed. Valid until its next one.
const char* pipecheck_last_error(void);

// The profiler.

typedef struct pipecheck_profiler pipecheck_profiler;

typedef enum pipecheck_timeline_mode {
  PIPECHECK_TIMELINE_STARTS_ON = 0,
  PIPECHECK_TIMELINE_STARTS_OFF = 1,
  PIPECHECK_TIMELINE_NONE = 2,
} pipecheck_timeline_mode;

// What a recording thread does when the host is too slow and the buffers run out.
typedef enum pipecheck_when_full {
  PIPECHECK_DROP = 0,
  PIPECHECK_BLOCK = 1,
} pipecheck_when_full;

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
  // Called on the profiler's threads. It must not start, stop, destroy or wait for the profiler.
  // Without one, host errors go to standard error.
  void (*on_error)(pipecheck_status status, const char* message, void* context);
  void* context;
  // On a Unix socket, the host must run as this program's user, as root, or as this user: a name or
  // a number. By default PIPECHECK_PEER_USER.
  const char* peer_user;
} pipecheck_options;

// `options` may be NULL. The profiler is made stopped, and is stopped in a child of fork.
#define pipecheck_create(...) pipecheck_create_sized(sizeof(pipecheck_options), __VA_ARGS__)
pipecheck_status pipecheck_create_sized(size_t options_size, const pipecheck_options* options,
                                        pipecheck_profiler** profiler);
// Stops it, and frees it with all its handles.
void pipecheck_destroy(pipecheck_profiler* profiler);

// While it runs, it connects when a host appears and again after one leaves.
pipecheck_status pipecheck_start(pipecheck_profiler* profiler);
// Sends what is left, for at most a second, and hangs up. It may be started again.
pipecheck_status pipecheck_stop(pipecheck_profiler* profiler);

pipecheck_status pipecheck_wait_for_host(pipecheck_profiler* profiler, uint32_t timeout_ms);
// Waits until all that was registered, counted and recorded before the call is written to the
// connection.
pipecheck_status pipecheck_wait_until_sent(pipecheck_profiler* profiler, uint32_t timeout_ms);

// What a slow host, or a lack of memory, has cost since the profiler was made.
typedef struct pipecheck_losses {
  uint64_t records;
  uint64_t captures;
} pipecheck_losses;

#define pipecheck_get_losses(...) pipecheck_get_losses_sized(sizeof(pipecheck_losses), __VA_ARGS__)
pipecheck_status pipecheck_get_losses_sized(size_t losses_size, pipecheck_profiler* profiler,
                                            pipecheck_losses* losses);

// Counters.

typedef struct pipecheck_device pipecheck_device;
typedef struct pipecheck_set pipecheck_set;
typedef struct pipecheck_counter pipecheck_counter;

typedef enum pipecheck_counter_class {
  PIPECHECK_DELTA = 0,
  PIPECHECK_ABSOLUTE = 1,
} pipecheck_counter_class;

typedef enum pipecheck_interpolation {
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
} pipecheck_counter_spec;

pipecheck_status pipecheck_add_device(pipecheck_profiler* profiler, const char* name,
                                      uint16_t cores, pipecheck_device** device);
// `count` is how many of its counters the host should select at once.
pipecheck_status pipecheck_add_set(pipecheck_profiler* profiler, const char* name, uint16_t count,
                                   pipecheck_set** set);
#define pipecheck_add_counter(...) \
  pipecheck_add_counter_sized(sizeof(pipecheck_counter_spec), __VA_ARGS__)
pipecheck_status pipecheck_add_counter_sized(size_t spec_size, pipecheck_profiler* profiler,
                                             const pipecheck_counter_spec* spec,
                                             pipecheck_counter** counter);

// These take no lock. A NULL counter, or a core that it lacks, is ignored.
void pipecheck_counter_add(pipecheck_counter* counter, uint64_t amount, uint32_t core);
// For an absolute counter, which must not go below zero.
void pipecheck_counter_subtract(pipecheck_counter* counter, uint64_t amount, uint32_t core);
// For a delta counter the value is a running total, such as a hardware register's.
void pipecheck_counter_set(pipecheck_counter* counter, uint64_t value, uint32_t core);

// If the host has selected counters for this object, these send their values.
pipecheck_status pipecheck_before_job(pipecheck_profiler* profiler, uint64_t object_id);
pipecheck_status pipecheck_after_job(pipecheck_profiler* profiler, uint64_t object_id);

// The timeline's structure, which is kept and sent to each host.

// Plain values, valid only with the profiler that gave them. All zero, or NULL, means none.
typedef struct pipecheck_entity {
  uint64_t opaque[4];
} pipecheck_entity;
typedef struct pipecheck_event_class {
  uint64_t opaque;
} pipecheck_event_class;

typedef enum pipecheck_link_kind {
  PIPECHECK_CHILD = 0,         // The tail is a child of the head.
  PIPECHECK_CONNECTION = 1,    // The head feeds the tail.
  PIPECHECK_EXECUTION_OF = 2,  // The tail is an execution of the head.
  PIPECHECK_DATA = 3,
} pipecheck_link_kind;

// Hosts know the types "network", "layer" and "workload".
pipecheck_status pipecheck_add_entity(pipecheck_profiler* profiler, const char* name,
                                      const char* type, const pipecheck_entity* parent,
                                      pipecheck_entity* entity);
// Its children and links go too.
pipecheck_status pipecheck_remove_entity(pipecheck_profiler* profiler,
                                         const pipecheck_entity* entity);
pipecheck_status pipecheck_add_event_class(pipecheck_profiler* profiler, const char* name,
                                           pipecheck_event_class* event_class);
// These two are records if they involve an entity from pipecheck_begin.
pipecheck_status pipecheck_add_property(pipecheck_profiler* profiler,
                                        const pipecheck_entity* entity, const char* key,
                                        const char* value);
pipecheck_status pipecheck_link(pipecheck_profiler* profiler, const pipecheck_entity* head,
                                const pipecheck_entity* tail, pipecheck_link_kind kind);

// The timeline's records. It is no error if one is left out because no host wants it, or dropped.

// A time is nanoseconds of CLOCK_MONOTONIC, or this.
#define PIPECHECK_NOW UINT64_C(0)

// Non-zero while a host is taking records.
int pipecheck_timeline_enabled(const pipecheck_profiler* profiler);

// Declares an entity of `type`, such as "inference" or "workload_execution", and records its start.
pipecheck_status pipecheck_begin(pipecheck_profiler* profiler, const char* type,
                                 const pipecheck_entity* execution_of,
                                 const pipecheck_entity* parent, uint64_t time,
                                 pipecheck_entity* scope);
// Records its end, and sets `scope` to none.
pipecheck_status pipecheck_end(pipecheck_profiler* profiler, pipecheck_entity* scope,
                               uint64_t time);
pipecheck_status pipecheck_record(pipecheck_profiler* profiler, const pipecheck_entity* entity,
                                  pipecheck_event_class event_class, uint64_t time);

// NOLINTEND(readability-identifier-naming)

#ifdef __cplusplus
}
#endif
