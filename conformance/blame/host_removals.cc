#include <algorithm>
#include <map>

#include "conformance/blame/host_blame.h"
#include "conformance/blame/removals.h"
#include "conformance/walk/sample_target.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance::removals {
namespace {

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
    if (!step.Is<SendStep>()) continue;
    Stream& stream = streams[step.connection];
    std::optional<Bytes> again;
    stream.framer.Feed(step.bytes());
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
      if (changed && frame->bytes.size() == step.bytes().size()) again = std::move(bytes);
    }
    if (!again) continue;
    step.send().Replace(std::move(*again));
    step.send().faulty = false;
    step.send().remark.clear();
  }
  return walk;
}

Walk WithMetadata(Walk walk, const std::function<void(Metadata&, Layout&)>& change) {
  return Rewritten(std::move(walk), [&](Packet& packet, Layout& layout) {
    if (auto* metadata = std::get_if<Metadata>(&packet)) change(*metadata, layout);
  });
}

// For a change that makes a small packet longer.
Walk WithRoom(Walk walk) {
  return WithMetadata(std::move(walk), [](Metadata& metadata, Layout&) {
    if (metadata.max_data_length < kMaxBodySize) metadata.max_data_length += 512;
  });
}

template <typename Kind>
Walk WithoutKind(Walk walk) {
  std::erase_if(walk.steps, [](const Step& step) { return step.Is<Kind>(); });
  return walk;
}

Walk Changing(Act act, Walk walk, void (*change)(Step&)) {
  const HostBlame blame(walk);
  for (std::size_t i = 0; i < walk.steps.size(); ++i) {
    if (blame[i].Has(act)) change(walk.steps[i]);
  }
  return walk;
}

// Only the connection of the scene stays, and up to `most` others that never hang up.
Walk WithOthers(std::size_t most, const Scene& scene, Walk walk) {
  std::set<std::uint32_t> staying;
  for (const Step& step : walk.steps) {
    if (step.on_connection()) staying.insert(step.connection);
    if (step.Is<HangUpStep>()) staying.erase(step.connection);
  }
  staying.erase(scene.connection);
  while (staying.size() > most) staying.erase(*staying.rbegin());
  staying.insert(scene.connection);
  std::erase_if(walk.steps, [&](const Step& step) {
    return step.on_connection() && !staying.contains(step.connection);
  });
  return walk;
}

}  // namespace

Walk DropStepsThatDoIt(const Provocation& provocation, Walk walk) {
  const HostBlame blame(walk);
  std::vector<Step> kept;
  for (std::size_t i = 0; i < walk.steps.size(); ++i) {
    if (!blame[i].Has(provocation.act)) kept.push_back(std::move(walk.steps[i]));
  }
  walk.steps = std::move(kept);
  return walk;
}

// The targets still leave, since that alone may be what the host can't take.
Walk LeavePolitely(const Provocation& provocation, Walk walk) {
  if (IsRecording(walk)) return DropStepsThatDoIt(provocation, std::move(walk));
  const HostBlame blame(walk);
  std::vector<Step> kept;
  std::set<std::uint32_t> hasty;
  for (std::size_t i = 0; i < walk.steps.size(); ++i) {
    Step step = walk.steps[i];
    if (blame[i].Has(provocation.act)) hasty.insert(step.connection);
    if (step.Is<StallStep>() && blame[i].Has(provocation.act)) continue;
    if (step.Is<HangUpStep>() && hasty.erase(step.connection) != 0) {
      kept.push_back({.action = ServeStep{.samples = 0},
                      .connection = step.connection,
                      .number = step.number});
      step.wait = Wait::kEvidence;
    }
    kept.push_back(std::move(step));
  }
  walk.steps = std::move(kept);
  return walk;
}

// A target that misbehaved stays, so that as many are connected.
Walk StopShortOfIt(const Provocation& provocation, Walk walk) {
  const HostBlame blame(walk);
  std::vector<Step> kept;
  std::set<std::uint32_t> greeted;
  std::set<std::uint32_t> stopped;
  for (std::size_t i = 0; i < walk.steps.size(); ++i) {
    const Step& step = walk.steps[i];
    const bool does_it = blame[i].Has(provocation.act);
    if (does_it) stopped.insert(step.connection);
    if (!step.on_connection() || !stopped.contains(step.connection) || step.Is<ConnectStep>() ||
        step.Is<HangUpStep>()) {
      kept.push_back(step);
      if (blame[i].greets) greeted.insert(step.connection);
    }
    if (!does_it || greeted.contains(step.connection)) continue;
    greeted.insert(step.connection);
    kept.push_back({.action = SendStep{Encoder(ByteOrder::kLittle).Encode(SampleMetadata())},
                    .wait = Wait::kReplies,
                    .handshake = true,
                    .connection = step.connection,
                    .number = step.number});
  }
  walk.steps = std::move(kept);
  return walk;
}

