// What one target's timeline messages add up to.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "pipecheck/wire/timeline_schema.h"

namespace pipecheck {

namespace hosting {
class TimelineGraph;
}

struct ModelEvent {
  Guid guid = 0;
  std::string_view name{};      // Of its class, such as "start_of_life". Empty if that has none.
  std::uint64_t timestamp = 0;  // Nanoseconds.
  std::uint64_t thread = 0;

  bool operator==(const ModelEvent&) const = default;
};

// A handle, cheap to copy. It and the text that it gives stay valid while its model lives, however
// that grows. A query takes time in proportion to this entity's links.
//
// Lists are in the order in which their links were declared, without repeats, and leave out what
// has not been declared yet.
class ModelEntity {
 public:
  Guid guid() const;

  // The value of a property such as "backendId": the latest, or empty if there is none.
  std::string_view Property(std::string_view key) const;
  std::string_view name() const { return Property("name"); }
  std::string_view type() const { return Property("type"); }

  std::vector<ModelEntity> children() const;
  // A target may claim several. The first is the likeliest.
  std::vector<ModelEntity> parents() const;
  // Connections, such as those from a layer to the layers that take its output.
  std::vector<ModelEntity> outputs() const;
  std::vector<ModelEntity> inputs() const;
  // A network's inferences, or a workload's executions; and the way back.
  std::vector<ModelEntity> executions() const;
  std::optional<ModelEntity> execution_of() const;
  // By time.
  std::vector<ModelEvent> events() const;

  bool operator==(const ModelEntity&) const = default;

 private:
  friend class TimelineModel;
  ModelEntity(const hosting::TimelineGraph* graph, std::uint32_t node)
      : graph_(graph), node_(node) {}
  std::vector<ModelEntity> Linked(std::string_view attribute, bool forwards) const;

  const hosting::TimelineGraph* graph_;
  std::uint32_t node_;
};

// Takes messages in any order, in the current idiom or that of 20.05 and earlier. Time and memory
// are linear in their number, whatever the GUIDs. Not safe from several threads: see
// TimelineCollector.
class TimelineModel final : public MessageVisitor {
 public:
  static constexpr std::size_t kMostMessages = (std::size_t{1} << 28) - 1;

  // Later messages are counted and ignored. A label counts once more for each 64 bytes of its text.
  explicit TimelineModel(std::size_t max_messages = kMostMessages);
  ~TimelineModel() override;
  TimelineModel(TimelineModel&&) noexcept;
  TimelineModel& operator=(TimelineModel&&) noexcept;

  void OnLabel(const LabelView& label, MessagePlace place) override;
  void OnEntity(const Entity& entity, MessagePlace place) override;
  void OnEventClass(const EventClass& event_class, MessagePlace place) override;
  void OnRelationship(const Relationship& link, MessagePlace place) override;
  void OnEvent(const Event& event, MessagePlace place) override;

  std::optional<ModelEntity> FindEntity(Guid guid) const;
  std::optional<std::string_view> FindLabel(Guid guid) const;
  // In the order in which they were first mentioned.
  void ForEachEntity(const std::function<void(ModelEntity)>& visit) const;
  std::vector<ModelEntity> EntitiesOfType(std::string_view type) const;

  // Entities of type "inference" that have an "end_of_life" event. In constant time.
  std::size_t completed_inferences() const;
  std::size_t event_count() const;
  std::size_t ignored_messages() const;

  // GUIDs that were referred to and never declared.
  std::vector<Guid> Unresolved() const;
  // GUIDs that were declared again with another meaning. The first meaning stands.
  std::vector<Guid> Conflicts() const;

 private:
  std::unique_ptr<hosting::TimelineGraph> graph_;
};

}  // namespace pipecheck
