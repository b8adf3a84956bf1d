// Targets that frame their packets wrongly, or misread the framing of commands.

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {

TestPeers FramingMutants() {
  using namespace rules;
  using enum PacketType;
  return {
      {"SetsAReservedBit",
       {&kReservedBits},
       [](TestTarget& t) { t.Lay(kPeriodicCapture, {.header_bits = 0x100}); }},
      {"NumbersItsStream",
       {&kNoStreamId},
       [](TestTarget& t) { t.Lay(kTimelineMessages, {.header_bits = 1}); }},
      {"NumbersItsPackets",
       {&kNoSequenceNumber},
       [](TestTarget& t) { t.Lay(kTimelineMessages, {.sequence = 7}); }},
      {"SendsAPacketOfItsOwn",
       {&kKnownType},
       [](TestTarget& t) {
         t.After<Acknowledgement>([&t](auto&) {
           t.Send(RawPacket{MakePacketType(9, 1), Bytes(5, 1)});
         });
       }},
      {"AcknowledgesBack",
       {&kKnownType},
       [](TestTarget& t) { t.After<Acknowledgement>([&t](auto& ack) { t.Send(ack); }); }},
      {"CountsTheHeaderInEveryLength",
       {&kLength},
       [](TestTarget& t) {
         for (const PacketType type : kAllPacketTypes)
           t.Patch(type, [](Bytes& bytes) { AddToWord(bytes, 4, 8); });
       },
       "8 too long"},
      {"CountsTheHeaderInACapturesLength",
       {&kLength},
       [](TestTarget& t) {
         t.Patch(kPeriodicCapture, [](Bytes& bytes) { AddToWord(bytes, 4, 8); });
       },
       "8 too long"},
      {"CountsTheHeaderInATimelinesLength",
       {&kLength},
       [](TestTarget& t) {
         t.Patch(kTimelineMessages, [](Bytes& bytes) { AddToWord(bytes, 4, 8); });
       },
       "8 too long"},
      {"StopsInsideAPacket",
       {&kWholeRecording},
       [](TestTarget& t) {
         t.Patch(kTimelineMessages, [&t](Bytes& bytes) {
           if (t.Age() < 100ms) return;
           bytes.pop_back();
           t.timeline_on = false;
         });
       }},
      {"ExceedsItsMaximum",
       {&kMaxDataLength},
       [](TestTarget& t) { t.metadata.max_data_length = 256; }},
      {"AbortsOnASplitHeader",
       {&kSplitHeader},
       [](TestTarget& t) {
         t.on_partial = [](ByteView part) { Peer::CrashIf(part.size() < kHeaderSize); };
       }},
      {"LosesASplitHeader",
       {&kSplitHeader},
       [](TestTarget& t) {
         t.on_partial = [&t](ByteView part) {
           if (part.size() < kHeaderSize) t.ForgetPartialPacket();
         };
       }},
      {"GivesUpOnASlowHeader",
       {&kSplitHeader},
       [](TestTarget& t) {
         t.on_step = [&t] {
           const std::size_t size = t.session().framer.partial().size();
           if (size > 0 && size < kHeaderSize && t.Now() - t.session().last_read > 200ms)
             t.HangUp();
         };
       }},
      {"AbortsOnALateBody",
       {&kSplitBody},
       [](TestTarget& t) {
         t.on_partial = [](ByteView part) { Peer::CrashIf(part.size() >= kHeaderSize); };
       }},
      {"ReadsALateBodyAsAHeader",
       {&kSplitBody},
       [](TestTarget& t) {
         t.on_partial = [&t](ByteView part) {
           if (part.size() >= kHeaderSize) t.ForgetPartialPacket();
         };
       }},
      {"ObeysOneCommandOfEachRead",
       {&kJoinedCommands, &kRepliesKept},
       [](TestTarget& t) {
         t.on_read = [&t](ByteView& bytes) {
           if (bytes.size() < kHeaderSize || !t.session().framer.partial().empty()) return;
           bytes = bytes.first(std::min(bytes.size(), kHeaderSize + WordAt(bytes, 4)));
         };
       }},
      {"EmptiesItsBufferWhenAcknowledged",
       {&kJoinedCommands},
       [](TestTarget& t) {
         t.on_read = [&t](ByteView& bytes) {
           if (!t.session().acknowledged && bytes.size() > kHeaderSize && WordAt(bytes, 4) == 0)
             bytes = bytes.first(kHeaderSize);
         };
       }},
      {"AbortsOnAnUnknownPacket",
       {&kUnknownSurvived},
       [](TestTarget& t) { t.CrashOn<RawPacket>([](auto& raw) { return !IsKnown(raw.type); }); }},
      {"HangsUpOnAnUnknownPacket",
       {&kUnknownSkipped},
       [](TestTarget& t) { t.HangUpOn<RawPacket>([](auto& raw) { return !IsKnown(raw.type); }); }},
      {"IgnoresTheFamily",
       {&kUnknownSkipped},
       [](TestTarget& t) {
         t.on_frame = [](Frame& frame) { frame.type = MakePacketType(0, IdOf(frame.type)); };
       }},
      {"AbortsOnAHugeLength",
       {&kHugeLengthSurvived},
       [](TestTarget& t) { t.on_huge = [](auto) { throw Crash{}; }; }},
      {"AddsTheHeaderToALengthIn32Bits",
       {&kHugeLengthSurvived},
       [](TestTarget& t) {
         t.reconnects = true;
         t.on_huge = [&t](std::uint32_t length) {
           TestTarget::CrashIf(length > UINT32_MAX - kHeaderSize);
           t.HangUp();
         };
       }},
  };
}

}  // namespace pipecheck::conformance::mutants
