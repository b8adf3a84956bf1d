// The storage behind TimelineModel: a node for each GUID, and an edge for each relationship.
//
// A GUID gets its node when it is first mentioned, declared or not, and edges hold node numbers. So
// the order of messages does not matter, and meaning is worked out when it is asked for. Each node
// heads three lists of edges, newest first. Everything is in deques, which grow without copying.
//
// The old idiom gives a link its attribute through a second link whose head is the first. So a link
// with no attribute gets a node for its own GUID, which stands in for the attribute. A meaning must
// not change once it is known, so only the first such link counts. For the same reason the first
// data link from a node, which gives an old event its class, stays at the front of its list.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "pipecheck/wire/timeline_schema.h"
#include "reference/timeline/guid_table.h"
#include "reference/timeline/meaning.h"

namespace pipecheck::hosting {

using Index = std::uint32_t;
inline constexpr Index kNoIndex = std::numeric_limits<Index>::max();

class TimelineGraph {
 public:
  enum class Kind : std::uint8_t { kUndeclared, kLabel, kEntity, kClass, kEvent, kLink };

  struct Node {
    // In halves, so that a node needs no padding to 8 bytes.
    std::uint32_t guid_low = 0;
    std::uint32_t guid_high = 0;
    Index properties = kNoIndex;  // Label links from it.
    Index out = kNoIndex;         // Other links from it.
    Index in = kNoIndex;          // Retention links to it.
    Index detail = kNoIndex;      // Its text or occurrence, a class's name, a link's attribute.
    Kind kind = Kind::kUndeclared;
    bool conflict : 1 = false;
    bool awaited : 1 = false;  // Some edge's meaning hangs on it.
    bool inference : 1 = false;
    bool ended : 1 = false;

    Guid guid() const { return Guid{guid_high} << 32 | guid_low; }
  };

  struct Edge {
    Index head;
    Index tail;
    Index attribute : 30;
    Index type : 2;
    Index next_from_head;
    Index next_to_tail;

    bool Is(RelationshipType wanted) const { return type == static_cast<Index>(wanted); }
  };

  struct Occurrence {
    std::uint64_t timestamp;
    std::uint64_t thread;

    bool operator==(const Occurrence&) const = default;
  };

  // Some text, or else the node that has yet to supply it.
  struct Text {
    std::string_view value{};
    Index missing = kNoIndex;
  };

  explicit TimelineGraph(std::size_t max_messages);

  void Add(const LabelView& label);
  void Add(const Entity& entity);
  void Add(const EventClass& event_class);
  void Add(const Relationship& link);
  void Add(const Event& event);

  // kNoIndex if it was never mentioned.
  Index Find(Guid guid) const { return numbers_ ? numbers_->Peek(guid) - 1 : kNoIndex; }
  const std::deque<Node>& nodes() const { return nodes_; }
  const Edge& edge(Index index) const { return edges_[index]; }
  const Occurrence& occurrence(const Node& event) const { return occurrences_[event.detail]; }

  Text LabelText(Index label) const;
  // The attribute of a label or retention link.
  Text AttributeText(const Edge& link) const;
  // The name of the class of an execution link's event.
  Text EventName(const Edge& link) const;

  std::size_t completed_inferences() const { return completed_; }
  std::size_t event_count() const { return occurrences_.size(); }
  std::size_t ignored_messages() const { return ignored_; }

 private:
  bool Admit(std::size_t cost = 1);
  Index Intern(Guid guid);
  // False if it was declared before. Another kind is a conflict.
  bool Declare(Index node, Kind kind);
  Index FirstData(const Node& head) const;
  void Classify(Index edge);
  void Wake(Index node);

  std::size_t room_;
  std::size_t ignored_ = 0;
  std::size_t completed_ = 0;
  // One more than each node's index. Many sessions have no timeline, so it is made when needed.
  std::unique_ptr<GuidTable> numbers_;
  std::deque<Node> nodes_;
  std::deque<Edge> edges_;
  std::deque<Occurrence> occurrences_;
  std::deque<std::string> texts_;
  std::unordered_map<Index, std::vector<Index>> waiting_;  // A node, and the edges that await it.
};

}  // namespace pipecheck::hosting
