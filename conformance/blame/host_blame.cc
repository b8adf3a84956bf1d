#include "conformance/blame/host_blame.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/monitor/target_check.h"
#include "conformance/rules/rules.h"
#include "conformance/walk/sample_target.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

// How a finding tells each act. {} is the last step that did it.
const std::map<Act, const char*>& Sentences() {
  static const std::map<Act, const char*> kSentences{
      {Act::kNoDescriptors, "Connected more targets than it had descriptors for."},
      {Act::kFlood, "A target sent {}."},
      {Act::kGreedyTarget, "A header claimed a body of over 16 MiB."},
      {Act::kMalformedTarget, "A target sent a malformed or misplaced packet: {}."},
      {Act::kCutOffTarget, "A target hung up after {}."},
      {Act::kHastyTarget, "A target hung up without reading the host's commands."},
      {Act::kSilentTarget, "A target fell silent before its first packet, or inside one."},
      {Act::kStalledTarget, "A target read no commands for a while."},
      {Act::kLargePacket, "A target sent {}."},
      {Act::kCrowd, "Connected more than four targets at once."},
      {Act::kTargetsInTurn, "Earlier targets had come and gone."},
      {Act::kSeveralTargets, "Connected several targets at once."},
      {Act::kQuiet, "Made {} in a valid session."},
      {Act::kSplitPackets, "Sent packets in pieces. The last was {}."},
      {Act::kJoinPackets, "Sent several packets together."},
      {Act::kRepeatMetadata, "Repeated the metadata."},
      {Act::kShortDirectory, "Sent the timeline directory without its last NUL, as Arm NN does."},
      {Act::kNewerMinor, "Sent metadata with a higher minor or patch version."},
      {Act::kOddTable, "Sent a version table other than the usual 13 entries."},
      {Act::kMetadataOrder, "Sent the parts of the metadata in another order."},
      {Act::kOddDirectory, "Sent a valid {}."},
      {Act::kBigEndian, "Played a big-endian target."},
      {Act::kCaptures, "Echoed its selections, and sent captures."},
      {Act::kTimeline, "Sent a timeline. Its last packet was {}."},
      {Act::kDirectory, "Sent a plain counter directory."},
  };
  return kSentences;
}

// Follows one connection through the walk.
class Reader {
 public:
  Reader(std::vector<HostBlame::Facts>& facts, bool recording)
      : facts_(facts), recording_(recording) {}

  // `others_went_on` if other targets have acted since this one last did.
  void Read(const Step& step, std::size_t index, bool others_went_on) {
    constexpr std::size_t kUsualSample = 64;
    HostBlame::Facts& facts = facts_[index];
    const auto* const serve = step.As<ServeStep>();
    joined_bytes_ = (step.joined() ? joined_bytes_ : 0) + step.bytes().size() +
                    (serve != nullptr ? kUsualSample * serve->samples : 0);
    // So much at once can't be expected to arrive in one piece.
    if (!step.cuts().empty() || (step.joined() && joined_bytes_ > tolerance::kLeastRead))
      facts.Add(Act::kSplitPackets);
    const bool sends = step.Is<SendStep>() || serve != nullptr;
    if (step.joined() || (sends && !recording_ && step.wait == Wait::kNothing))
      facts.Add(Act::kJoinPackets);
    if (step.Is<ConnectStep>()) begun_ = index;
    if (step.Is<SendStep>()) OnBytes(step.send(), index);
    if (serve != nullptr) facts.Add(Act::kCaptures);
    if (step.Is<ProbeStep>()) facts.Add(Act::kDirectory);
    if (step.Is<FloodStep>()) facts.Add(Act::kFlood);
    if (step.Is<StallStep>()) stall_ = index;
    if (step.Is<ResumeStep>()) EndStall(Act::kStalledTarget);
    if (!step.Is<HangUpStep>()) return;
    facts.Add(Act::kTargetsInTurn);
    if (!begun_ && (recording_ || step.wait == Wait::kNothing)) facts.Add(Act::kHastyTarget);
    EndStall(Act::kHastyTarget);
    End(others_went_on ? Act::kSilentTarget : Act::kCutOffTarget);
  }

