// The sender's half of recording: turns records into the protocol's messages, and their times into
// the wire's.
#pragma once

#include <atomic>
#include <cstddef>

#include "pipecheck/target/options.h"
#include "reference/target/buffer_pool.h"
#include "reference/target/guid_block.h"
#include "reference/target/message_writer.h"
#include "reference/target/outbox.h"
#include "reference/target/processor_clock.h"
#include "reference/target/structure.h"
#include "reference/target/wire_clock.h"

namespace pipecheck::target {

// One call at a time.
class RecordEncoder {
 public:
  RecordEncoder(const ProfilerOptions& options, const Structure::KnownLabels& labels,
                std::atomic<Guid>& guid_source);

  const WireClock& clock() const { return wire_clock_; }
  // Reads the clocks side by side. Call it before the first record is made, and again between the
  // making of a record and its encoding.
  void AdjustClocks(bool with_processor);

  // Sends as many of the marked records as fit into one packet, and at least one. If it throws
  // std::bad_alloc, it has sent none.
  void Encode(Buffer& buffer, Outbox& outbox);

 private:
  // Sends records while they fit before `end`.
  void EncodeRun(Buffer& buffer, MessageWriter& writer, const std::uint8_t* end) const;
  // Gives the slot after the record.
  const Slot* EncodeRecord(const Slot* slot, Author& author, Guid& next_scope,
                           MessageWriter& writer) const;
  std::uint64_t TimestampOf(const Slot& slot, Author& author) const;

  const ByteOrder order_;
  const TimelineForm form_;
  const Structure::KnownLabels labels_;
  std::atomic<Guid>& guid_source_;
  GuidBlock guids_;
  WireClock wire_clock_;
  ProcessorClock processor_clock_;
};

}  // namespace pipecheck::target
