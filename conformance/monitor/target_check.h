// Judges the packets of one session of a target.
#pragma once

#include <optional>
#include <set>

#include "conformance/monitor/capture_check.h"
#include "conformance/monitor/directory_check.h"
#include "conformance/monitor/job_check.h"
#include "conformance/monitor/timeline_check.h"
#include "reference/wire/decoder.h"

namespace pipecheck::conformance {

// Whether gator would take a target with this version table.
bool IsUsableTable(const Metadata& metadata);

class TargetCheck {
 public:
  TargetCheck(Findings& findings, DeclaredCounters& declared, EchoCheck& echoes, JobCheck& jobs,
              ClockCheck& clock)
      : findings_(findings),
        declared_(declared),
        echoes_(echoes),
        jobs_(jobs),
        captures_(findings, declared, echoes, clock),
        timeline_(findings, clock) {}

  // Decodes a frame. A mistake that is recognised replaces the defects that it causes, and gives a
  // RawPacket of the type that was meant. Timeline messages are judged here, and not copied.
  Packet Decode(const Frame& frame, const Place& place, Defects& defects);
  // The messages of a 1/1 frame.
  Packet Messages(const Frame& frame);

  void Judge(const Packet& packet, const Frame& frame, const Place& place);
  void Finish(std::uint64_t packets);

  const std::optional<Metadata>& metadata() const { return metadata_; }
  CaptureCheck& captures() { return captures_; }
  TimelineCheck& timeline() { return timeline_; }

 private:
  bool ReadsAsPairs(const Frame& frame, std::size_t head, std::size_t stride) const;
  bool IsPadded(const Frame& frame) const;
  void OnMetadata(const Metadata& metadata, const Place& place);
  void OnDirectory(const CounterDirectory& directory);
  void CheckAgainstMetadata(const Frame& frame, PacketType type, const Place& place);

  Findings& findings_;
  DeclaredCounters& declared_;
  EchoCheck& echoes_;
  JobCheck& jobs_;
  DirectoryCheck directories_{findings_};
  CaptureCheck captures_;
  TimelineCheck timeline_;
  Decoder decoder_{Side::kTarget};
  std::optional<Metadata> metadata_;
  std::set<PacketType> sent_;
  bool timeline_directory_damaged_ = false;
};

}  // namespace pipecheck::conformance
