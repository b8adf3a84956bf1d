// Streams a trace into a ProfileWriter. It judges nothing, and exports what it can read.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "recording/export/profile.h"
#include "reference/trace/record.h"

namespace pipecheck::reports {

struct ExportTotals {
  std::uint64_t packets = 0;  // The target's.
  std::uint64_t slices = 0;
  std::uint64_t events = 0;  // Those that are no part of a slice.
  std::uint64_t samples = 0;

  std::uint64_t doubtful_slices = 0;
  std::uint64_t lost_events = 0;
  std::uint64_t lost_samples = 0;
  std::uint64_t lost_packets = 0;
  bool cut_off = false;

  // A sentence for each way in which the export falls short of the trace.
  std::vector<std::string> Caveats() const;
};

class Exporter {
 public:
  explicit Exporter(ProfileWriter& writer);
  ~Exporter();

  // A host's pieces are ignored.
  void Feed(const trace::Piece& piece);
  ExportTotals Finish();

 private:
  class Stream;

  ProfileWriter& writer_;
  ExportTotals totals_;
  std::map<std::uint32_t, std::unique_ptr<Stream>> streams_;  // By connection.
};

}  // namespace pipecheck::reports
