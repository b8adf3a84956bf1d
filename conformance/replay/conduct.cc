#include "conformance/replay/conduct.h"

#include <algorithm>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;

// A target may take a longer command for absurd.
constexpr std::size_t kLongestOrdinaryCommand = 4096;

const Rule& AcceptanceRule(PacketType type) {
  if (type == PacketType::kMetadata) return rules::kHostRepeatedMetadata;
  if (type == PacketType::kCounterDirectory) return rules::kHostDirectories;
  return FamilyOf(type) == 1 ? rules::kHostTimeline : rules::kHostCaptures;
}

std::string Sent(const Frame& frame, const char* how = "") {
  return fmt::format("Sent {}{} with a body of {} bytes.", how, NameOf(frame.type),
                     frame.body.size());
}

}  // namespace

Conduct::Conduct(Side program, std::optional<ByteOrder> order)
    : program_(program),
      framer_(order),
      decoder_(program == Side::kTarget ? Side::kHost : Side::kTarget) {}

void Conduct::Provoke(const Rule* death, const Rule& failure, const std::string& context) {
  unusual_ = true;
  if_it_fails_ = {&failure, context};
  provoked_.insert(&failure);
  if (death == nullptr) return;
  if_it_dies_ = {death, context};
  provoked_.insert(death);
}

void Conduct::Add(ByteView bytes) {
  if (bytes.empty()) {
    if (program_ == Side::kTarget) return Provoke(rules::kHangUpSurvived, "Hung up.");
    if (between_packets()) Provoke(rules::kHostSurvivesHangUp, "Hung up without reading.");
    return OnClose();
  }
  if (framer_.refusal()) return;
  framer_.Feed(bytes);
  while (const std::optional<Frame> frame = framer_.Next()) {
    Defects defects;
    const Packet packet = decoder_.Decode(*frame, defects);
    std::erase_if(defects, [&](const Defect& defect) {
      const bool unknown =
          defect.kind == DefectKind::kUnknownType || defect.kind == DefectKind::kWrongSender;
      return program_ == Side::kTarget ? unknown : defect.kind == DefectKind::kShortDirectory;
    });
    framed_ = framed_ && frame->header_bits == 0 && !frame->sequence;
    program_ == Side::kTarget ? OnCommand(*frame, packet, !defects.empty())
                              : OnTargetPacket(*frame, !defects.empty());
  }
  OnUnfinished();
}

void Conduct::OnClose() {
  if (program_ == Side::kTarget || framer_.refusal() || framer_.partial().empty()) return;
  Provoke(rules::kHostSurvivesCutOff, "Hung up inside a packet.");
}

void Conduct::OnUnfinished() {
  const bool target = program_ == Side::kTarget;
  const std::size_t size = framer_.partial().size();
  if (framer_.refusal()) {
    malformed_ = true;
    framed_ = false;
    // A target that can't wait for any body dies of this too.
    if (target) provoked_.insert(&rules::kSplitBody);
    Provoke(target ? rules::kHugeLengthSurvived : rules::kHostSurvivesGreedy,
            "Sent a header that claims a body of over 16 MiB.");
  } else if (size > 0) {
    Provoke(!target              ? rules::kHostSplitPackets
            : size < kHeaderSize ? rules::kSplitHeader
                                 : rules::kSplitBody,
            fmt::format("Ended a write after byte {} of a packet.", size));
  }
}

void Conduct::OnCommand(const Frame& frame, const Packet& packet, bool defective) {
  const bool known = IsSentBy(frame.type, Side::kHost);
  if (!framed_ || frame.body.size() > kLongestOrdinaryCommand || (known && defective)) {
    malformed_ = true;
    Provoke(rules::kMalformedSurvived, Sent(frame, "a malformed or very long "));
  } else if (!known) {
    Provoke(&rules::kUnknownSurvived, rules::kUnknownSkipped, Sent(frame));
  } else if (frame.type == PacketType::kAcknowledgement) {
    if (greeted_) Provoke(rules::kSecondAck, "Acknowledged again.");
    greeted_ = true;
  } else if (const auto* selection = std::get_if<PeriodicSelection>(&packet)) {
    OnSelection(*selection);
  }
}

void Conduct::OnSelection(const PeriodicSelection& selection) {
  if (greeted_) ++selections_;
  const std::string context = "Selected " + Describe(selection) + ".";
  if (!selection.Stops()) {
    if (selection.period < 1ms) Provoke(rules::kTinyPeriodSurvived, context);
    if (std::set(selection.uids.begin(), selection.uids.end()).size() < selection.uids.size()) {
      Provoke(rules::kMalformedSurvived, context);
    }
  }
  // A target that waits out each period is slow, not dead. Arm NN waits out that of a stop too.
  periods_ += selection.period;
  if (periods_ > 1s) Provoke(nullptr, rules::kAnswersPromptly, context);
}

void Conduct::OnTargetPacket(const Frame& frame, bool defective) {
  if (defective || (!greeted_ && frame.type != PacketType::kMetadata)) {
    malformed_ = true;
    return Provoke(rules::kHostSurvivesMalformed, Sent(frame, "a malformed or misplaced "));
  }
  const Rule& rule = greeted_ ? AcceptanceRule(frame.type) : GreetingRule(frame.order);
  greeted_ = true;
  provoked_.insert(&rule);
  if (!unusual_) if_it_dies_ = if_it_fails_ = {&rule, Sent(frame)};
}

const Rule& GreetingRule(ByteOrder order) {
  return order == ByteOrder::kBig ? rules::kHostBigEndian : rules::kHostAcknowledges;
}

Conduct ConductOf(const trace::Conversation& recording, std::uint32_t connection, Side program,
                  std::optional<ByteOrder> order) {
  Conduct conduct(program, order);
  for (const trace::Chunk& chunk : recording) {
    if (chunk.sender != program && chunk.connection == connection) conduct.Add(chunk.bytes);
  }
  conduct.OnClose();
  return conduct;
}

}  // namespace pipecheck::conformance
