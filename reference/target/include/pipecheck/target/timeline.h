// What a program is made of, and when each part ran.
//
// *Structure* (labels, event classes, entities and their links) is kept, never dropped, and sent
// again each time a host switches the timeline on. Adding to it takes a lock.
//
// *Records* (scopes, events, and links to scopes) exist only while the timeline is on. Each goes
// whole into a buffer of the calling thread, with no allocation, lock or system call until that
// buffer is full. Nothing ever refers to a scope that the host was not told of: its events are left
// out, and its children are recorded without their link to it.
//
// No call throws. What there is no memory for is dropped and counted, and its ref means none.
//
// Every call is safe from many threads. Text other than ASCII is sent as \xNN, and a label is cut
// to fit max_data_length. Refs and scopes must not be used after their profiler is destroyed.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "pipecheck/transport/clock.h"
#include "pipecheck/wire/timeline.h"

namespace pipecheck::target {

class Recorder;
class Structure;
class Timeline;

class LabelRef {
 public:
  Guid guid() const { return guid_; }

 private:
  friend class Timeline;
  Guid guid_ = 0;
};

class EventClassRef {
 public:
  Guid guid() const { return guid_; }

 private:
  friend class Timeline;
  Guid guid_ = 0;
};

// An entity of the structure, or a scope's. A default one means none.
class EntityRef {
 public:
  Guid guid() const { return guid_; }

 private:
  friend class Recorder;
  friend class Structure;
  Guid guid_ = 0;
  const std::atomic<Guid>* presence_ = nullptr;  // Structure: holds guid_ until it is removed.
  std::uint64_t epoch_ = 0;                      // A scope: the activation that it began in,
  std::uint32_t lane_ = 0;                       // and the thread.
};

struct EntitySpec {
  std::string_view name{};
  std::string_view type{};  // Hosts know "network", "layer" and "workload".
  EntityRef parent{};       // An entity of the structure.
};

// Reads "the tail is a child of the head", "the head feeds the tail", "the tail is an execution of
// the head". kData is the protocol's data link; the others are retention links.
enum class LinkKind : std::uint8_t { kChild, kConnection, kExecutionOf, kData };

// An entity that lives from Timeline::Begin to End, or to the end of its C++ scope.
class [[nodiscard]] Scope {
 public:
  Scope() = default;
  Scope(Scope&& other) noexcept
      : recorder_(std::exchange(other.recorder_, nullptr)), entity_(other.entity_) {}
  Scope& operator=(Scope&& other) noexcept {
    End();
    recorder_ = std::exchange(other.recorder_, nullptr);
    entity_ = other.entity_;
    return *this;
  }
  ~Scope() { End(); }

  // Only the first call counts. Any thread may make it.
  void End(std::optional<TimePoint> time = std::nullopt) {
    if (recorder_ != nullptr) RecordEnd(time);
  }

  const EntityRef& entity() const { return entity_; }

 private:
  friend class Timeline;
  Scope(Recorder& recorder, const EntityRef& entity) : recorder_(&recorder), entity_(entity) {}
  void RecordEnd(std::optional<TimePoint> time);

  Recorder* recorder_ = nullptr;
  EntityRef entity_;
};

// Get it from Profiler::timeline().
class Timeline {
 public:
  explicit Timeline(Recorder& recorder);

  // Whether a host is taking records now.
  bool enabled() const { return epoch_->load(std::memory_order_relaxed) != 0; }

  // The same text gives the same label or class. Both last as long as the profiler.
  LabelRef AddLabel(std::string_view text);
  EventClassRef AddEventClass(std::string_view name);

  EntityRef AddEntity(const EntitySpec& spec = {});
  // Takes an entity out of the structure, with its links and the entities that have it as parent.
  // Later records about them are left out.
  void Remove(const EntityRef& entity);

  // These are structure, unless a scope is involved.
  void AddProperty(const EntityRef& entity, std::string_view key, std::string_view value);
  void Link(const EntityRef& head, const EntityRef& tail, LinkKind kind = LinkKind::kChild);

  // Declares an entity of `type`, such as "inference" or "workload_execution", and records its
  // start of life. A type given as text costs a look-up, and becomes a label on its first use.
  Scope Begin(std::string_view type, const EntityRef& execution_of = {},
              const EntityRef& parent = {}, std::optional<TimePoint> time = std::nullopt) {
    return enabled() ? RecordBegin(type, execution_of, parent, time) : Scope();
  }
  Scope Begin(LabelRef type, const EntityRef& execution_of = {}, const EntityRef& parent = {},
              std::optional<TimePoint> time = std::nullopt) {
    return enabled() ? RecordBegin(type, execution_of, parent, time) : Scope();
  }

  // Records that something happened to an entity, now or at `time`. False if the event was left
  // out or dropped.
  bool Record(const EntityRef& entity, EventClassRef event_class) {
    return enabled() && RecordEvent(entity, event_class);
  }
  bool Record(const EntityRef& entity, EventClassRef event_class, TimePoint time) {
    return enabled() && RecordEvent(entity, event_class, time);
  }

  // Has what was recorded so far sent now, not at the next flush interval. It doesn't wait.
  void Commit();

 private:
  Scope RecordBegin(std::string_view type, const EntityRef& execution_of, const EntityRef& parent,
                    std::optional<TimePoint> time);
  Scope RecordBegin(LabelRef type, const EntityRef& execution_of, const EntityRef& parent,
                    std::optional<TimePoint> time);
  bool RecordEvent(const EntityRef& entity, EventClassRef event_class);
  bool RecordEvent(const EntityRef& entity, EventClassRef event_class, TimePoint time);

  Recorder* recorder_;
  const std::atomic<std::uint64_t>* epoch_;
};

}  // namespace pipecheck::target