  void Finish() {
    EndStall(Act::kStalledTarget);
    End(recording_ ? Act::kCutOffTarget : Act::kSilentTarget);
  }

 private:
  void EndStall(Act act) {
    if (stall_) facts_[*stall_].Add(act);
    stall_.reset();
  }

  void End(Act act) {
    if (begun_ && !excused_) Excuse(act);
  }

  // A host may see from a header what is wrong, so it is excused from the packet's first step.
  void Excuse(Act act) {
    HostBlame::Facts& facts = facts_[begun_.value_or(0)];
    facts.Add(act);
    facts.excuses = excused_ = true;
  }

  void OnBytes(const SendStep& step, std::size_t index) {
    if (excused_) return;
    if (framer_.partial().empty()) begun_ = index;
    framer_.Feed(step.bytes);
    while (const std::optional<Frame> frame = framer_.Next()) {
      if (!excused_) OnFrame(*frame, step, facts_[index]);
      begun_ = index;
    }
    if (framer_.refusal() && !excused_) {
      facts_[index].claim = Load<std::uint32_t>(&framer_.partial()[4], order());
      return Excuse(Act::kGreedyTarget);
    }
    if (framer_.partial().empty()) return begun_.reset();
    if (!step.faulty) facts_[index].Add(Act::kSplitPackets);
  }

  void OnFrame(const Frame& frame, const SendStep& step, HostBlame::Facts& facts) {
    Defects defects;
    Layout layout;
    const bool greeting = frame.type == PacketType::kMetadata;
    const Packet packet = decoder_.Decode(frame, defects, greeting ? &layout : nullptr);
    const auto has = [&](DefectKind kind) {
      return std::ranges::count(defects, kind, &Defect::kind) != 0;
    };
    const bool is_short = has(DefectKind::kShortDirectory);
    const auto* const metadata = std::get_if<Metadata>(&packet);
    if (step.faulty || defects.size() > (is_short ? 1U : 0U) || (!greeted_ && !greeting) ||
        (metadata != nullptr ? !IsUsableTable(*metadata) : frame.body.size() > longest_)) {
      if (!greeted_ && has(DefectKind::kMajorVersion) && metadata != nullptr &&
          MajorOf(metadata->version) != 1)
        facts.refusal = &kHostRefusesMajor;
      if (!greeted_ && has(DefectKind::kBadMagic)) facts.refusal = &kHostRefusesMagic;
      return Excuse(Act::kMalformedTarget);
    }
    if (is_short) facts.Add(Act::kShortDirectory);
    if (frame.body.size() > tolerance::kBodyThatMustFit) facts.Add(Act::kLargePacket);
    if (metadata != nullptr) return OnMetadata(*metadata, layout, facts);
    const auto* const directory = std::get_if<CounterDirectory>(&packet);
    static const CounterDirectory kPlain = PlainDirectory();
    if (directory != nullptr && *directory != kPlain) facts.Add(Act::kOddDirectory);
    facts.Add(directory != nullptr        ? Act::kDirectory
              : FamilyOf(frame.type) == 1 ? Act::kTimeline
                                          : Act::kCaptures);
  }

  void OnMetadata(const Metadata& metadata, const Layout& layout, HostBlame::Facts& facts) {
    if (greeted_) return facts.Add(Act::kRepeatMetadata);
    facts.greets = greeted_ = true;
    longest_ = metadata.max_data_length;
    framer_.set_order(order());
    const auto newer = [](const PacketVersion& entry) {
      return IsKnown(entry.type) && entry.version != kVersion1;
    };
    if (metadata.version != kVersion1 || std::ranges::any_of(metadata.versions, newer))
      facts.Add(Act::kNewerMinor);
    if (!std::ranges::equal(metadata.versions, kAllPacketTypes, {}, &PacketVersion::type))
      facts.Add(Act::kOddTable);
    if (layout != Layout{}) facts.Add(Act::kMetadataOrder);
    if (order() == ByteOrder::kBig) facts.Add(Act::kBigEndian);
  }

