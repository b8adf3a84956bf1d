#include "reference/target/structure.h"

#include <string>

namespace pipecheck::target {

template <typename Write>
Guid Structure::AddItem(std::size_t size, std::array<Guid, 2> needs, Write write) {
  guids_.Ensure(16, guid_source_);
  const Guid key = guids_.next;
  Item item{.messages = Bytes(size), .needs = needs};
  MessageWriter writer(item.messages.data(), key, order_, form_);
  write(writer);
  guids_.next = writer.next_guid();
  item.messages.resize(static_cast<std::size_t>(writer.position() - item.messages.data()));

  const bool sends = sending_ && !overflowed_;
  if (sends) changes_.Reserve(kHeaderSize + size);
  std::set<std::pair<Guid, Guid>> links;
  for (const Guid entity : needs) {
    if (entity != 0) links.emplace(entity, key);
  }
  const Bytes& messages = items_.emplace(key, std::move(item)).first->second.messages;

  // Nothing throws from here on.
  needed_by_.merge(links);
  size_ += messages.size();
  if (changes_.size() > 2 * size_ + kStructureBacklog) overflowed_ = true;
  if (sends && !overflowed_) changes_.AddMessages(messages);
  return key;
}

Structure::Structure(const ProfilerOptions& options, std::atomic<Guid>& guid_source)
    : order_(options.order),
      form_(options.timeline_form),
      max_label_size_(options.max_data_length - kHeaderSize - LabelSize("")),
      guid_source_(guid_source),
      changes_(options) {
  for (const std::string_view text : kWellKnownLabels) Intern(text);
  known_ = {.name = Intern("name"),
            .type = Intern("type"),
            .child = Intern("child"),
            .connection = Intern("connection"),
            .execution_of = Intern("execution_of")};
  InternClass("start_of_life", kStartOfLife);
  InternClass("end_of_life", kEndOfLife);
}

Guid Structure::AddLabel(std::string_view text) {
  const std::lock_guard lock(mutex_);
  return Intern(text);
}

Guid Structure::AddKey(std::string_view text) {
  constexpr std::size_t kMostKeys = 1024;
  constexpr std::size_t kLongestKey = 256;
  if (text.size() > kLongestKey) return 0;
  const std::lock_guard lock(mutex_);
  if (const auto found = labels_.find(text); found != labels_.end()) return found->second;
  if (keys_ == kMostKeys || !IsAscii(text)) return 0;
  ++keys_;
  return Intern(text);
}

Guid Structure::AddEventClass(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return InternClass(name, 0);
}

EntityRef Structure::AddEntity(const EntitySpec& spec) {
  const std::lock_guard lock(mutex_);
  const Guid name = spec.name.empty() ? 0 : Intern(spec.name);
  const Guid type = spec.type.empty() ? 0 : Intern(spec.type);
  const Guid parent = Holds(spec.parent) ? spec.parent.guid() : 0;

  if (free_presences_.empty()) {
    // With room for all of them, Remove never allocates.
    if (free_presences_.capacity() <= presences_.size())
      free_presences_.reserve(2 * presences_.size() + 1);
    free_presences_.push_back(&presences_.emplace_back());
  }
  EntityRef entity;
  entity.ref_.guid = AddItem(kEntitySize + 3 * kLinkSize, {parent}, [&](MessageWriter& writer) {
    const Guid guid = writer.NewGuid();
    writer.AddEntity(guid);
    if (name != 0) writer.AddLink(RelationshipType::kLabel, guid, name, known_.name);
    if (type != 0) writer.AddLink(RelationshipType::kLabel, guid, type, known_.type);
    if (parent != 0) writer.AddLink(RelationshipType::kRetention, parent, guid, known_.child);
  });

  Presence* const presence = items_[entity.guid()].presence = free_presences_.back();
  presence->Set(entity.guid());
  entity.ref_.presence = &presence->guid;
  free_presences_.pop_back();
  return entity;
}

void Structure::Remove(const EntityRef& entity) {
  const std::lock_guard lock(mutex_);
  if (!Holds(entity)) return;
  // The doomed items form a stack through their own fields.
  for (Guid key = entity.guid(); key != 0;) {
    const auto node = items_.extract(key);
    const Item& item = node.mapped();
    Guid next = item.next_doomed;
    size_ -= item.messages.size();
    if (item.presence != nullptr) {
      item.presence->Set(0);
      free_presences_.push_back(item.presence);
    }
    for (const Guid needed : item.needs) needed_by_.erase({needed, key});
    for (auto it = needed_by_.lower_bound({key, 0}); it != needed_by_.end() && it->first == key;
         ++it) {
      Item& dependent = items_.at(it->second);
      // A link between two doomed entities comes up twice.
      if (!std::exchange(dependent.doomed, true))
        dependent.next_doomed = std::exchange(next, it->second);
    }
    key = next;
  }
}

void Structure::AddProperty(const EntityRef& entity, Guid key, Guid value) {
  const std::lock_guard lock(mutex_);
  if (!Holds(entity)) return;
  AddItem(kLinkSize, {entity.guid()}, [&](MessageWriter& writer) {
    writer.AddLink(RelationshipType::kLabel, entity.guid(), value, key);
  });
}

void Structure::AddLink(RelationshipType type, const EntityRef& head, const EntityRef& tail,
                        Guid attribute) {
  const std::lock_guard lock(mutex_);
  if (!Holds(head) || !Holds(tail)) return;
  AddItem(kLinkSize, {head.guid(), tail.guid()}, [&](MessageWriter& writer) {
    writer.AddLink(type, head.guid(), tail.guid(), attribute);
  });
}

void Structure::StartSending(Outbox& outbox) {
  const std::lock_guard lock(mutex_);
  for (const auto& [key, item] : items_) outbox.AddMessages(item.messages);
  sending_ = true;
}

bool Structure::SendChanges(Outbox& outbox) {
  const std::lock_guard lock(mutex_);
  outbox.Add(changes_);
  changes_.Clear();
  return !overflowed_;
}

void Structure::StopSending() {
  const std::lock_guard lock(mutex_);
  changes_.Clear();
  sending_ = overflowed_ = false;
}

Guid Structure::Intern(std::string_view text) {
  std::string ascii = ToAscii(text, max_label_size_);
  if (const auto found = labels_.find(ascii); found != labels_.end()) return found->second;
  const Guid guid =
      AddItem(LabelSize(ascii), {}, [&](MessageWriter& writer) { writer.AddLabel(ascii); });
  return labels_[std::move(ascii)] = guid;
}

Guid Structure::InternClass(std::string_view name, Guid fixed_guid) {
  const Guid label = Intern(name);
  Guid& guid = classes_[label];
  if (guid == 0) {
    const Guid fresh = AddItem(kEventClassSize, {}, [&](MessageWriter& writer) {
      const Guid next = writer.NewGuid();
      writer.AddEventClass(fixed_guid != 0 ? fixed_guid : next, label);
    });
    guid = fixed_guid != 0 ? fixed_guid : fresh;
  }
  return guid;
}

}  // namespace pipecheck::target
