#include "reports/html/diagram.h"

#include <algorithm>
#include <map>
#include <sstream>
#include <stdexcept>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "pipecheck/wire/timeline_schema.h"
#include "reference/trace/dump/text_dump.h"
#include "reference/trace/text.h"
#include "reports/html/packet_view.h"

namespace pipecheck::reports::html {
namespace {

constexpr std::size_t kNeighbours = 2;  // Of the focus, on each side.
constexpr std::size_t kMaxRows = 20;
constexpr std::size_t kWritesNamed = 4;

using StreamId = std::pair<std::uint32_t, Side>;

struct Row {
  StreamId stream;
  std::chrono::nanoseconds time;
  trace::Extent extent;
  std::string title{};
  std::string remark{};
  std::vector<std::string> fields{};
  bool routine = false;  // A capture or timeline messages, of which there are many.
  bool at_fault = false;
  std::optional<std::size_t> marked_field{};
};

std::string Milliseconds(std::chrono::nanoseconds time) {
  return fmt::format("{:.1f} ms", std::chrono::duration<double, std::milli>(time).count());
}

std::string SizeAndWrites(const trace::Record& record, std::uint64_t size) {
  std::string text = fmt::format("{} byte{}", size, size == 1 ? "" : "s");
  if (record.splits.empty()) return text;
  text += fmt::format(" in {} pieces", record.splits.size() + 1);
  if (record.splits.size() >= kWritesNamed)
    return text + ", the last at " + Milliseconds(record.splits.back().time);
  text += fmt::format(": {}", record.splits.front().offset);
  for (std::size_t i = 0; i < record.splits.size(); ++i) {
    const std::uint64_t end = i + 1 < record.splits.size() ? record.splits[i + 1].offset : size;
    text += fmt::format(", then {} at {}", end - record.splits[i].offset,
                        Milliseconds(record.splits[i].time));
  }
  return text;
}

class Diagram {
 public:
  Diagram(const Outcome& outcome, const std::optional<Place>& place)
      : outcome_(outcome), place_(place) {
    trace::Dissector dissector(
        [this](const trace::Record& record, trace::Extent extent) { Add(record, extent); });
    timed_ = std::ranges::any_of(outcome.conversation,
                                 [](const trace::Chunk& chunk) { return chunk.time.count() != 0; });
    for (const trace::Chunk& chunk : outcome.conversation) {
      Bytes& bytes = bytes_[{chunk.connection, chunk.sender}];
      bytes.insert(bytes.end(), chunk.bytes.begin(), chunk.bytes.end());
      several_connections_ = several_connections_ || chunk.connection != 0;
      dissector.Feed({chunk.sender, chunk.connection, chunk.bytes,
                      timed_ ? std::optional(chunk.time) : std::nullopt});
    }
    dissector.Finish();
    std::ranges::stable_sort(rows_, {}, &Row::time);
  }

  View Render() const {
    const std::vector<bool> shown = Choose();
    View rows = List();
    for (std::size_t i = 0; i < rows_.size();) {
      // A gap of one packet would take as much room as the packet.
      if (shown[i] || i + 1 == rows_.size() || shown[i + 1]) {
        rows.push_back(RowView(rows_[i++]));
        continue;
      }
      std::map<std::string_view, std::size_t> counts;
      for (; i < rows_.size() && !shown[i]; ++i)
        ++counts[rows_[i].routine ? std::string_view{rows_[i].title} : "other"];
      std::vector<std::string> parts;
      parts.reserve(counts.size());
      for (const auto& [title, count] : counts)
        parts.push_back(fmt::format("{} × {}", count, title));
      rows.push_back(Object({{"gap", Text(fmt::to_string(fmt::join(parts, ", ")))}}));
    }
    return Object({{"rows", rows},
                   {"untimed", !timed_ && bytes_.size() > 1},
                   {"cut", outcome_.conversation_cut},
                   {"unmarked", place_ && std::ranges::none_of(rows_, &Row::at_fault)}});
  }

