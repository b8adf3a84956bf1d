#include "conformance/model/host_blame.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include <fmt/format.h>

#include "conformance/model/sample_target.h"
#include "conformance/monitor/describe.h"
#include "conformance/monitor/target_check.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;
using namespace rules;

// Besides a death, a hang-up or a silence, an act may explain these.
constexpr int kWrongReports = 1;
constexpr int kWrongCommands = 2;

struct HostAct {
  Act act;
  const Rule* rule;
  int explains;
  const char* context;  // {} is the last step that did it.
};

// clang-format off
constexpr std::array kHostActs{
  HostAct{Act::kGreedyTarget,    &kHostSurvivesGreedy,    kWrongReports, "A header claimed a body of over 16 MiB."},
  HostAct{Act::kMalformedTarget, &kHostSurvivesMalformed, kWrongReports, "A target sent a malformed or misplaced packet: {}."},
  HostAct{Act::kCutOffTarget,    &kHostSurvivesCutOff,    kWrongReports, "A target hung up after {}."},
  HostAct{Act::kHastyTarget,     &kHostSurvivesHangUp,    kWrongReports, "A target hung up without reading the host's commands."},
  HostAct{Act::kSilentTarget,    &kHostSurvivesSilent,    kWrongReports, "A target fell silent before its first packet, or inside one."},
  HostAct{Act::kStalledTarget,   &kHostSurvivesStall,     kWrongReports | kWrongCommands, "A target read no commands for a while."},
  HostAct{Act::kLargePacket,     &kHostCleanLimits,       kWrongReports, "A target sent {}."},
  HostAct{Act::kCrowd,           &kHostCleanLimits,       kWrongReports, "Connected more than four targets at once."},
  HostAct{Act::kTargetsInTurn,   &kHostTargetsInTurn,     kWrongReports, "Earlier targets had come and gone."},
  HostAct{Act::kSeveralTargets,  &kHostSeveralTargets,    kWrongReports, "Connected several targets at once."},
  HostAct{Act::kQuiet,           &kHostKeepsSession,      kWrongReports, "Made {} in a valid session."},
  HostAct{Act::kSplitPackets,    &kHostSplitPackets,      kWrongReports, "Sent packets in pieces. The last was {}."},
  HostAct{Act::kJoinPackets,     &kHostJoinedPackets,     kWrongReports, "Sent several packets together."},
  HostAct{Act::kRepeatMetadata,  &kHostRepeatedMetadata,  kWrongReports, "Repeated the metadata."},
  HostAct{Act::kShortDirectory,  &kHostShortDirectory,    kWrongReports, "Sent the timeline directory without its last NUL, as Arm NN does."},
  HostAct{Act::kNewerMinor,      &kHostNewerMinor,        0, "Sent metadata with a higher minor or patch version."},
  HostAct{Act::kOddTable,        &kHostTableEntries,      0, "Sent a version table other than the usual 13 entries."},
  HostAct{Act::kMetadataOrder,   &kHostMetadataOrder,     0, "Sent the parts of the metadata in another order."},
  HostAct{Act::kOddDirectory,    &kHostDirectories,       0, "Sent a valid {}."},
  HostAct{Act::kBigEndian,       &kHostBigEndian,         kWrongCommands, "Played a big-endian target."},
  HostAct{Act::kCaptures,        &kHostCaptures,          0, "Echoed its selections, and sent captures."},
  HostAct{Act::kTimeline,        &kHostTimeline,          0, "Sent a timeline. Its last packet was {}."},
  HostAct{Act::kDirectory,       &kHostDirectories,       0, "Sent a plain counter directory."},
};
// clang-format on

// Follows one connection through the walk.
class Reader {
 public:
  Reader(std::vector<HostBlame::Facts>& facts, bool recording)
      : facts_(facts), recording_(recording) {}

  // `others_went_on` if other targets have acted since this one last did.
  void Read(const Step& step, std::size_t index, bool others_went_on) {
    using enum Step::Kind;
    HostBlame::Facts& facts = facts_[index];
    joined_bytes_ =
        (step.joined ? joined_bytes_ : 0) + step.bytes.size() + std::size_t{64} * step.samples;
    // So much at once can't be expected to arrive in one piece.
    if (!step.cuts.empty() || (step.joined && joined_bytes_ > 4096)) facts.Add(Act::kSplitPackets);
    const bool sends = step.kind == kSend || step.kind == kServe;
    if (step.joined || (sends && !recording_ && step.wait == Step::Wait::kNothing))
      facts.Add(Act::kJoinPackets);
    if (step.kind == kConnect) begun_ = index;
    if (step.kind == kSend) OnBytes(step, index);
    if (step.kind == kServe) facts.Add(Act::kCaptures);
    if (step.kind == kProbe) facts.Add(Act::kDirectory);
    if (step.kind == kStall) stall_ = index;
    if (step.kind == kResume) EndStall(Act::kStalledTarget);
    if (step.kind != kHangUp) return;
    facts.Add(Act::kTargetsInTurn);
    if (!begun_ && (recording_ || step.wait == Step::Wait::kNothing)) facts.Add(Act::kHastyTarget);
    EndStall(Act::kHastyTarget);
    End(others_went_on ? Act::kSilentTarget : Act::kCutOffTarget);
  }

