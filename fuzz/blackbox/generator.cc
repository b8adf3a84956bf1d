#include "fuzz/blackbox/generator.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "conformance/blame/acts.h"
#include "conformance/rules/rules.h"
#include "conformance/walk/sample_target.h"
#include "fuzz/blackbox/packet_source.h"
#include "reference/wire/encoder.h"

namespace pipecheck::blackbox {
namespace {

constexpr std::size_t kMostPackets = 12;

void SetLength(Bytes& packet, std::size_t length, ByteOrder order) {
  Store(&packet[4], static_cast<std::uint32_t>(length), order);
}

// Leaves the framing intact, so that no stray bytes are read as a header that claims gigabytes.
void Damage(Bytes& packet, Dice& dice, ByteOrder order) {
  const std::size_t body = packet.size() - kHeaderSize;
  const std::uint32_t kind = dice.Below(body < 4 ? 3 : 7);
  if (kind == 0) {
    const std::uint32_t family = dice.OneOf({0U, 0U, 1U, 2U, 3U, 63U});
    const PacketType type = MakePacketType(family, dice.OneOf({dice.Below(10), dice.Below(1024)}));
    Store(packet.data(), static_cast<std::uint32_t>(type), order);
  } else if (kind == 1) {
    const Bytes extra = dice.Noise(dice.OneOf<std::size_t>({1, 1, 2, 3, 4, 8, 5000}));
    packet.insert(packet.end(), extra.begin(), extra.end());
  } else if (kind == 2) {
    Store(packet.data(), Load<std::uint32_t>(packet.data(), order) | 1U << dice.Below(16), order);
  } else if (kind == 3) {
    packet.resize(kHeaderSize + dice.OneOf<std::size_t>({body - 1, dice.Below(body)}));
  } else if (kind == 4) {
    const std::size_t at = kHeaderSize + dice.Below(body);
    packet[at] ^= 1U << dice.Below(8);
  } else {
    // Counts, offsets and lengths are words, and most are near the start.
    const std::size_t words =
        dice.OneOf<std::size_t>({body / 4, std::min<std::size_t>(body / 4, 12)});
    std::uint8_t* const word = &packet[kHeaderSize + 4 * dice.Below(words)];
    const auto was = Load<std::uint32_t>(word, order);
    const auto size = static_cast<std::uint32_t>(body);
    Store(word,
          dice.OneOf(
              {0U, 1U, was - 1, was + 1, was + 4, size - 1, size, 0xffff0000U, 0x7fffffffU, ~0U}),
          order);
  }
  SetLength(packet, packet.size() - kHeaderSize, order);
}

// Nothing can follow this.
void BreakFraming(Bytes& packet, Dice& dice, ByteOrder order) {
  if (dice.OneIn(2)) return packet.resize(1 + dice.Below(packet.size() - 1));
  // A program may allocate and fill what is claimed, so the claim is modest.
  SetLength(packet, dice.OneOf<std::size_t>({packet.size(), 32 << 20, 64 << 20}), order);
}

// Adds the packet, or for empty bytes a hang-up, perhaps after a pause.
void Append(Walk& walk, Bytes packet, Dice& dice, bool splits, bool handshake = false) {
  using namespace std::chrono_literals;
  const auto is = [&](const Bytes& bytes, PacketType type) {
    return bytes.size() >= kHeaderSize &&
           PacketType{Load<std::uint32_t>(bytes.data(), walk.order) & 0xffff0000} == type;
  };
  Duration pause = 1ms * dice.OneOf({0, 0, 0, 0, 0, 5, 25, 120});
  // Timeline packets may follow 0/7 for a while, so a host that restarts at once is to blame.
  const auto deactivates = [&](const Step& each) {
    return is(each.bytes(), PacketType::kDeactivateTimeline);
  };
  if (is(packet, PacketType::kActivateTimeline) && std::ranges::any_of(walk.steps, deactivates))
    pause = 120ms;
  if (pause > 0s) walk.steps.push_back({conformance::PauseStep{pause}});
  SendStep step{.bytes = std::move(packet), .joined = dice.OneIn(4)};
  if (step.bytes.empty()) return walk.steps.push_back({conformance::HangUpStep{}});
  if (splits && step.bytes.size() >= 2 && dice.OneIn(3)) {
    std::set<std::size_t> cuts;
    for (std::size_t count = 1 + dice.Below(3); count > 0; --count) {
      const auto cut =
          dice.OneOf<std::size_t>({4, kHeaderSize, 1 + dice.Below(step.bytes.size() - 1)});
      if (cut < step.bytes.size()) cuts.insert(cut);
    }
    step.cuts.assign(cuts.begin(), cuts.end());
    step.pause = 5ms;
  }
  walk.steps.push_back({.action = std::move(step), .handshake = handshake});
}

}  // namespace

bool Provokes(const Walk& walk, const RuleSet& rules) {
  if (rules.empty()) return false;
  return std::ranges::any_of(conformance::ProvokedBy(walk),
                             [&](const auto* rule) { return rules.contains(rule); });
}

std::size_t CountSteps(const Walk& walk) {
  return std::max<std::size_t>(TraceOf(walk).size(), 1) - 1;
}

Walk Generator::Make(std::uint64_t number) const {
  Dice dice(seed, number);
  const bool target = program == Side::kTarget;
  const ByteOrder swapped = order == ByteOrder::kBig ? ByteOrder::kLittle : ByteOrder::kBig;
  const bool may_swap =
      !target && number > 0 && !set_aside.contains(&conformance::rules::kHostBigEndian);
  Walk walk{program, may_swap && dice.OneIn(3) ? swapped : order};
  const auto source = target ? MakeCommandSource(dice, uids) : MakeTrafficSource(dice);
  Encoder encoder(walk.order);
  // The first session is as plain as can be.
  const Packet first = number == 0 && !target ? conformance::SampleMetadata() : source->Greeting();
  Bytes greeting = encoder.Encode(first);
  Walk opening = walk;
  walk.steps.push_back({.action = SendStep{greeting}, .handshake = true});
  if (number == 0) return walk;

  const auto keep_if_allowed = [&](Walk changed) {
    if (!Provokes(changed, set_aside)) walk = std::move(changed);
  };
  // Each walk has only some kinds of trouble, or the first kind would end them all early.
  const bool splits = dice.OneIn(3);
  const bool damages = dice.OneIn(2);
  const auto append = [&](Bytes bytes) {
    Walk longer = walk;
    Append(longer, std::move(bytes), dice, splits);
    keep_if_allowed(std::move(longer));
  };

  if (dice.OneIn(10)) {
    opening.steps.push_back({SendStep{encoder.Encode(source->Next())}});
  } else if (!target && damages && dice.OneIn(4)) {
    Damage(greeting, dice, walk.order);
  }
  Append(opening, std::move(greeting), dice, splits, /*handshake=*/true);
  keep_if_allowed(std::move(opening));

  for (std::size_t count = 1 + dice.Below(kMostPackets); count > 0; --count) {
    Bytes packet = encoder.Encode(source->Next(), {.short_end = !target && dice.OneIn(2)});
    if (damages && dice.OneIn(4)) Damage(packet, dice, walk.order);
    append(std::move(packet));
  }
  if (dice.OneIn(8)) {
    Bytes packet = encoder.Encode(source->Next());
    BreakFraming(packet, dice, walk.order);
    append(std::move(packet));
  }
  if (dice.OneIn(8)) append({});
  return walk;
}

}  // namespace pipecheck::blackbox
