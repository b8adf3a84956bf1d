// The part of the timeline that lasts: kept as encoded messages, and sent on each activation.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <deque>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <utility>
#include <vector>

#include "pipecheck/target/options.h"
#include "pipecheck/target/timeline.h"
#include "reference/target/guid_block.h"
#include "reference/target/message_writer.h"
#include "reference/target/outbox.h"
#include "reference/target/text.h"

namespace pipecheck::target {

// How far the unsent changes may outgrow the structure itself, which takes removals and a host
// that doesn't read.
inline constexpr std::size_t kStructureBacklog = std::size_t{16} << 20;

// Safe from many threads. It starts with the well-known labels and the two event classes. A call
// that throws std::bad_alloc leaves it consistent.
class Structure {
 public:
  struct KnownLabels {
    Guid name = 0;
    Guid type = 0;
    Guid child = 0;
    Guid connection = 0;
    Guid execution_of = 0;
  };

  Structure(const ProfilerOptions& options, std::atomic<Guid>& guid_source);

  const KnownLabels& labels() const { return known_; }
  std::size_t max_label_size() const { return max_label_size_; }
  std::mutex& mutex() { return mutex_; }
  static bool Holds(const EntityRef& entity) {
    return entity.ref_.presence != nullptr && pipecheck_declared(&entity.ref_, 0) != 0;
  }

  Guid AddLabel(std::string_view text);
  // The same for a record's key, of which only so many are kept. 0 if this one is not.
  Guid AddKey(std::string_view text);
  Guid AddEventClass(std::string_view name);
  EntityRef AddEntity(const EntitySpec& spec);
  // These do nothing unless it holds the entities.
  void Remove(const EntityRef& entity);
  void AddProperty(const EntityRef& entity, Guid key, Guid value);
  void AddLink(RelationshipType type, const EntityRef& head, const EntityRef& tail, Guid attribute);

  // Sends all that exists now, and keeps later additions for SendChanges until StopSending.
  void StartSending(Outbox& outbox);
  // False if changes were lost to kStructureBacklog.
  bool SendChanges(Outbox& outbox);
  void StopSending();

 private:
  // Holds an entity's GUID until it is removed. Recording threads read it without the lock.
  struct Presence {
    void Set(Guid value) { __atomic_store_n(&guid, value, __ATOMIC_SEQ_CST); }

    alignas(8) Guid guid = 0;
  };

  // Messages that stay or go together.
  struct Item {
    Bytes messages;
    std::array<Guid, 2> needs{};  // The entities that it goes with, or 0.
    Presence* presence = nullptr;
    Guid next_doomed = 0;
    bool doomed = false;
  };

  // Adds an item of at most `size` bytes, under the first GUID that `write` takes.
  template <typename Write>
  Guid AddItem(std::size_t size, std::array<Guid, 2> needs, Write write);
  Guid Intern(std::string_view text);
  Guid InternClass(std::string_view name, Guid fixed_guid);

  const ByteOrder order_;
  const TimelineForm form_;
  const std::size_t max_label_size_;
  std::atomic<Guid>& guid_source_;
  KnownLabels known_;

  std::mutex mutex_;
  GuidBlock guids_;
  std::map<Guid, Item> items_;  // In this order, a declaration comes before its uses.
  std::size_t size_ = 0;
  std::set<std::pair<Guid, Guid>> needed_by_;
  TextMap<Guid> labels_;
  std::size_t keys_ = 0;
  std::map<Guid, Guid> classes_;    // By their name's label.
  std::deque<Presence> presences_;  // Reused but never freed, as refs point here.
  std::vector<Presence*> free_presences_;
  bool sending_ = false;
  bool overflowed_ = false;
  Outbox changes_;
};

}  // namespace pipecheck::target
