#include "reference/trace/dissector.h"

#include <algorithm>
#include <cmath>
#include <deque>
#include <stdexcept>
#include <string>

#include "pipecheck/wire/metadata.h"
#include "reference/trace/stream_encoder.h"
#include "reference/wire/decoder.h"

namespace pipecheck::trace {
namespace {

constexpr std::size_t kLooseBytesPerRecord = 4096;

std::string ProblemOf(const Defect& defect) {
  return "Expected " + defect.expected + ". " + defect.actual;
}

bool HoldsNan(const Packet& packet) {
  const auto* const directory = std::get_if<CounterDirectory>(&packet);
  return directory != nullptr && std::ranges::any_of(directory->categories, [](auto& category) {
           return std::ranges::any_of(category.counters,
                                      [](auto& counter) { return std::isnan(counter.multiplier); });
         });
}

}  // namespace

class Dissector::Stream {
 public:
  Stream(const Piece& first, std::optional<ByteOrder> order, const Sink& sink)
      : sender_(first.sender),
        connection_(first.connection),
        sink_(sink),
        framer_(order),
        decoder_(first.sender) {}

  std::optional<ByteOrder> order() const { return framer_.order(); }

  void Feed(const Piece& piece) {
    if (piece.time && !piece.joined) writes_.push_back({fed_, *piece.time});
    const std::uint64_t start = std::exchange(fed_, fed_ + piece.bytes.size());
    if (framer_.refusal()) return AddLoose(piece.bytes);

    // The framer keeps only the header that it refuses, but may first have waited for a magic.
    const ByteView held = framer_.partial();
    const Bytes earlier =
        held.size() < kHeaderSize + sizeof kMagic ? Bytes(held.begin(), held.end()) : Bytes();
    framer_.Feed(piece.bytes);
    while (auto frame = framer_.Next()) Dissect(*frame);
    if (!framer_.refusal()) return;
    loose_problem_ = ProblemOf(*framer_.refusal());
    if (done_ < start) AddLoose(earlier);
    AddLoose(piece.bytes.subspan(done_ > start ? done_ - start : 0));
  }

  void Finish() {
    if (const auto cut = framer_.Unfinished()) {
      loose_problem_ = ProblemOf(*cut);
      loose_.assign(framer_.partial().begin(), framer_.partial().end());
    }
    if (!loose_.empty()) EmitLoose();
  }

  // Offsets go on counting, since they are still those of one file.
  void EndRun() {
    Finish();
    framer_ = Framer();
  }

  std::uint64_t size() const { return fed_; }

 private:
  struct Write {
    std::uint64_t offset;
    std::chrono::nanoseconds time;
  };

  // A host's stream has no magic. A session in the other order shows by its acknowledgement.
  void FollowHostOrder(Frame& frame) {
    const ByteOrder other = frame.order == ByteOrder::kBig ? ByteOrder::kLittle : ByteOrder::kBig;
    const PacketType type{Load<std::uint32_t>(frame.bytes.data(), other)};
    if (type != PacketType::kAcknowledgement || !frame.body.empty()) return;
    framer_.set_order(other);
    frame = {.type = type,
             .order = other,
             .offset = frame.offset,
             .bytes = frame.bytes,
             .body = frame.body};
  }

  void Dissect(Frame frame) {
    if (sender_ == Side::kHost) FollowHostOrder(frame);
    Record record;
    Defects defects;
    record.content = decoder_.Decode(frame, defects, &record.layout);
    const Packet& packet = std::get<Packet>(record.content);
    if (std::holds_alternative<RawPacket>(packet) && !defects.empty()) {
      record.problem = ProblemOf(defects.back());
    }
    if (sender_ == Side::kHost && IsIdleMark(frame)) record.problem = kIdleMarkRemark;
    if (std::exchange(stated_order_, frame.order) != frame.order ||
        std::holds_alternative<Metadata>(packet)) {
      record.order = frame.order;
    }
    if (!EncodesBack(packet, record.layout, frame)) {
      record.original.assign(frame.bytes.begin(), frame.bytes.end());
    }
    Emit(record, frame.bytes.size());
  }

  bool EncodesBack(const Packet& packet, const Layout& layout, const Frame& frame) {
    if (HoldsNan(packet)) return false;  // The wire has many of them, and JSON Lines only two.
    try {
      return std::ranges::equal(encoder_.Encode(packet, layout, frame.order), frame.bytes);
    } catch (const std::invalid_argument&) {
      return false;
    }
  }

  void AddLoose(ByteView bytes) {
    while (!bytes.empty()) {
      const ByteView part =
          bytes.first(std::min(bytes.size(), kLooseBytesPerRecord - loose_.size()));
      loose_.insert(loose_.end(), part.begin(), part.end());
      bytes = bytes.subspan(part.size());
      if (loose_.size() == kLooseBytesPerRecord) EmitLoose();
    }
  }

  void EmitLoose() {
    const std::size_t size = loose_.size();
    Record record{.content = LooseBytes{std::exchange(loose_, {})},
                  .problem = std::exchange(loose_problem_, {})};
    Emit(record, size);
  }

  void Emit(Record& record, std::size_t size) {
    record.sender = sender_;
    record.connection = connection_;
    record.time = last_write_;
    record.joined = last_write_.has_value();
    for (; !writes_.empty() && writes_.front().offset < done_ + size; writes_.pop_front()) {
      const Write write = writes_.front();
      last_write_ = write.time;
      if (write.offset == done_) {
        record.time = write.time;
        record.joined = false;
      } else {
        record.splits.push_back({static_cast<std::uint32_t>(write.offset - done_), write.time});
      }
    }
    sink_(record, {std::exchange(done_, done_ + size), size});
  }

  Side sender_;
  std::uint32_t connection_;
  const Sink& sink_;
  Framer framer_;
  Decoder decoder_;
  StreamEncoder encoder_;
  std::optional<ByteOrder> stated_order_;
  std::uint64_t fed_ = 0;
  std::uint64_t done_ = 0;    // How many bytes are in records.
  std::deque<Write> writes_;  // Those that begin after these.
  std::optional<std::chrono::nanoseconds> last_write_;
  Bytes loose_;
  std::string loose_problem_;
};

Dissector::Dissector(Sink sink) : sink_(std::move(sink)) {}
Dissector::~Dissector() = default;

void Dissector::Feed(const Piece& piece) {
  const std::pair key(piece.connection, piece.sender);
  std::unique_ptr<Stream>& stream = streams_[key];
  if (!stream) {
    const auto target = streams_.find({piece.connection, Side::kTarget});
    const bool follows = piece.sender == Side::kHost && target != streams_.end();
    stream =
        std::make_unique<Stream>(piece, follows ? target->second->order() : std::nullopt, sink_);
  }
  if (!piece.bytes.empty()) return stream->Feed(piece);
  if (piece.between_runs) return stream->EndRun();
  stream->Finish();
  sink_({.content = HangUp{},
         .sender = piece.sender,
         .connection = piece.connection,
         .time = piece.time},
        {stream->size(), 0});
  streams_.erase(key);
}

void Dissector::Finish() {
  for (const auto& [key, stream] : streams_) stream->Finish();
  streams_.clear();
}

}  // namespace pipecheck::trace