 private:
  void Add(const trace::Record& record, trace::Extent extent) {
    Row row{{record.connection, record.sender.value_or(Side::kTarget)},
            record.time.value_or(std::chrono::nanoseconds{}),
            extent};
    row.at_fault = place_ && row.stream == StreamId(place_->connection, place_->sender) &&
                   (place_->hang_up ? extent.size == 0
                                    : place_->offset >= extent.offset &&
                                          place_->offset - extent.offset < extent.size);
    row.title = extent.size == 0 ? "hangs up" : "part of a packet";
    if (extent.size > 0) row.remark = SizeAndWrites(record, extent.size);

    std::istringstream text(dump_.Describe(record, extent));
    std::string line;
    std::getline(text, line);  // The heading.
    while (std::getline(text, line))
      row.fields.push_back(line.substr(std::min<std::size_t>(4, line.size())));

    const auto* packet = std::get_if<Packet>(&record.content);
    if (packet != nullptr) {
      row.title = NameOf(TypeOf(*packet));
      row.routine =
          FamilyOf(TypeOf(*packet)) == 3 || TypeOf(*packet) == PacketType::kTimelineMessages;
      if (const auto* directory = std::get_if<TimelineDirectory>(packet))
        schemas_.insert_or_assign(record.connection, TimelineSchema(*directory));
      if (const auto* messages = std::get_if<TimelineMessages>(packet); messages && row.at_fault) {
        row.marked_field = MessageAt(schemas_.at(record.connection), *messages, extent);
      }
    }
    // Undecoded bytes are shown once, on the right.
    if (packet == nullptr || std::holds_alternative<RawPacket>(*packet))
      row.fields.resize(record.problem.empty() ? 0 : 1);
    rows_.push_back(std::move(row));
  }

  // Each message is one line of the fields. They end where the packet does.
  std::optional<std::size_t> MessageAt(const TimelineSchema& schema, const TimelineMessages& packet,
                                       trace::Extent extent) const {
    Bytes tail;
    try {
      for (std::size_t i = packet.messages.size(); i-- > 0;) {
        schema.Write(packet.messages[i], kNativeOrder, tail);
        if (place_->offset + tail.size() >= extent.offset + extent.size) return i;
      }
    } catch (const std::invalid_argument&) {
      return std::nullopt;
    }
    return std::nullopt;
  }

  // From the focus outwards: its neighbours, and then what is no routine.
  std::vector<bool> Choose() const {
    const auto fault = std::ranges::find_if(rows_, &Row::at_fault);
    const std::size_t focus = fault == rows_.end() ? rows_.size() - 1 : fault - rows_.begin();
    std::vector<bool> shown(rows_.size(), rows_.size() <= kMaxRows / 2);
    std::size_t count = 0;
    for (std::size_t distance = 0; distance < rows_.size() && count < kMaxRows; ++distance) {
      for (const std::size_t i : {focus - distance, focus + distance}) {
        if (i >= rows_.size() || shown[i]) continue;
        shown[i] = distance <= kNeighbours || !rows_[i].routine;
        count += shown[i] ? 1 : 0;
      }
    }
    return shown;
  }

  View RowView(const Row& row) const {
    const auto& [connection, sender] = row.stream;
    const ByteView bytes =
        ByteView(bytes_.at(row.stream)).subspan(row.extent.offset, row.extent.size);
    return Object({{"gap", false},
                   {"sender", sender == Side::kTarget ? "target" : "host"},
                   {"time", Text(timed_ ? Milliseconds(row.time) : "")},
                   {"connection", Text(several_connections_ ? std::to_string(connection) : "")},
                   {"title", row.title},
                   {"remark", Text(row.remark)},
                   {"at_fault", row.at_fault},
                   {"hangs_up", bytes.empty()},
                   {"fields", FieldsView(row.fields, row.at_fault, row.marked_field)},
                   {"hex", HexView(bytes, row.extent.offset,
                                   row.at_fault && !bytes.empty() ? &*place_ : nullptr)}});
  }

  const Outcome& outcome_;
  const std::optional<Place>& place_;
  trace::TextDump dump_;
  std::map<std::uint32_t, TimelineSchema> schemas_;
  std::map<StreamId, Bytes> bytes_;
  std::vector<Row> rows_;
  bool timed_ = false;
  bool several_connections_ = false;
};

}  // namespace

View DiagramView(const Outcome& outcome, const Finding& finding) {
  if (outcome.conversation.empty()) return false;
  return Diagram(outcome, finding.place).Render();
}

}  // namespace pipecheck::reports::html
