// Takes one act out of a host's walk, and leaves the rest as it is.

#include <algorithm>
#include <map>

#include "conformance/model/host_blame.h"
#include "conformance/model/sample_target.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

void Replace(Step& step, Bytes bytes) {
  step.bytes = std::move(bytes);
  step.faulty = false;
  step.remark.clear();
  std::erase_if(step.cuts, [&](std::size_t cut) { return cut >= step.bytes.size(); });
  step.unfinished = step.unfinished && !step.cuts.empty();
}

// Encodes each whole packet again, after `change`.
Walk Rewritten(Walk walk, const std::function<void(Packet&, Layout&)>& change,
               std::optional<ByteOrder> order = std::nullopt) {
  struct Stream {
    Framer framer{};
    Decoder decoder{Side::kTarget};
    std::optional<Encoder> encoder{};
  };
  std::map<std::uint32_t, Stream> streams;
  for (Step& step : walk.steps) {
    if (step.kind != Step::Kind::kSend) continue;
    Stream& stream = streams[step.connection];
    std::optional<Bytes> again;
    stream.framer.Feed(step.bytes);
    while (const std::optional<Frame> frame = stream.framer.Next()) {
      Defects unwanted;
      Layout layout;
      Packet packet = stream.decoder.Decode(*frame, unwanted, &layout);
      if (!stream.encoder) stream.encoder.emplace(order.value_or(frame->order));
      const std::pair before(packet, layout);
      change(packet, layout);
      const bool changed = order || before != std::pair(packet, layout);
      // The encoder has to see each timeline directory.
      if (!changed && frame->type != PacketType::kTimelineDirectory) continue;
      Bytes bytes = stream.encoder->Encode(packet, layout);
      if (changed && frame->bytes.size() == step.bytes.size()) again = std::move(bytes);
    }
    if (again) Replace(step, std::move(*again));
  }
  return walk;
}

Walk WithMetadata(const Walk& walk, const std::function<void(Metadata&, Layout&)>& change) {
  return Rewritten(walk, [&](Packet& packet, Layout& layout) {
    if (auto* metadata = std::get_if<Metadata>(&packet)) change(*metadata, layout);
  });
}

// For a change that makes a small packet longer.
Walk WithRoom(const Walk& walk) {
  return WithMetadata(walk, [](Metadata& metadata, Layout&) {
    if (metadata.max_data_length < kMaxBodySize) metadata.max_data_length += 512;
  });
}

class Editor {
 public:
  Editor(Act act, const Scene& scene, const Walk& walk)
      : act_(act), scene_(scene), walk_(walk), blame_(walk) {}

  Walk Keep(const std::function<bool(const Step&, const HostBlame::Facts&)>& wanted) const {
    Walk kept{walk_.program, walk_.order, {}, walk_.budget, {}, walk_.alone};
    for (std::size_t i = 0; i < walk_.steps.size(); ++i) {
      if (wanted(walk_.steps[i], blame_[i])) kept.steps.push_back(walk_.steps[i]);
    }
    return kept;
  }

  Walk WithoutItsSteps() const {
    return Keep([&](const Step&, const HostBlame::Facts& facts) { return !facts.Has(act_); });
  }

  Walk Changing(void (*change)(Step&)) const {
    Walk changed = walk_;
    for (std::size_t i = 0; i < changed.steps.size(); ++i) {
      if (blame_[i].Has(act_)) change(changed.steps[i]);
    }
    return changed;
  }

  // A target that misbehaved stays, so that as many are connected. It stops short of its fault.
  Walk Behaving() const {
    Walk kept = Keep([](const Step&, const HostBlame::Facts&) { return false; });
    std::set<std::uint32_t> greeted;
    std::set<std::uint32_t> stopped;
    for (std::size_t i = 0; i < walk_.steps.size(); ++i) {
      const Step& step = walk_.steps[i];
      const bool does_it = blame_[i].Has(act_);
      if (does_it) stopped.insert(step.connection);
      if (!step.on_connection() || !stopped.contains(step.connection) ||
          step.kind == Step::Kind::kConnect || step.kind == Step::Kind::kHangUp) {
        kept.steps.push_back(step);
        if (blame_[i].greets) greeted.insert(step.connection);
      }
      if (!does_it || !greeted.insert(step.connection).second) continue;
      kept.steps.push_back({.bytes = Encoder(ByteOrder::kLittle).Encode(SampleMetadata()),
                            .wait = Step::Wait::kReplies,
                            .handshake = true,
                            .connection = step.connection,
                            .number = step.number});
    }
    return kept;
  }

