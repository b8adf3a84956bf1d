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

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

#include "pipecheck/target/build.h"
#include "pipecheck/target/fast_path.h"
#include "pipecheck/transport/clock.h"
#include "pipecheck/wire/timeline.h"

namespace PIPECHECK_TARGET {

class Profiler;
class Recorder;
class Structure;
class Timeline;

// All that inline code sees of a recorder: its epoch.
struct Gate {
  std::uint64_t Load() const { return kCompiledIn ? __atomic_load_n(&word, __ATOMIC_RELAXED) : 0; }

  alignas(8) std::uint64_t word = 0;
};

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

// A row of a viewer, such as a core or a queue. A default one means the recording thread's own.
class Track {
 public:
  Guid guid() const { return name_; }

 private:
  friend class Recorder;
  friend class Timeline;
  Guid key_ = 0;
  Guid name_ = 0;
};

// An entity of the structure, or a scope's. A default one means none.
class EntityRef {
 public:
  Guid guid() const { return ref_.guid; }

 private:
  friend class Recorder;
  friend class Scope;
  friend class Structure;
  friend class Timeline;

  // The library gets these, word by word, so that the compiler can keep the original in registers.
  [[gnu::always_inline]] EntityRef Copy() const {
    EntityRef copy;
    copy.ref_ = {ref_.guid, ref_.epoch, ref_.lane, ref_.presence};
    return copy;
  }

  pipecheck_ref ref_{};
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
      : gate_(std::exchange(other.gate_, nullptr)), entity_(other.entity_) {}
  Scope& operator=(Scope&& other) noexcept {
    End();
    gate_ = std::exchange(other.gate_, nullptr);
    entity_ = other.entity_;
    return *this;
  }
  [[gnu::always_inline]] ~Scope() { End(); }

  // Only the first call counts. Any thread may make it.
  [[gnu::always_inline]] void End(std::optional<TimePoint> time = std::nullopt) {
    if (!kCompiledIn || gate_ == nullptr) return;
    Gate& gate = *std::exchange(gate_, nullptr);
    if (time) return RecordEnd(gate, entity_.Copy(), time);
    if (!pipecheck_end_now(gate.Load(), &entity_.ref_)) RecordEnd(gate, entity_.Copy(), {});
  }

  const EntityRef& entity() const { return entity_; }

 private:
  friend class Timeline;
  Scope(Gate& gate, const EntityRef& entity) : gate_(&gate), entity_(entity.Copy()) {}
  static void RecordEnd(Gate& gate, const EntityRef& entity,
                        std::optional<TimePoint> time) noexcept;

  Gate* gate_ = nullptr;
  EntityRef entity_;
};

// What a Job remembers. Only the library uses it.
struct JobState {
  void Queue(Recorder& recorder, Track queue, std::string_view run_type,
             std::optional<TimePoint> time);
  void Start(Recorder& recorder, Track track, std::optional<TimePoint> time);
  void End(Recorder& recorder, std::optional<TimePoint> time);

  EntityRef execution_of{};
  EntityRef parent{};
  EntityRef scope{};
  Guid type = 0;  // That of the run, until it has started.
  TimePoint since{};
};

// Work that waits in a queue and then runs. It is sent as two scopes: one of the type "queued",
// which feeds one of its own type. Any thread may make the next call, but only one at a time.
class [[nodiscard]] Job {
 public:
  Job() = default;
  Job(Job&& other) noexcept : gate_(std::exchange(other.gate_, nullptr)), state_(other.state_) {}
  Job& operator=(Job&& other) noexcept {
    End();
    gate_ = std::exchange(other.gate_, nullptr);
    state_ = other.state_;
    return *this;
  }
  ~Job() { End(); }

  // Ends the wait, and begins the run on `track`. Only the first call counts.
  void Start(Track track = {}, std::optional<TimePoint> time = std::nullopt);
  // Ends the run, or the wait of a job that never started. Only the first call counts.
  void End(std::optional<TimePoint> time = std::nullopt);

