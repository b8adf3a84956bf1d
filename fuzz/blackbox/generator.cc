#include "fuzz/blackbox/generator.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "conformance/rules/rules.h"
#include "fuzz/blackbox/packet_source.h"
#include "pipecheck/wire/encoder.h"

namespace pipecheck::blackbox {
namespace {

constexpr std::size_t kMostMoves = 12;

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

void AddTiming(Move& move, Dice& dice, bool splits) {
  move.pause = std::chrono::milliseconds(dice.OneOf({0, 0, 0, 0, 0, 5, 25, 120}));
  move.joined = dice.OneIn(4);
  if (!splits || move.bytes.size() < 2 || !dice.OneIn(3)) return;
  std::set<std::size_t> cuts;
  for (std::size_t count = 1 + dice.Below(3); count > 0; --count) {
    const auto cut =
        dice.OneOf<std::size_t>({4, kHeaderSize, 1 + dice.Below(move.bytes.size() - 1)});
    if (cut < move.bytes.size()) cuts.insert(cut);
  }
  move.cuts.assign(cuts.begin(), cuts.end());
}

}  // namespace

Session Generator::Make(std::uint64_t number) const {
  Dice dice(seed, number);
  const bool target = program == Side::kTarget;
  const ByteOrder swapped = order == ByteOrder::kBig ? ByteOrder::kLittle : ByteOrder::kBig;
  const bool may_swap =
      !target && number > 0 && !set_aside.contains(&conformance::rules::kHostBigEndian);
  Session session{program, may_swap && dice.OneIn(3) ? swapped : order};
  const auto source = target ? MakeCommandSource(dice, uids) : MakeTrafficSource(dice);
  Encoder encoder(session.order);
  session.moves.push_back({.bytes = encoder.Encode(source->Greeting()), .handshake = true});
  if (number == 0) return session;

  const auto keep_if_allowed = [&](Session changed) {
    if (!changed.Provokes(set_aside)) session = std::move(changed);
  };
  // Each session has only some kinds of trouble, or the first kind would end them all early.
  const bool splits = dice.OneIn(3);
  const bool damages = dice.OneIn(2);
  const auto append = [&](Bytes bytes) {
    Session longer = session;
    AddTiming(longer.moves.emplace_back(Move{std::move(bytes)}), dice, splits);
    keep_if_allowed(std::move(longer));
  };

  Session opening = session;
  if (dice.OneIn(10)) {
    opening.moves.insert(opening.moves.begin(), Move{encoder.Encode(source->Next())});
  } else if (!target && damages && dice.OneIn(4)) {
    Damage(opening.moves.front().bytes, dice, session.order);
  }
  AddTiming(opening.moves.back(), dice, splits);
  keep_if_allowed(std::move(opening));

  for (std::size_t count = 1 + dice.Below(kMostMoves); count > 0; --count) {
    Bytes packet = encoder.Encode(source->Next(), {.short_end = !target && dice.OneIn(2)});
    if (damages && dice.OneIn(4)) Damage(packet, dice, session.order);
    append(std::move(packet));
  }
  if (dice.OneIn(8)) {
    Bytes packet = encoder.Encode(source->Next());
    BreakFraming(packet, dice, session.order);
    append(std::move(packet));
  }
  if (dice.OneIn(8)) append({});
  return session;
}

}  // namespace pipecheck::blackbox
