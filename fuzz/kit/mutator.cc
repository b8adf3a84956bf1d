#include "pipecheck/fuzz/mutator.h"

#include <algorithm>
#include <set>
#include <stdexcept>
#include <utility>
#include <vector>

#include "fuzz/kit/field_mutator.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::fuzz {
namespace {

// A stream as a list of packets. It ends at the first header whose body is not all there.
class PacketList {
 public:
  explicit PacketList(ByteView stream) : stream_(stream) {
    Framer framer;
    framer.Feed(stream);
    while (const auto frame = framer.Next()) {
      if (items_.empty()) order_ = frame->order;
      items_.push_back({frame->type, {frame->bytes.begin(), frame->bytes.end()}, frame->order});
    }
  }

  bool empty() const { return items_.empty(); }

  Bytes Join(std::size_t max_size) const {
    Bytes stream;
    for (const Item& item : items_) {
      if (stream.size() + item.bytes.size() > max_size) break;
      stream.insert(stream.end(), item.bytes.begin(), item.bytes.end());
    }
    return stream;
  }

  void Insert(Dice& dice) {
    PacketType type = dice.Pick(kAllPacketTypes);
    const Side side =
        empty() || IsSentBy(dice.Pick(items_).type, Side::kTarget) ? Side::kTarget : Side::kHost;
    while (!IsSentBy(type, side) && !dice.OneIn(8)) type = dice.Pick(kAllPacketTypes);
    if (dice.OneIn(8)) type = MakePacketType(63, 0);
    items_.insert(dice.Gap(items_), {type, Encoder(order_).Encode(SamplePacket(type)), order_});
  }

  void Erase(Dice& dice) {
    const auto first = dice.Gap(items_);
    items_.erase(first, dice.OneIn(4) || first == items_.end() ? items_.end() : first + 1);
  }

  // Keeps the first packet of each type, which later ones may rest on, and about two others.
  void Thin(Dice& dice) {
    const std::size_t count = items_.size();
    std::set<PacketType> seen;
    std::erase_if(items_, [&](const Item& item) {
      return !seen.insert(item.type).second && dice.Below(count) >= 2;
    });
  }

  void Swap(Dice& dice) {
    Item& first = dice.Pick(items_);
    std::swap(first, dice.Pick(items_));
  }

  void Graft(PacketList donor, Dice& dice) {
    if (donor.empty()) return;
    const std::size_t first = dice.Below(donor.items_.size());
    donor.items_.resize(std::min(donor.items_.size(), first + 1 + dice.Below(4)));
    const auto run = std::span(donor.items_).subspan(first);
    if (!empty() && donor.order_ != order_) {
      donor.Rewrite(order_, [&](const Item& item, const auto& decode) {
        if (&item >= run.data() || item.type == PacketType::kTimelineDirectory) decode();
      });
    }
    items_.insert(dice.Gap(items_), run.begin(), run.end());
  }

  // Changes a body, or the type that it goes by, as plain bytes.
  void ChangeBytes(Dice& dice, ByteMutator mutate_bytes) {
    Item& item = dice.Pick(items_);
    RawPacket raw{item.type, {item.bytes.begin() + kHeaderSize, item.bytes.end()}};
    if (dice.OneIn(10)) {
      raw.type = item.type = dice.Pick(kAllPacketTypes);
    } else if (!raw.body.empty() && dice.OneIn(4)) {
      // A body that ends inside a field shows a missing check of the bounds.
      const std::size_t most = dice.OneIn(2) ? 8 : raw.body.size();
      raw.body.resize(raw.body.size() - 1 - dice.Below(std::min(most, raw.body.size())));
    } else if (raw.body.size() >= 4 && dice.OneIn(3)) {
      // Counts, lengths and offsets go wrong by a little, or by about the size of the body.
      std::uint8_t* const word = &raw.body[4 * dice.Below(raw.body.size() / 4)];
      const std::size_t near =
          dice.OneIn(2) ? Load<std::uint32_t>(word, item.order) : dice.Below(raw.body.size() + 1);
      Store(word, static_cast<std::uint32_t>(near + dice.Below(17) - 8), item.order);
    } else {
      MutateBytes(raw.body, 64, mutate_bytes);
    }
    item.bytes = Encoder(item.order).Encode(raw);
  }