  // The wait, and after Start the run.
  const EntityRef& entity() const { return state_.scope; }

 private:
  friend class Timeline;
  Gate* gate_ = nullptr;
  JobState state_;
};

// Get it from Profiler::timeline().
class Timeline {
 public:
  explicit Timeline(Recorder& recorder);

  // Whether a host is taking records now.
  bool enabled() const { return kCompiledIn && gate_->Load() != 0; }

  // The same text gives the same label, class or track. They last as long as the profiler.
  LabelRef AddLabel(std::string_view text);
  EventClassRef AddEventClass(std::string_view name);
  Track AddTrack(std::string_view name);

  EntityRef AddEntity(const EntitySpec& spec = {});
  // Takes an entity out of the structure, with its links and the entities that have it as parent.
  // Later records about them are left out.
  void Remove(const EntityRef& entity);

  // These are structure, unless a scope is involved.
  void AddProperty(const EntityRef& entity, std::string_view key, std::string_view value);
  void Link(const EntityRef& head, const EntityRef& tail, LinkKind kind = LinkKind::kChild);

  // Declares an entity of `type`, such as "inference" or "workload_execution", and records its
  // start of life. A type given as text becomes a label on its first use. Unless it is a literal of
  // at most 23 characters, it costs a look-up.
  [[gnu::always_inline]] Scope Begin(std::string_view type, const EntityRef& execution_of = {},
                                     const EntityRef& parent = {},
                                     std::optional<TimePoint> time = std::nullopt) {
    return BeginHere(type, 0, type, execution_of, parent, time);
  }
  [[gnu::always_inline]] Scope Begin(LabelRef type, const EntityRef& execution_of = {},
                                     const EntityRef& parent = {},
                                     std::optional<TimePoint> time = std::nullopt) {
    return BeginHere(type, type.guid_, {}, execution_of, parent, time);
  }
  // The same, with the track's name as its property "track".
  Scope BeginOn(Track track, std::string_view type, const EntityRef& execution_of = {},
                const EntityRef& parent = {}, std::optional<TimePoint> time = std::nullopt) {
    if (!enabled()) return {};
    return {*gate_, RecordBegin(type, execution_of, parent, time, track)};
  }

  // Begins a job's wait on the track `queue`. The next three arguments are those of its run.
  Job Queue(Track queue, std::string_view type, const EntityRef& execution_of = {},
            const EntityRef& parent = {}, std::optional<TimePoint> time = std::nullopt);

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
  friend class Profiler;
  friend class Recorder;
  Timeline() = default;

  template <typename Type>
  [[gnu::always_inline]] Scope BeginHere(Type type, Guid label, std::string_view text,
                                         const EntityRef& execution_of, const EntityRef& parent,
                                         std::optional<TimePoint> time) {
    const std::uint64_t epoch = kCompiledIn ? gate_->Load() : 0;
    if (epoch == 0) return {};
    EntityRef scope;
    if (time) return {*gate_, RecordBegin(type, execution_of.Copy(), parent.Copy(), time)};
    if (!pipecheck_begin_now(epoch, label, text.data(), text.size(), &execution_of.ref_,
                             &parent.ref_, &scope.ref_)) {
      return {*gate_, RecordBegin(type, execution_of.Copy(), parent.Copy(), {})};
    }
    return {*gate_, scope};
  }
  EntityRef RecordBegin(std::string_view type, const EntityRef& execution_of,
                        const EntityRef& parent, std::optional<TimePoint> time,
                        Track track = {}) noexcept;
  EntityRef RecordBegin(LabelRef type, const EntityRef& execution_of, const EntityRef& parent,
                        std::optional<TimePoint> time) noexcept;
  bool RecordEvent(const EntityRef& entity, EventClassRef event_class);
  bool RecordEvent(const EntityRef& entity, EventClassRef event_class, TimePoint time);

  Gate* gate_ = nullptr;
};

}  // namespace PIPECHECK_TARGET

#ifdef PIPECHECK_DISABLE
#include "pipecheck/target/disabled_timeline.h"
#endif
