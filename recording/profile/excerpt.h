// Cuts a part out of each trace, by seconds from its start.
//
// The start is the earliest time in the trace. Times need not come in order, and a pipe can't be
// read twice. So the first kLookAhead bytes are held back, and the start is sought in them.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

#include "recording/profile/profile_reader.h"
#include "reference/trace/chunk.h"

namespace pipecheck::recording {

struct Seconds {
  double from = 0;
  double to = std::numeric_limits<double>::infinity();

  bool operator==(const Seconds&) const = default;
};

class Excerpt {
 public:
  static constexpr std::size_t kLookAhead = std::size_t{8} << 20;

  Excerpt(ProfileWriter& writer, Seconds wanted)
      : reader_(writer), wanted_(wanted), looking_(wanted != Seconds()) {}

  void Feed(const trace::Piece& piece);
  // What is fed after this is another trace.
  void EndTrace();
  ProfileTotals Finish();

  const ProfileTotals& totals() const { return reader_.totals(); }

 private:
  // False if there is no time in what is held.
  bool FindStart();
  void Release();

  ProfileReader reader_;
  Seconds wanted_;
  bool looking_;
  trace::Conversation held_;
  std::size_t held_size_ = 0;
  std::size_t enough_ = kLookAhead;
};

}  // namespace pipecheck::recording
