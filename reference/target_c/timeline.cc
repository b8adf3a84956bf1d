#include <array>
#include <bit>
#include <cstddef>
#include <cstring>
#include <new>
#include <optional>
#include <type_traits>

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

std::optional<TimePoint> ToTime(uint64_t time) {
  if (time == PIPECHECK_NOW) return std::nullopt;
  return TimePoint(Duration(static_cast<Duration::rep>(time)));
}

void RecordAt(Timeline& timeline, const EntityRef& entity, EventClassRef event_class,
              uint64_t time) {
  if (const auto given = ToTime(time)) {
    timeline.Record(entity, event_class, *given);
  } else {
    timeline.Record(entity, event_class);
  }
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
  return Guard([&] {
    const EntityRef of = ToRef(execution_of);
    const EntityRef within = ToRef(parent);
    Need(scope, "scope") = {};
    Timeline& timeline = Need(profiler, "profiler").timeline;
    if (!timeline.enabled()) return PIPECHECK_OK;
    // Never destroyed, because that would record the end, which is pipecheck_end's job.
    alignas(Scope) std::array<std::byte, sizeof(Scope)> storage;
    const Scope* begun =
        new (storage.data()) Scope(timeline.Begin(Text(type), of, within, ToTime(time)));
    StoreRef(begun->entity(), *scope);
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_end(pipecheck_profiler* profiler, pipecheck_entity* scope,
                               uint64_t time) {
  return Guard([&] {
    auto& self = Need(profiler, "profiler");
    RecordAt(self.timeline, ToRef(scope), self.end_of_life, time);
    if (scope != nullptr) *scope = {};
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_record(pipecheck_profiler* profiler, const pipecheck_entity* entity,
                                  pipecheck_event_class event_class, uint64_t time) {
  return Guard([&] {
    RecordAt(Need(profiler, "profiler").timeline, ToRef(entity),
             std::bit_cast<EventClassRef>(event_class), time);
    return PIPECHECK_OK;
  });
}
