// The timeline under PIPECHECK_DISABLE. timeline.h includes this.
#pragma once

#include "pipecheck/target/timeline.h"

namespace PIPECHECK_TARGET {

inline void Scope::RecordEnd(Gate&, const EntityRef&, std::optional<TimePoint>) noexcept {}

inline void Job::Start(Track, std::optional<TimePoint>) {}
inline void Job::End(std::optional<TimePoint>) {}

inline LabelRef Timeline::AddLabel(std::string_view) { return {}; }
inline EventClassRef Timeline::AddEventClass(std::string_view) { return {}; }
inline Track Timeline::AddTrack(std::string_view) { return {}; }
inline EntityRef Timeline::AddEntity(const EntitySpec&) { return {}; }
inline void Timeline::Remove(const EntityRef&) {}
inline void Timeline::AddProperty(const EntityRef&, std::string_view, std::string_view) {}
inline void Timeline::Link(const EntityRef&, const EntityRef&, LinkKind) {}
inline void Timeline::Commit() {}
inline Job Timeline::Queue(Track, std::string_view, const EntityRef&, const EntityRef&,
                           std::optional<TimePoint>) {
  return {};
}
inline EntityRef Timeline::RecordBegin(std::string_view, const EntityRef&, const EntityRef&,
                                       std::optional<TimePoint>, Track) noexcept {
  return {};
}
inline EntityRef Timeline::RecordBegin(LabelRef, const EntityRef&, const EntityRef&,
                                       std::optional<TimePoint>) noexcept {
  return {};
}
inline bool Timeline::RecordEvent(const EntityRef&, EventClassRef) { return false; }
inline bool Timeline::RecordEvent(const EntityRef&, EventClassRef, TimePoint) { return false; }

}  // namespace PIPECHECK_TARGET