  // Only the connection of the scene and these others stay.
  Walk WithOthers(const std::set<std::uint32_t>& others) const {
    return Keep([&](const Step& step, const HostBlame::Facts&) {
      return !step.on_connection() || step.connection == scene_.connection ||
             others.contains(step.connection);
    });
  }

  // Up to `most` connections that never hang up.
  std::set<std::uint32_t> Staying(std::size_t most) const {
    std::set<std::uint32_t> staying;
    for (const Step& step : walk_.steps) {
      if (step.on_connection()) staying.insert(step.connection);
      if (step.kind == Step::Kind::kHangUp) staying.erase(step.connection);
    }
    staying.erase(scene_.connection);
    while (staying.size() > most) staying.erase(*staying.rbegin());
    return staying;
  }

 private:
  Act act_;
  const Scene& scene_;
  const Walk& walk_;
  HostBlame blame_;
};

Walk WithoutKinds(Walk walk, std::initializer_list<Step::Kind> kinds) {
  std::erase_if(walk.steps, [&](const Step& step) { return std::ranges::count(kinds, step.kind); });
  return walk;
}

Walk Alone(Walk walk, const Scene& scene) {
  walk.alone = walk.alone || scene.extra_target;
  return walk;
}

}  // namespace

Walk Without(Act act, const Scene& scene, const Walk& walk) {
  const Editor editor(act, scene, walk);
  switch (act) {
    case Act::kGreedyTarget:
    case Act::kMalformedTarget:
    case Act::kCutOffTarget:
    case Act::kSilentTarget:
    case Act::kLargePacket:
      return editor.Behaving();
    case Act::kStalledTarget:
      return WithoutKinds(editor.WithoutItsSteps(), {Step::Kind::kResume});
    case Act::kCrowd:
      return editor.WithOthers(editor.Staying(kSessionsThatMustFit - 1));
    case Act::kTargetsInTurn: {
      const Walk staying = editor.WithOthers(editor.Staying(SIZE_MAX));
      return Alone(WithoutKinds(staying, {Step::Kind::kHangUp}),
                   IsRecording(walk) ? scene : Scene{});
    }
    case Act::kSeveralTargets:
      return Alone(editor.WithOthers({}), IsRecording(walk) ? Scene{} : scene);
    case Act::kSplitPackets:
      return editor.Changing([](Step& step) {
        step.joined = step.joined && !step.cuts.empty();
        step.cuts.clear();
        step.unfinished = false;
      });
    case Act::kJoinPackets:
      return editor.Changing([](Step& step) {
        step.joined = false;
        step.wait = std::max(step.wait, Step::Wait::kRead);
      });
    case Act::kShortDirectory:
      return Rewritten(WithRoom(walk), [](Packet&, Layout& layout) { layout.short_end = false; });
    case Act::kNewerMinor:
      return WithMetadata(walk, [](Metadata& metadata, Layout&) {
        metadata.version = kVersion1;
        for (PacketVersion& entry : metadata.versions) {
          if (IsKnown(entry.type)) entry.version = kVersion1;
        }
      });
    case Act::kOddTable:
      return WithMetadata(
          walk, [](Metadata& metadata, Layout&) { metadata.versions = FullVersionTable(); });
    case Act::kMetadataOrder:
      return WithMetadata(walk, [](Metadata&, Layout& layout) { layout = {}; });
    case Act::kBigEndian:
      return Rewritten(
          walk, [](Packet&, Layout&) {}, ByteOrder::kLittle);
    case Act::kOddDirectory:
      return Rewritten(WithRoom(walk), [](Packet& packet, Layout& layout) {
        if (!std::holds_alternative<CounterDirectory>(packet)) return;
        packet = PlainDirectory();
        layout = {};
      });
    default:
      return editor.WithoutItsSteps();
  }
}

}  // namespace pipecheck::conformance
