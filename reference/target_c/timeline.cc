#include <bit>
#include <cstring>
#include <type_traits>

#include "reference/target/recorder.h"
#include "reference/target_c/boundary.h"

using namespace pipecheck;
using namespace pipecheck::target;
using namespace pipecheck::target_c;

namespace {

static_assert(std::is_trivially_copyable_v<EntityRef>);
static_assert(sizeof(EntityRef) <= sizeof(pipecheck_entity));

EntityRef ToRef(const pipecheck_entity* entity) {
  EntityRef ref;
  if (entity != nullptr) std::memcpy(static_cast<void*>(&ref), entity, sizeof ref);
  return ref;
}

void StoreRef(const EntityRef& ref, pipecheck_entity& entity) {
  std::memcpy(&entity, &ref, sizeof ref);
}

Track ToTrack(const pipecheck_track* track) {
  return track != nullptr ? std::bit_cast<Track>(*track) : Track();
}

static_assert(std::is_trivially_copyable_v<JobState>);
static_assert(sizeof(JobState) <= sizeof(pipecheck_job::opaque));

JobState ToState(const pipecheck_job& job) {
  JobState state;
  std::memcpy(static_cast<void*>(&state), job.opaque, sizeof state);
  return state;
}

void StoreState(const JobState& state, pipecheck_job& job) {
  std::memcpy(job.opaque, &state, sizeof state);
  StoreRef(state.scope, job.scope);
}

Recorder& RecorderOf(pipecheck_profiler* profiler) {
  return Recorder::Of(Need(profiler, "profiler").timeline);
}

}  // namespace

pipecheck_status pipecheck_add_entity(pipecheck_profiler* profiler, const char* name,
                                      const char* type, const pipecheck_entity* parent,
                                      pipecheck_entity* entity) {
  return Guard([&] {
    const EntitySpec spec{.name = Text(name), .type = Text(type), .parent = ToRef(parent)};
    Need(entity, "entity") = {};
    const EntityRef added = Need(profiler, "profiler").timeline.AddEntity(spec);
    StoreRef(added, *entity);
    return added.guid() != 0 ? PIPECHECK_OK : Fail(PIPECHECK_NO_RESOURCES, kOutOfMemory);
  });
}

pipecheck_status pipecheck_remove_entity(pipecheck_profiler* profiler,
                                         const pipecheck_entity* entity) {
  return Guard([&] {
    Need(profiler, "profiler").timeline.Remove(ToRef(entity));
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_add_event_class(pipecheck_profiler* profiler, const char* name,
                                           pipecheck_event_class* event_class) {
  return Guard([&] {
    Need(event_class, "event_class") = {};
    *event_class = std::bit_cast<pipecheck_event_class>(
        Need(profiler, "profiler").timeline.AddEventClass(Text(name)));
    return event_class->opaque != 0 ? PIPECHECK_OK : Fail(PIPECHECK_NO_RESOURCES, kOutOfMemory);
  });
}

pipecheck_status pipecheck_add_track(pipecheck_profiler* profiler, const char* name,
                                     pipecheck_track* track) {
  return Guard([&] {
    Need(track, "track") = {};
    const Track added = Need(profiler, "profiler").timeline.AddTrack(Text(name));
    *track = std::bit_cast<pipecheck_track>(added);
    return added.guid() != 0 ? PIPECHECK_OK : Fail(PIPECHECK_NO_RESOURCES, kOutOfMemory);
  });
}

pipecheck_status pipecheck_add_property(pipecheck_profiler* profiler,
                                        const pipecheck_entity* entity, const char* key,
                                        const char* value) {
  return Guard([&] {
    Need(profiler, "profiler").timeline.AddProperty(ToRef(entity), Text(key), Text(value));
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_link(pipecheck_profiler* profiler, const pipecheck_entity* head,
                                const pipecheck_entity* tail, pipecheck_link_kind kind) {
  return Guard([&] {
    Need(profiler, "profiler")
        .timeline.Link(ToRef(head), ToRef(tail), ToTwin(kind, LinkKind::kData, "kind"));
    return PIPECHECK_OK;
  });
}

int pipecheck_timeline_enabled(const pipecheck_profiler* profiler) {
  return profiler != nullptr && profiler->timeline.enabled() ? 1 : 0;
}

pipecheck_status pipecheck_begin(pipecheck_profiler* profiler, const char* type,
                                 const pipecheck_entity* execution_of,
                                 const pipecheck_entity* parent, uint64_t time,
                                 pipecheck_entity* scope) {
  return pipecheck_begin_on(profiler, nullptr, type, execution_of, parent, time, scope);
}

pipecheck_status pipecheck_begin_on(pipecheck_profiler* profiler, const pipecheck_track* track,
                                    const char* type, const pipecheck_entity* execution_of,
                                    const pipecheck_entity* parent, uint64_t time,
                                    pipecheck_entity* scope) {
  return Guard([&] {
    const EntityRef of = ToRef(execution_of);
    const EntityRef within = ToRef(parent);
    Need(scope, "scope") = {};
    Recorder& recorder = RecorderOf(profiler);
    if (recorder.Load() != 0)
      StoreRef(recorder.Begin(Text(type), of, within, ToTime(time), ToTrack(track)), *scope);
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_end(pipecheck_profiler* profiler, pipecheck_entity* scope,
                               uint64_t time) {
  return Guard([&] {
    RecorderOf(profiler).Record(ToRef(scope), kEndOfLife, ToTime(time));
    if (scope != nullptr) *scope = {};
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_record(pipecheck_profiler* profiler, const pipecheck_entity* entity,
                                  pipecheck_event_class event_class, uint64_t time) {
  return Guard([&] {
    RecorderOf(profiler).Record(ToRef(entity), event_class.opaque, ToTime(time));
    return PIPECHECK_OK;
  });
}

int pipecheck_try_record(pipecheck_profiler* profiler, const pipecheck_entity* entity,
                         pipecheck_event_class event_class, uint64_t time) {
  return profiler != nullptr &&
                 RecorderOf(profiler).Record(ToRef(entity), event_class.opaque, ToTime(time))
             ? 1
             : 0;
}

pipecheck_status pipecheck_job_queue(pipecheck_profiler* profiler, const pipecheck_track* queue,
                                     const char* type, const pipecheck_entity* execution_of,
                                     const pipecheck_entity* parent, uint64_t time,
                                     pipecheck_job* job) {
  return Guard([&] {
    JobState state{ToRef(execution_of), ToRef(parent)};
    Need(job, "job") = {};
    Recorder& recorder = RecorderOf(profiler);
    if (recorder.Load() == 0) return PIPECHECK_OK;
    state.Queue(recorder, ToTrack(queue), Text(type), ToTime(time));
    StoreState(state, *job);
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_job_start(pipecheck_profiler* profiler, pipecheck_job* job,
                                     const pipecheck_track* track, uint64_t time) {
  return Guard([&] {
    Recorder& recorder = RecorderOf(profiler);
    if (job == nullptr) return PIPECHECK_OK;
    JobState state = ToState(*job);
    state.Start(recorder, ToTrack(track), ToTime(time));
    StoreState(state, *job);
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_job_end(pipecheck_profiler* profiler, pipecheck_job* job,
                                   uint64_t time) {
  return Guard([&] {
    Recorder& recorder = RecorderOf(profiler);
    if (job != nullptr) ToState(std::exchange(*job, {})).End(recorder, ToTime(time));
    return PIPECHECK_OK;
  });
}

void pipecheck_fill_lane_cache(pipecheck_lane_cache* cache) { *cache = *pipecheck_cached_lane(); }
