#include "reference/target/structure.h"

#include <string>

namespace pipecheck::target {

template <typename Write>
Guid Structure::AddItem(std::size_t size, std::array<Guid, 2> needs, Write write) {
  guids_.Ensure(16, guid_source_);
  const Guid key = guids_.next;
  Item& item = items_[key] = {.messages = Bytes(size), .needs = needs};
  MessageWriter writer(item.messages.data(), key, order_, form_);
  write(writer);
  guids_.next = writer.next_guid();
  item.messages.resize(static_cast<std::size_t>(writer.position() - item.messages.data()));

  size_ += item.messages.size();
  for (const Guid entity : needs) {
    if (entity != 0) needed_by_.emplace(entity, key);
  }
  if (changes_.size() > 2 * size_ + kStructureBacklog) overflowed_ = true;
  if (sending_ && !overflowed_) changes_.AddMessages(item.messages);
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

Guid Structure::AddEventClass(std::string_view name) {
  const std::lock_guard lock(mutex_);
  return InternClass(name, 0);
}

EntityRef Structure::AddEntity(const EntitySpec& spec) {
  const std::lock_guard lock(mutex_);
  const Guid name = spec.name.empty() ? 0 : Intern(spec.name);
  const Guid type = spec.type.empty() ? 0 : Intern(spec.type);
  const Guid parent = Holds(spec.parent) ? spec.parent.guid_ : 0;

  EntityRef entity;
  entity.guid_ = AddItem(kEntitySize + 3 * kLinkSize, {parent}, [&](MessageWriter& writer) {
    const Guid guid = writer.NewGuid();
    writer.AddEntity(guid);
    if (name != 0) writer.AddLink(RelationshipType::kLabel, guid, name, known_.name);
    if (type != 0) writer.AddLink(RelationshipType::kLabel, guid, type, known_.type);
    if (parent != 0) writer.AddLink(RelationshipType::kRetention, parent, guid, known_.child);
  });

  if (free_presences_.empty()) free_presences_.push_back(&presences_.emplace_back());
  entity.presence_ = items_[entity.guid_].presence = free_presences_.back();
  *free_presences_.back() = entity.guid_;
  free_presences_.pop_back();
  return entity;
}

void Structure::Remove(const EntityRef& entity) {
  const std::lock_guard lock(mutex_);
  if (!Holds(entity)) return;
  for (std::vector<Guid> doomed = {entity.guid_}; !doomed.empty();) {
    const Guid key = doomed.back();
    doomed.pop_back();
    const auto node = items_.extract(key);
    if (!node) continue;  // A link between two doomed entities comes up twice.

    const Item& item = node.mapped();
    size_ -= item.messages.size();
    if (item.presence != nullptr) {
      *item.presence = 0;
      free_presences_.push_back(item.presence);
    }
    for (const Guid needed : item.needs) needed_by_.erase({needed, key});
    for (auto it = needed_by_.lower_bound({key, 0}); it != needed_by_.end() && it->first == key;
         ++it) {
      doomed.push_back(it->second);
    }
  }
}

void Structure::AddProperty(const EntityRef& entity, Guid key, Guid value) {
  const std::lock_guard lock(mutex_);
  if (!Holds(entity)) return;
  AddItem(kLinkSize, {entity.guid_}, [&](MessageWriter& writer) {
    writer.AddLink(RelationshipType::kLabel, entity.guid_, value, key);
  });
}

void Structure::AddLink(RelationshipType type, const EntityRef& head, const EntityRef& tail,
                        Guid attribute) {
  const std::lock_guard lock(mutex_);
  if (!Holds(head) || !Holds(tail)) return;
  AddItem(kLinkSize, {head.guid_, tail.guid_},
          [&](MessageWriter& writer) { writer.AddLink(type, head.guid_, tail.guid_, attribute); });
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
    AddItem(kEventClassSize, {}, [&](MessageWriter& writer) {
      const Guid fresh = writer.NewGuid();
      guid = fixed_guid != 0 ? fixed_guid : fresh;
      writer.AddEventClass(guid, label);
    });
  }
  return guid;
}

}  // namespace pipecheck::target