  void Finish() {
    EndStall(Act::kStalledTarget);
    End(recording_ ? Act::kCutOffTarget : Act::kSilentTarget);
  }

 private:
  void EndStall(Act act) {
    if (const auto step = std::exchange(stall_, {})) facts_[*step].Add(act);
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

  void OnBytes(const Step& step, std::size_t index) {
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

  void OnFrame(const Frame& frame, const Step& step, HostBlame::Facts& facts) {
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
    if (frame.body.size() > kBodyThatMustFit) facts.Add(Act::kLargePacket);
    if (metadata != nullptr) return OnMetadata(*metadata, layout, facts);
    const auto* const directory = std::get_if<CounterDirectory>(&packet);
    static const CounterDirectory kPlain = PlainDirectory();
    if (directory != nullptr && *directory != kPlain) facts.Add(Act::kOddDirectory);
    facts.Add(directory != nullptr        ? Act::kDirectory
              : FamilyOf(frame.type) == 1 ? Act::kTimeline
                                          : Act::kCaptures);
  }

  void OnMetadata(const Metadata& metadata, const Layout& layout, HostBlame::Facts& facts) {
    if (std::exchange(greeted_, true)) return facts.Add(Act::kRepeatMetadata);
    facts.greets = true;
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

bool CanExplain(const HostAct& act, Symptom symptom, const Rule& rule) {
  if (IsLoss(symptom)) return true;
  const auto among = [&](RuleList list) { return std::ranges::count(list, &rule) != 0; };
  if (among({&kHostAcknowledges, &kHostKeepsSession})) return true;
  if (among({&kHostSelectsWhenTold}))
    return act.act < Act::kCaptures && act.act != Act::kOddDirectory;
  if (among({&kHostDecodesValues, &kHostDecodesDirectory, &kHostDecodesTimeline}))
    return (act.explains & kWrongReports) != 0;
  return (act.explains & kWrongCommands) != 0 &&
         among({&kHostWellFormed, &kHostKnownCommands, &kHostAcknowledgesFirst, &kHostDeclaredUids,
                &kHostUniqueUids});
}

}  // namespace

bool IsRecording(const Walk& walk) {
  return std::ranges::none_of(walk.steps, [](const Step& step) { return step.manner.has_value(); });
}

HostBlame::HostBlame(const Walk& walk) : walk_(walk), facts_(walk.steps.size()) {
  const bool recording = IsRecording(walk);
  std::map<std::uint32_t, Reader> open;
  std::uint32_t previous = 0;
  for (std::size_t i = 0; i < walk.steps.size(); ++i) {
    const Step& step = walk.steps[i];
    if (step.kind == Step::Kind::kPause && step.time >= 1s) facts_[i].Add(Act::kQuiet);
    if (!step.on_connection()) continue;
    const auto [entry, is_new] = open.try_emplace(step.connection, facts_, recording);
    if (is_new && open.size() > 1) facts_[i].Add(Act::kSeveralTargets);
    if (is_new && open.size() > kSessionsThatMustFit) facts_[i].Add(Act::kCrowd);
    entry->second.Read(step, i, std::exchange(previous, step.connection) != step.connection);
    if (step.kind == Step::Kind::kHangUp) open.erase(entry);
  }
  for (auto& [connection, reader] : open) reader.Finish();
}

std::set<const Rule*> HostBlame::Provoked(std::size_t steps) const {
  Facts all;
  for (std::size_t i = 0; i < steps; ++i) all.acts |= facts_[i].acts;
  std::set<const Rule*> provoked;
  for (const HostAct& each : kHostActs) {
    if (all.Has(each.act)) provoked.insert(each.rule);
  }
  return provoked;
}

std::vector<Provocation> HostBlame::Suspects(Symptom symptom, const Rule& rule, std::size_t steps,
                                             const Scene& scene) const {
  const Act of_extra = IsRecording(walk_) ? Act::kTargetsInTurn : Act::kSeveralTargets;
  const bool of_commands = symptom == Symptom::kBytes && rule.needs == Needs::kRecording;
  std::vector<Provocation> suspects;
  for (const HostAct& each : kHostActs) {
    if (!CanExplain(each, symptom, rule)) continue;
    const Step* last = nullptr;
    for (std::size_t i = 0; i < steps; ++i) {
      if (facts_[i].Has(each.act) &&
          (!of_commands || walk_.steps[i].connection == scene.connection))
        last = &walk_.steps[i];
    }
    if (last == nullptr && !(scene.extra_target && each.act == of_extra)) continue;
    const std::string step = last != nullptr ? Describe(*last, walk_) : "";
    suspects.push_back(
        {each.act, each.rule, each.rule, each.rule, fmt::format(fmt::runtime(each.context), step)});
  }
  return suspects;
}

}  // namespace pipecheck::conformance
