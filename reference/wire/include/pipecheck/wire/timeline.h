// The timeline: a directory (1/0) that declares message layouts, and the messages (1/1).
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace pipecheck {

using Guid = std::uint64_t;

struct Declaration {
  std::uint32_t id = 0;
  std::string name{};
  std::string display_name{};
  std::string types{};      // One letter for each argument.
  std::string arguments{};  // Their names, separated by commas.

  bool operator==(const Declaration&) const = default;
};

struct TimelineDirectory {
  std::uint8_t stream_version = 4;
  std::uint8_t pointer_size = 8;
  std::uint8_t thread_id_size = 4;
  std::vector<Declaration> declarations{};

  bool operator==(const TimelineDirectory&) const = default;
};

// kOld is the form of 20.05 and earlier: classes have no name and links no attribute.
enum class TimelineForm : std::uint8_t { kCurrent, kOld };

// The five standard declarations, with ids 0 to 4.
TimelineDirectory StandardTimelineDirectory(std::uint8_t thread_id_size = 4,
                                            TimelineForm form = TimelineForm::kCurrent);

// Labels are identified by their text, never by their GUID.
inline constexpr std::array<std::string_view, 15> kWellKnownLabels = {"name",
                                                                      "type",
                                                                      "index",
                                                                      "backendId",
                                                                      "child",
                                                                      "execution_of",
                                                                      "processId",
                                                                      "layer",
                                                                      "workload",
                                                                      "network",
                                                                      "connection",
                                                                      "inference",
                                                                      "workload_execution",
                                                                      "start_of_life",
                                                                      "end_of_life"};

// The old form's nameless event classes, as 64-bit libstdc++ builds number them.
inline constexpr Guid kOldStartOfLife = 0xee499457a86532ef;
inline constexpr Guid kOldEndOfLife = 0x960c28b8cccdcd90;

struct Label {
  Guid guid = 0;
  std::string text{};

  bool operator==(const Label&) const = default;
};

struct Entity {
  Guid guid = 0;

  bool operator==(const Entity&) const = default;
};

struct EventClass {
  Guid guid = 0;
  std::optional<Guid> name{};  // A label. The old form has none.

  bool operator==(const EventClass&) const = default;
};

enum class RelationshipType : std::uint32_t { kRetention, kExecution, kData, kLabel };

struct Relationship {
  RelationshipType type{};
  Guid guid = 0;
  Guid head = 0;
  Guid tail = 0;
  Guid attribute = 0;  // 0 means none.

  bool operator==(const Relationship&) const = default;
};

struct Event {
  std::uint64_t timestamp = 0;  // Nanoseconds.
  std::uint64_t thread = 0;
  Guid guid = 0;

  bool operator==(const Event&) const = default;
};

// A message whose declaration is none of the standard five. Numbers hold their raw bits.
struct CustomMessage {
  using Argument = std::variant<std::uint64_t, std::string>;

  std::uint32_t id = 0;
  std::vector<Argument> arguments{};

  bool operator==(const CustomMessage&) const = default;
};

using TimelineMessage = std::variant<Label, Entity, EventClass, Relationship, Event, CustomMessage>;

struct TimelineMessages {
  std::vector<TimelineMessage> messages{};

  bool operator==(const TimelineMessages&) const = default;
};

}  // namespace pipecheck
