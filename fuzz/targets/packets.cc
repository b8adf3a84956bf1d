// Every packet's decoder. Defects point into their packet, and what was decoded survives encoding.
#include <algorithm>
#include <cmath>

#include "fuzz/targets/targets.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::fuzz {
namespace {

// A multiplier that is not a number would differ from itself.
Packet Comparable(Packet packet) {
  if (auto* directory = std::get_if<CounterDirectory>(&packet)) {
    for (CategoryRecord& category : directory->categories) {
      for (CounterRecord& counter : category.counters) {
        if (std::isnan(counter.multiplier)) counter.multiplier = 0;
      }
      category.old_device = category.old_set = 0;  // The current form has no place for them.
    }
  }
  return packet;
}

void CheckDefects(const Frame& frame, const Packet& packet, const Defects& defects) {
  bool explained = false;
  for (const Defect& defect : defects) {
    Require(defect.offset >= frame.offset &&
                defect.offset + defect.length <= frame.offset + frame.bytes.size(),
            "a defect lies inside its packet");
    Require(!defect.expected.empty() && !defect.actual.empty(), "a defect says what is wrong");
    Require(std::ranges::count(defects, defect.kind, &Defect::kind) <=
                std::ptrdiff_t{kMaxDefectsPerKind},
            "a packet has few defects of one kind");
    explained = explained || !IsTolerable(defect.kind) || defect.kind == DefectKind::kStreamId;
  }
  Require(explained || !std::holds_alternative<RawPacket>(packet),
          "a packet that can't be read has a defect that says why");
  Require(TypeOf(packet) == frame.type, "a packet has the type of its header");
}

// Returns how many records the old form would take.
std::size_t CheckLookups(const CounterDirectory& directory) {
  const std::vector<Uid> uids = directory.Uids();
  Require(std::ranges::adjacent_find(uids, std::greater_equal()) == uids.end(), "uids ascend");
  std::size_t records = 0;
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) {
      for (const Uid uid : {counter.first_uid, static_cast<Uid>(counter.last_uid + 1)}) {
        Require((directory.Find(uid) != nullptr) == std::ranges::binary_search(uids, uid),
                "Find and Uids agree");
      }
      records += static_cast<Uid>(counter.last_uid - counter.first_uid) + 1U;
    }
  }
  return records;
}

// A second sender and receiver, which follow the first pair's timeline directories.
class Relay {
 public:
  Relay(Side sender, ByteOrder order) : encoder_(order), decoder_(sender) {}

  void Check(const Packet& packet, const Layout& layout) {
    const Bytes bytes = encoder_.Encode(packet, layout);
    Framer framer(encoder_.order());
    framer.Feed(bytes);
    const auto frame = framer.Next();
    Require(frame && frame->bytes.size() == bytes.size(), "an encoding is one whole packet");
    Defects defects;
    Require(Comparable(decoder_.Decode(*frame, defects)) == Comparable(packet),
            "decoding an encoding gives the same packet");
  }

 private:
  Encoder encoder_;
  Decoder decoder_;
};

}  // namespace

void FuzzPackets(ByteView input) {
  // A stream that starts with an odd id, such as the acknowledgement's, is read as a host's.
  const bool odd_id = input.size() >= 4 && (input[1] | input[2]) % 2 == 1;
  const Side sender = odd_id ? Side::kHost : Side::kTarget;
  Decoder decoder(sender);
  Relay laid_out(sender, ByteOrder::kLittle);
  Relay plain(sender, ByteOrder::kBig);
  Framer framer;
  framer.Feed(input);
  while (auto frame = framer.Next()) {
    const Bytes alone(frame->bytes.begin(), frame->bytes.end());  // For the sanitizer.
    frame->bytes = alone;
    frame->body = frame->bytes.last(frame->body.size());

    Defects defects;
    Layout layout;
    const Packet packet = decoder.Decode(*frame, defects, &layout);
    CheckDefects(*frame, packet, defects);
    const bool readable = !std::holds_alternative<RawPacket>(packet);
    if (frame->type == PacketType::kTimelineMessages) {
      MessageVisitor nobody;
      Defects visited;
      Require(decoder.VisitMessages(*frame, nobody, visited) == readable && visited == defects,
              "visiting messages finds what decoding them does");
    }
    if (!readable) {
      Require(std::ranges::equal(std::get<RawPacket>(packet).body, frame->body),
              "a raw packet keeps its body");
      continue;
    }
    if (const auto* metadata = std::get_if<Metadata>(&packet)) {
      Require(metadata->versions.empty() || metadata->Lists(metadata->versions.back().type),
              "a table lists its entries");
    }
    const auto* directory = std::get_if<CounterDirectory>(&packet);
    if (directory != nullptr && CheckLookups(*directory) > frame->body.size()) layout = {};
    layout.header_bits = 0;  // With them, a header can pass for one in the other byte order.
    laid_out.Check(packet, layout);
    plain.Check(packet, {});
  }
}

}  // namespace pipecheck::fuzz