// The target also waits for each selection, or they would fill the socket all the same.
Walk ReadAllCommands(const Provocation& provocation, Walk walk) {
  std::vector<Step> steps;
  std::set<std::uint32_t> stalled;
  for (const Step& step : walk.steps) {
    const bool follows_a_write = !steps.empty() && steps.back().Is<SendStep>() &&
                                 !steps.back().send().unfinished && !step.joined();
    if (follows_a_write && stalled.contains(steps.back().connection)) {
      steps.push_back({.action = ServeStep{.samples = 0},
                       .connection = steps.back().connection,
                       .number = steps.back().number});
    }
    if (step.Is<StallStep>()) stalled.insert(step.connection);
    if (step.Is<ResumeStep>()) stalled.erase(step.connection);
    steps.push_back(step);
  }
  if (!IsRecording(walk)) walk.steps = std::move(steps);
  return WithoutKind<ResumeStep>(DropStepsThatDoIt(provocation, std::move(walk)));
}

// All sessions stay, but the oldest leaves whenever there would be too many.
Walk KeepFewTargets(const Provocation& provocation, Walk walk) {
  std::vector<Step> kept;
  std::vector<std::uint32_t> open;
  std::set<std::uint32_t> gone;
  for (Step& step : walk.steps) {
    if (step.on_connection() && gone.contains(step.connection)) continue;
    const bool is_new = step.on_connection() && step.connection != provocation.scene.connection &&
                        std::ranges::count(open, step.connection) == 0;
    if (is_new && open.size() == tolerance::kSessionsThatMustFit - 1) {
      kept.push_back({.action = HangUpStep{}, .connection = open.front(), .number = step.number});
      gone.insert(open.front());
      open.erase(open.begin());
    }
    if (is_new) open.push_back(step.connection);
    if (step.Is<HangUpStep>()) std::erase(open, step.connection);
    kept.push_back(std::move(step));
  }
  walk.steps = std::move(kept);
  return walk;
}

// The player's own target follows a recording, and stands beside the targets of any other walk.
Walk KeepTargetsThatStay(const Provocation& provocation, Walk walk) {
  walk.alone = walk.alone || (provocation.scene.extra_target && IsRecording(walk));
  return WithoutKind<HangUpStep>(WithOthers(SIZE_MAX, provocation.scene, std::move(walk)));
}

Walk KeepOneTarget(const Provocation& provocation, Walk walk) {
  walk.alone = walk.alone || (provocation.scene.extra_target && !IsRecording(walk));
  return WithOthers(0, provocation.scene, std::move(walk));
}

Walk SendWholePackets(const Provocation& provocation, Walk walk) {
  return Changing(provocation.act, std::move(walk), [](Step& step) {
    step.set_joined(step.joined() && !step.cuts().empty());
    step.set_cuts({});
    if (step.Is<SendStep>()) step.send().unfinished = false;
  });
}

Walk SendOneByOne(const Provocation& provocation, Walk walk) {
  return Changing(provocation.act, std::move(walk), [](Step& step) {
    step.set_joined(false);
    step.wait = std::max(step.wait, Wait::kRead);
  });
}

Walk SendWholeDirectory(const Provocation& /*provocation*/, Walk walk) {
  return Rewritten(WithRoom(std::move(walk)),
                   [](Packet&, Layout& layout) { layout.short_end = false; });
}

Walk SendVersionOne(const Provocation& /*provocation*/, Walk walk) {
  return WithMetadata(std::move(walk), [](Metadata& metadata, Layout&) {
    metadata.version = kVersion1;
    for (PacketVersion& entry : metadata.versions) {
      if (IsKnown(entry.type)) entry.version = kVersion1;
    }
  });
}

Walk SendUsualTable(const Provocation& /*provocation*/, Walk walk) {
  return WithMetadata(std::move(walk),
                      [](Metadata& metadata, Layout&) { metadata.versions = FullVersionTable(); });
}

Walk SendUsualLayout(const Provocation& /*provocation*/, Walk walk) {
  return WithMetadata(std::move(walk), [](Metadata&, Layout& layout) { layout = {}; });
}

Walk SendPlainDirectory(const Provocation& /*provocation*/, Walk walk) {
  return Rewritten(WithRoom(std::move(walk)), [](Packet& packet, Layout& layout) {
    if (!std::holds_alternative<CounterDirectory>(packet)) return;
    packet = PlainDirectory();
    layout = {};
  });
}

Walk SendLittleEndian(const Provocation& /*provocation*/, Walk walk) {
  return Rewritten(
      std::move(walk), [](Packet&, Layout&) {}, ByteOrder::kLittle);
}

}  // namespace pipecheck::conformance::removals
