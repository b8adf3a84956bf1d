#include "recording/profile/excerpt.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pipecheck::recording {
namespace {

class NoWriter final : public ProfileWriter {
 public:
  bool WantsSlices() const override { return true; }
  void OnSample(const Session& /*session*/, const Sample& /*sample*/) override {}
};

void FeedAll(const trace::Conversation& chunks, ProfileReader& reader) {
  for (const trace::Chunk& chunk : chunks)
    reader.Feed({chunk.sender, chunk.connection, chunk.bytes});
}

std::uint64_t Later(std::uint64_t start, double seconds) {
  const double ns = std::round(seconds * 1e9);
  if (ns >= 0x1p64) return TimeSpan::All().last;
  return start + std::min(static_cast<std::uint64_t>(ns), TimeSpan::All().last - start);
}

}  // namespace

void Excerpt::Feed(const trace::Piece& piece) {
  if (!looking_) return reader_.Feed(piece);
  if (piece.sender != Side::kTarget) return;
  held_.push_back({piece.sender, {}, {piece.bytes.begin(), piece.bytes.end()}, piece.connection});
  held_size_ += sizeof(trace::Chunk) + piece.bytes.size();
  if (held_size_ < enough_) return;
  enough_ = 2 * held_size_;
  if (FindStart()) Release();
}

void Excerpt::EndTrace() {
  if (looking_) FindStart();
  Release();
  reader_.EndTrace();
  reader_.KeepOnly(TimeSpan::All());
  looking_ = wanted_ != Seconds();
  held_size_ = 0;
  enough_ = kLookAhead;
}

ProfileTotals Excerpt::Finish() {
  EndTrace();
  return reader_.Finish();
}

bool Excerpt::FindStart() {
  NoWriter nothing;
  ProfileReader scout(nothing);
  FeedAll(held_, scout);
  const TimeSpan times = scout.Finish().times;
  if (times.first > times.last) return false;
  reader_.KeepOnly(
      {wanted_.from == 0 ? 0 : Later(times.first, wanted_.from), Later(times.first, wanted_.to)});
  return true;
}

void Excerpt::Release() {
  looking_ = false;
  FeedAll(std::exchange(held_, {}), reader_);
}

}  // namespace pipecheck::recording
