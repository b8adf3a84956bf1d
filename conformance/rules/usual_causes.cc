// The mistakes that most often break a rule.

#include <algorithm>
#include <vector>

#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

std::string_view UsualCause(const Rule& rule) {
  using namespace rules;
  static const std::vector<std::pair<std::vector<const Rule*>, std::string_view>> kCauses{
      {{&kLength}, "The length counts the header too, or two threads write to the socket at once."},
      {{&kSplitHeader, &kSplitBody, &kHostSplitPackets},
       "The code expects one read to return all the bytes that it asked for. Read in a loop."},
      {{&kJoinedCommands, &kHostJoinedPackets},
       "The code handles one packet of each read and drops the rest."},
      {{&kUnknownSurvived},
       "A lookup of the packet's type throws or asserts. Skip the body instead."},
      {{&kUnknownSkipped},
       "The body of an unknown packet is left in the stream, and is read as the next header."},
      {{&kHugeLengthSurvived, &kHostSurvivesGreedy},
       "A buffer is allocated for the length in the header, without a limit."},
      {{&kLateAck, &kLateAckStructure},
       "The wait for the acknowledgement has a time limit, after which profiling is set up only in "
       "part."},
      {{&kSecondAck},
       "The acknowledgement's handler does not check whether the session has begun."},
      {{&kMetadataMagic},
       "The magic is written in another byte order than the header, or after another field."},
      {{&kDirectoryLayout},
       "Offsets in a record or a table are counted from the start of the body."},
      {{&kDirectoryStrings}, "The length of a string leaves out its NUL, or counts its padding."},
      {{&kCoreSpan}, "The last uid is not the first uid plus the number of cores minus 1."},
      {{&kPadding}, "The buffer is not cleared before a string is copied into it."},
      {{&kEchoDropsUnknown, &kEchoDropsRepeated},
       "The selection is echoed as it came, without a check of its uids."},
      {{&kAnswersPromptly},
       "The sampling thread sleeps through its period. Wait on something that a command can wake."},
      {{&kPeriodMinimum, &kTinyPeriodSurvived},
       "The period is used as it came. Raise it to a minimum, and echo that."},
      {{&kMalformedSurvived},
       "A length that does not fit throws or asserts. Close the connection instead."},
      {{&kJobEchoed},
       "The version table lists 0/5, but nothing answers it. Answer it, or take it out of the "
       "table."},
      {{&kCaptureLength}, "The pairs are sent as a struct, which the compiler pads to 8 bytes."},
      {{&kCaptureClock, &kEventClock},
       "The time is in microseconds, or comes from the wall clock."},
      {{&kRawClock},
       "std::chrono::steady_clock is CLOCK_MONOTONIC. Call clock_gettime with "
       "CLOCK_MONOTONIC_RAW."},
      {{&kCaptureRate},
       "The thread sleeps a whole period after its work, or takes the period for milliseconds."},
      {{&kTimelineDirectoryWhole}, "The packet's length leaves out the end of its last string."},
      {{&kReferencesResolve, &kActivationResends},
       "Structure that was declared before the host listened is not sent again."},
      {{&kRunsEnd}, "A path that returns early or throws does not record the end."},
      {{&kStallSurvived}, "A short write or EAGAIN is taken for success, or for a fatal error."},
      {{&kRepliesKept},
       "Replies share a buffer pool with samples, and are dropped when it is empty."},
      {{&kHangUpSurvived, &kHostSurvivesHangUp},
       "A write to the closed socket raises SIGPIPE or throws. Send with MSG_NOSIGNAL, and handle "
       "EPIPE and ECONNRESET."},
      {{&kWorkGoesOn},
       "The program's thread writes to the socket, or waits for a lock or for room that the writer "
       "holds."},
      {{&kFreesResources},
       "A thread or a descriptor is made for each selection or connection, and never ended."},
      {{&kRests}, "A loop polls with a timeout of 0, or goes on reading a closed socket."},
      {{&kHostSurvivesFlood},
       "One connection is read until it is empty, before any other is looked at."},
      {{&kHostSurvivesNoDescriptors},
       "An error of accept, such as EMFILE, ends the loop that accepts."},
      {{&kStartsAfresh}, "The selection or a buffer of the last connection is not cleared."},
      {{&kValuesDelta}, "Reading and clearing the counter are two steps, or the total is sent."},
      {{&kValuesAbsolute}, "The counter is cleared after each sample, as a delta is."},
      {{&kBigDirectory, &kBigCapture, &kValuesLabel},
       "The packet has to fit into one buffer of a fixed size."},
      {{&kHostBigEndian, &kDecoderBigEndian},
       "Some field is read or written in the machine's byte order, not in that of the magic."},
      {{&kHostMetadataOrder, &kDecoderOffsets},
       "The parts are read one after another, and their offsets are ignored."},
      {{&kHostShortDirectory, &kDecoderShortDirectory},
       "The reader of strings demands the NUL and the padding of the last one."},
      {{&kHostSeveralTargets}, "One directory or one buffer serves all connections."},
      {{&kHostFreesSessions},
       "Some way out of a session does not close its socket or join its thread."},
      {{&kHostSurvivesMalformed, &kDecoderSurvives},
       "A length, count or offset from the packet is used before it is checked against the body."},
      {{&kHostSurvivesSilent},
       "The thread that accepts connections also waits for their metadata."},
      {{&kHostSurvivesStall},
       "A blocking write is made on a thread, or under a lock, that other sessions need."},
  };
  for (const auto& [broken, cause] : kCauses) {
    if (std::ranges::count(broken, &rule) != 0) return cause;
  }
  return {};
}

bool FitsUsualCause(const Rule& rule, reports::Symptom symptom) {
  using namespace rules;
  using reports::Symptom;
  const auto among = [&](std::initializer_list<const Rule*> list) {
    return std::ranges::count(list, &rule) != 0;
  };
  if (among({&kUnknownSurvived, &kHangUpSurvived, &kHostSurvivesHangUp, &kMalformedSurvived,
             &kHostSurvivesMalformed, &kDecoderSurvives}))
    return symptom == Symptom::kCrash;
  if (among({&kHostSurvivesSilent, &kHostSurvivesStall, &kHostSurvivesFlood, &kRepliesKept,
             &kJoinedCommands, &kHostJoinedPackets, &kJobEchoed}))
    return symptom == Symptom::kSilence;
  if (among({&kHugeLengthSurvived, &kHostSurvivesGreedy}))
    return symptom == Symptom::kCrash || symptom == Symptom::kGrowth;
  if (among({&kStartsAfresh, &kHostSeveralTargets, &kValuesDelta, &kValuesAbsolute}))
    return symptom == Symptom::kBytes;
  return true;
}

}  // namespace pipecheck::conformance
