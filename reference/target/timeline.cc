#include "pipecheck/target/timeline.h"

#include <new>

#include "reference/target/recorder.h"

namespace pipecheck::target {
namespace {

template <typename Add>
void OrDrop(Recorder& recorder, Add add) try {
  add();
} catch (const std::bad_alloc&) {
  recorder.CountDrop();
}

}  // namespace

void Scope::RecordEnd(std::optional<TimePoint> time) {
  Recorder& recorder = *std::exchange(recorder_, nullptr);
  recorder.Record(entity_, kEndOfLife,
                  time ? recorder.clock().FromProgram(*time) : recorder.clock().Now());
}

Timeline::Timeline(Recorder& recorder) : recorder_(&recorder), epoch_(&recorder.epoch()) {}

LabelRef Timeline::AddLabel(std::string_view text) {
  LabelRef label;
  OrDrop(*recorder_, [&] { label.guid_ = recorder_->structure().AddLabel(text); });
  return label;
}

EventClassRef Timeline::AddEventClass(std::string_view name) {
  EventClassRef event_class;
  OrDrop(*recorder_, [&] { event_class.guid_ = recorder_->structure().AddEventClass(name); });
  return event_class;
}

EntityRef Timeline::AddEntity(const EntitySpec& spec) {
  EntityRef entity;
  OrDrop(*recorder_, [&] { entity = recorder_->structure().AddEntity(spec); });
  return entity;
}

void Timeline::Remove(const EntityRef& entity) { recorder_->structure().Remove(entity); }

void Timeline::AddProperty(const EntityRef& entity, std::string_view key, std::string_view value) {
  OrDrop(*recorder_, [&] { recorder_->AddProperty(entity, key, value); });
}

void Timeline::Link(const EntityRef& head, const EntityRef& tail, LinkKind kind) {
  OrDrop(*recorder_, [&] { recorder_->Link(head, tail, kind); });
}

void Timeline::Commit() { recorder_->WakeSender(); }

Scope Timeline::RecordBegin(std::string_view type, const EntityRef& execution_of,
                            const EntityRef& parent, std::optional<TimePoint> time) {
  LabelRef label;
  label.guid_ = recorder_->FindLabel(type);
  if (label.guid_ != 0) return RecordBegin(label, execution_of, parent, time);
  recorder_->CountDrop();
  return {};
}

Scope Timeline::RecordBegin(LabelRef type, const EntityRef& execution_of, const EntityRef& parent,
                            std::optional<TimePoint> time) {
  const WireClock& clock = recorder_->clock();
  return {*recorder_, recorder_->Begin(type.guid(), execution_of, parent,
                                       time ? clock.FromProgram(*time) : clock.Now())};
}

bool Timeline::RecordEvent(const EntityRef& entity, EventClassRef event_class) {
  return recorder_->Record(entity, event_class.guid(), recorder_->clock().Now());
}

bool Timeline::RecordEvent(const EntityRef& entity, EventClassRef event_class, TimePoint time) {
  return recorder_->Record(entity, event_class.guid(), recorder_->clock().FromProgram(time));
}

}  // namespace pipecheck::target
