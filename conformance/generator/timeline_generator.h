// Makes the timeline of one valid target, with every choice of the specification left to the dice.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "conformance/generator/covering_array.h"
#include "pipecheck/wire/timeline.h"
#include "reference/dice/dice.h"

namespace pipecheck::conformance {

class TimelineGenerator {
 public:
  // The row is one of SessionTable.
  TimelineGenerator(Dice& dice, const Row& row);

  // For a decoder: other ids for all declarations, and a message with arguments of every type.
  void DeclareEveryType();

  // Its GUIDs differ from those of any generator for which this is not called.
  void UseLaterGuids() {
    guids_ = std::uint64_t{1} << 24;
    has_guid_zero_ = false;
  }
  // The directory gets the other size of thread ids, and its own messages other arguments.
  void Redeclare();

  const TimelineDirectory& directory() const { return directory_; }

  // These add messages. The first network brings the well-known labels with it.
  void AddNetwork(std::size_t layers);
  void AddInference();
  // The packets for the messages since the last call.
  std::vector<TimelineMessages> TakePackets();

 private:
  void Renumber();
  struct Network {
    Guid guid;
    std::vector<Guid> workloads{};
  };

  Guid NewGuid();
  Guid LabelFor(const std::string& text);
  Guid ClassFor(const std::string& name);
  Guid AddEntity(const char* type);
  void Link(RelationshipType type, Guid head, Guid tail, Guid attribute);
  void AddProperty(Guid entity, const std::string& key, const std::string& value);
  void AddChild(Guid parent, Guid child);
  void AddEvent(Guid entity, const std::string& name);
  void AddOwnMessage();
  std::uint64_t AnyThread();

  Dice& dice_;
  TimelineDirectory directory_;
  std::vector<Declaration> own_declarations_;
  std::uint32_t scheme_;
  bool has_guid_zero_;
  std::uint64_t guids_ = 0;
  std::uint64_t time_ = 0;
  std::map<std::string, Guid> labels_;
  std::map<std::string, Guid> classes_;
  std::vector<Network> networks_;
  std::vector<TimelineMessage> messages_;
};

}  // namespace pipecheck::conformance
