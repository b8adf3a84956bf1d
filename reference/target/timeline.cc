#include "pipecheck/target/timeline.h"

#include <new>

#include "reference/target/recorder.h"

namespace pipecheck::target {
namespace {

// What `add` gives, or none if there is no memory for it.
template <typename Add>
auto OrDrop(Timeline& timeline, Add add) {
  Recorder& recorder = Recorder::Of(timeline);
  try {
    return add(recorder);
  } catch (const std::bad_alloc&) {
    recorder.CountDrop();
    return decltype(add(recorder))();
  }
}

}  // namespace

void Scope::RecordEnd(Gate& gate, const EntityRef& entity, std::optional<TimePoint> time) noexcept {
  Recorder::Of(gate).Record(entity, kEndOfLife, time);
}

Timeline::Timeline(Recorder& recorder) : gate_(&recorder) {}

LabelRef Timeline::AddLabel(std::string_view text) {
  LabelRef label;
  label.guid_ =
      OrDrop(*this, [&](Recorder& recorder) { return recorder.structure().AddLabel(text); });
  return label;
}

EventClassRef Timeline::AddEventClass(std::string_view name) {
  EventClassRef event_class;
  event_class.guid_ =
      OrDrop(*this, [&](Recorder& recorder) { return recorder.structure().AddEventClass(name); });
  return event_class;
}

Track Timeline::AddTrack(std::string_view name) {
  Track track;
  track.key_ = AddLabel("track").guid();
  if (track.key_ != 0) track.name_ = AddLabel(name).guid();
  return track;
}

EntityRef Timeline::AddEntity(const EntitySpec& spec) {
  return OrDrop(*this, [&](Recorder& recorder) { return recorder.structure().AddEntity(spec); });
}

void Timeline::Remove(const EntityRef& entity) { Recorder::Of(*this).structure().Remove(entity); }

void Timeline::AddProperty(const EntityRef& entity, std::string_view key, std::string_view value) {
  OrDrop(*this, [&](Recorder& recorder) { recorder.AddProperty(entity, key, value); });
}

void Timeline::Link(const EntityRef& head, const EntityRef& tail, LinkKind kind) {
  OrDrop(*this, [&](Recorder& recorder) { recorder.Link(head, tail, kind); });
}

void Timeline::Commit() { Recorder::Of(*this).WakeSender(); }

EntityRef Timeline::RecordBegin(std::string_view type, const EntityRef& execution_of,
                                const EntityRef& parent, std::optional<TimePoint> time,
                                Track track) noexcept {
  return Recorder::Of(*this).Begin(type, execution_of, parent, time, track);
}

EntityRef Timeline::RecordBegin(LabelRef type, const EntityRef& execution_of,
                                const EntityRef& parent, std::optional<TimePoint> time) noexcept {
  return Recorder::Of(*this).Begin(type.guid(), execution_of, parent, time, {});
}

[[gnu::flatten]] bool Timeline::RecordEvent(const EntityRef& entity, EventClassRef event_class) {
  return Recorder::Of(*this).Record(entity, event_class.guid(), std::nullopt);
}

[[gnu::flatten]] bool Timeline::RecordEvent(const EntityRef& entity, EventClassRef event_class,
                                            TimePoint time) {
  return Recorder::Of(*this).Record(entity, event_class.guid(), time);
}

}  // namespace pipecheck::target