  // Changes a field or a layout. Messages follow a changed timeline directory.
  void ChangeMeaning(Dice& dice, ByteMutator mutate_bytes) {
    const Item& chosen = dice.Pick(items_);
    Rewrite(chosen.order, [&](const Item& item, const auto& decode) {
      if (&item == &chosen) {
        auto [packet, layout] = decode();
        dice.OneIn(6) ? MutateLayout(item.type, *layout, dice)
                      : MutateField(*packet, stream_, item.order, dice, mutate_bytes);
      } else if (FamilyOf(item.type) == 1 && FamilyOf(chosen.type) == 1 &&
                 (item.type == PacketType::kTimelineDirectory ||
                  chosen.type == PacketType::kTimelineDirectory)) {
        decode();
      }
    });
  }

  void FlipOrder() {
    order_ = order_ == ByteOrder::kBig ? ByteOrder::kLittle : ByteOrder::kBig;
    Rewrite(order_, [](const Item& /*item*/, const auto& decode) { decode(); });
  }

 private:
  struct Item {
    PacketType type;
    Bytes bytes;
    ByteOrder order;
  };

  // Calls `edit(item, decode)` for each item. Those that it decodes are encoded again.
  template <typename Edit>
  void Rewrite(ByteOrder order, Edit edit) {
    Decoder from_target(Side::kTarget);
    Decoder from_host(Side::kHost);
    Encoder encoder(order);
    for (Item& item : items_) {
      std::optional<Packet> packet;
      Layout layout;
      edit(item, [&] {
        Framer framer(item.order);
        framer.Feed(item.bytes);
        Defects ignored;
        Decoder& decoder = IsSentBy(item.type, Side::kHost) ? from_host : from_target;
        packet = decoder.Decode(framer.Next().value(), ignored, &layout);
        return std::pair(&*packet, &layout);
      });
      if (!packet) continue;
      // The old form repeats a record for each uid, which for thousands takes too long.
      const auto* directory = std::get_if<CounterDirectory>(&*packet);
      if (directory != nullptr && directory->Uids().size() > 64) layout.old_form = false;
      try {
        item = {item.type, encoder.Encode(*packet, layout), order};
      } catch (const std::invalid_argument&) {
        // The wire can't hold the change, so the packet stays as it was.
      }
    }
  }

  ByteView stream_;
  ByteOrder order_ = ByteOrder::kLittle;
  std::vector<Item> items_;
};

}  // namespace

Bytes Mutate(ByteView stream, std::size_t max_size, std::uint32_t seed, ByteMutator mutate_bytes) {
  Dice dice(seed);
  const std::size_t roll = dice.Below(100);
  if (roll < 10) {
    Bytes bytes(stream.begin(), stream.end());
    bytes.resize(std::min(bytes.size(), max_size));
    if (max_size > 0) MutateBytes(bytes, max_size - bytes.size(), mutate_bytes);
    return bytes;
  }
  PacketList list(stream);
  // Most packets of a long stream only repeat what others do, and each costs time.
  if (dice.OneIn(2)) list.Thin(dice);
  if (list.empty() || roll < 18) {
    list.Insert(dice);
  } else if (roll < 28) {
    list.Erase(dice);
  } else if (roll < 31) {
    list.Swap(dice);
  } else if (roll < 35) {
    list.Graft(list, dice);
  } else if (roll < 37) {
    list.FlipOrder();
  } else if (roll < 65) {
    list.ChangeBytes(dice, mutate_bytes);
  } else {
    list.ChangeMeaning(dice, mutate_bytes);
  }
  return list.Join(max_size);
}

Bytes CrossOver(ByteView stream, ByteView donor, std::size_t max_size, std::uint32_t seed) {
  Dice dice(seed);
  PacketList list(stream);
  list.Graft(PacketList(donor), dice);
  return list.Join(max_size);
}

}  // namespace pipecheck::fuzz