  ByteOrder order() const { return framer_.order().value_or(ByteOrder::kLittle); }

  std::vector<HostBlame::Facts>& facts_;
  bool recording_;
  Framer framer_;
  Decoder decoder_{Side::kTarget};
  std::optional<std::size_t> begun_;  // The step at which the host began to wait for a packet.
  std::optional<std::size_t> stall_;
  std::size_t longest_ = 0;
  std::size_t joined_bytes_ = 0;
  bool greeted_ = false;
  bool excused_ = false;
};

}  // namespace

bool IsRecording(const Walk& walk) {
  return std::ranges::none_of(walk.steps, [](const Step& step) {
    return step.Is<ConnectStep>() && step.As<ConnectStep>()->manner.has_value();
  });
}

HostBlame::HostBlame(const Walk& walk) : facts_(walk.steps.size()) {
  const bool recording = IsRecording(walk);
  std::map<std::uint32_t, Reader> open;
  std::uint32_t previous = 0;
  for (std::size_t i = 0; i < walk.steps.size(); ++i) {
    const Step& step = walk.steps[i];
    if (step.Is<PauseStep>() && step.As<PauseStep>()->length >= tolerance::kQuiet)
      facts_[i].Add(Act::kQuiet);
    if (step.Is<LimitStep>()) facts_[i].Add(Act::kNoDescriptors);
    if (!step.on_connection()) continue;
    const auto [entry, is_new] = open.try_emplace(step.connection, facts_, recording);
    if (is_new && open.size() > 1) facts_[i].Add(Act::kSeveralTargets);
    if (is_new && open.size() > tolerance::kSessionsThatMustFit) facts_[i].Add(Act::kCrowd);
    entry->second.Read(step, i, previous != step.connection);
    previous = step.connection;
    if (step.Is<HangUpStep>()) open.erase(entry);
  }
  for (auto& [connection, reader] : open) reader.Finish();
}

std::set<const Rule*> HostBlame::Provoked(std::size_t steps, std::size_t witnessed) const {
  Facts all;
  Facts early;
  for (std::size_t i = 0; i < steps; ++i) {
    all.acts |= facts_[i].acts;
    if (i < witnessed) early.acts |= facts_[i].acts;
  }
  std::set<const Rule*> provoked;
  for (const auto& [act, sentence] : Sentences()) {
    if ((RowOf(act).harm == ActRow::Harm::kLater ? early : all).Has(act))
      provoked.insert(RowOf(act).rules.death);
  }
  return provoked;
}

std::vector<Provocation> SuspectsIn(const Walk& walk, Symptom symptom, const Rule& rule,
                                    const Scene& scene) {
  const HostBlame blame(walk);
  const Act of_extra = IsRecording(walk) ? Act::kTargetsInTurn : Act::kSeveralTargets;
  const bool of_commands = symptom == Symptom::kBytes && rule.needs == Needs::kRecording;
  std::vector<Provocation> suspects;
  for (const auto& [act, sentence] : Sentences()) {
    if (!CanExplain(act, symptom, rule)) continue;
    const Step* last = nullptr;
    for (std::size_t i = 0; i < walk.steps.size(); ++i) {
      if (blame[i].Has(act) && (!of_commands || walk.steps[i].connection == scene.connection))
        last = &walk.steps[i];
    }
    if (last == nullptr && !(scene.extra_target && act == of_extra)) continue;
    const std::string step = last != nullptr ? Describe(*last, walk) : "";
    suspects.push_back(
        {.act = act, .context = fmt::format(fmt::runtime(sentence), step), .scene = scene});
  }
  std::ranges::sort(suspects, {}, [](const Provocation& each) { return RowOf(each.act).rank; });
  return suspects;
}

}  // namespace pipecheck::conformance
