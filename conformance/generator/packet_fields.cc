#include "conformance/generator/packet_fields.h"

#include <utility>

#include "pipecheck/wire/packet_type.h"

namespace pipecheck::conformance {
namespace {

using enum Field::Part;

constexpr std::size_t kBody = kHeaderSize;

class Finder {
 public:
  Finder(const Bytes& packet, ByteOrder order) : packet_(packet), order_(order) {}

  std::vector<Field> Find() {
    switch (PacketType{Load<std::uint32_t>(packet_.data(), order_)}) {
      case PacketType::kMetadata:
        InMetadata();
        break;
      case PacketType::kCounterDirectory:
        InCounterDirectory();
        break;
      case PacketType::kTimelineDirectory:
        InTimelineDirectory();
        break;
      case PacketType::kTimelineMessages:
        Add("the id of a message", kBody);
        Add("the length of a label", kBody + 12);
        break;
      default:
        break;
    }
    return std::move(fields_);
  }

 private:
  std::size_t Add(std::string name, std::size_t at, Field::Part part = kWord) {
    return fields_.emplace_back(Field{std::move(name), at, part}).Get(packet_, order_);
  }

  void InMetadata() {
    Add("max_data_length", kBody + 8);
    std::size_t at = kBody + 16;
    for (const char* text : {"description", "hardware version", "software version", "process name"})
      Add(std::string("the offset of the ") + text, std::exchange(at, at + 4));
    Add("the count of the version table", kBody + Add("the offset of the version table", at),
        kHighHalf);
  }

  // `at` has a count and then the offset of a pointer table, from `base`. Gives the records.
  std::vector<std::size_t> Records(const std::string& what, std::size_t base, std::size_t at) {
    std::vector<std::size_t> records(Add("the count of " + what, at, kHighHalf));
    const std::size_t table = base + Add("the offset of " + what, at + 4);
    for (std::size_t i = 0; i < records.size(); ++i)
      records[i] = table + Add("a pointer to one of " + what, table + 4 * i);
    return records;
  }

  void String(const std::string& what, std::size_t record, std::size_t at) {
    const std::size_t offset = Add("the offset of " + what, record + at);
    if (offset != 0) Add("the length of " + what, record + offset);
  }

  void InCounterDirectory() {
    for (const std::size_t device : Records("the devices", kBody, kBody)) {
      Add("a device's uid", device, kHighHalf);
      Add("a device's cores", device, kLowHalf);
      String("a device's name", device, 4);
    }
    for (const std::size_t set : Records("the sets", kBody, kBody + 8)) {
      Add("a set's uid", set, kHighHalf);
      Add("a set's count", set, kLowHalf);
      String("a set's name", set, 4);
    }
    for (const std::size_t category : Records("the categories", kBody, kBody + 16)) {
      String("a category's name", category, 8);
      for (const std::size_t counter : Records("a category's counters", category, category)) {
        Add("a counter's last uid", counter, kHighHalf);
        Add("a counter's first uid", counter, kLowHalf);
        Add("a counter's device", counter + 4, kHighHalf);
        Add("a counter's set", counter + 4, kLowHalf);
        Add("a counter's class", counter + 8, kHighHalf);
        Add("a counter's interpolation", counter + 8, kLowHalf);
        String("a counter's name", counter, 20);
        String("a counter's description", counter, 24);
        String("a counter's units", counter, 28);
      }
    }
  }

  void InTimelineDirectory() {
    Add("the stream version", kBody, kByte);
    Add("the size of a GUID", kBody + 1, kByte);
    Add("the size of a thread id", kBody + 2, kByte);
    std::size_t at = kBody + 7;
    const std::size_t count = Add("the count of declarations", kBody + 3);
    for (std::size_t i = 0; i < count; ++i) {
      // The last has nothing behind it that an overlong string could run into.
      const std::string which = i + 1 < count ? "a declaration's " : "the last declaration's ";
      Add(which + "id", std::exchange(at, at + 4));
      for (const char* text : {"name", "display name", "types", "arguments"})
        at += 4 + (Add("the length of " + which + text, at) + 3) / 4 * 4;
    }
  }

  const Bytes& packet_;
  ByteOrder order_;
  std::vector<Field> fields_;
};

}  // namespace

std::uint32_t Field::Largest() const { return part == kWord ? ~0U : part == kByte ? 0xff : 0xffff; }

std::uint32_t Field::Get(const Bytes& packet, ByteOrder order) const {
  if (part == kByte) return packet[at];
  return Load<std::uint32_t>(&packet[at], order) >> (part == kHighHalf ? 16 : 0) & Largest();
}

void Field::Set(Bytes& packet, ByteOrder order, std::uint32_t value) const {
  if (part == kByte) return void(packet[at] = static_cast<std::uint8_t>(value));
  const int shift = part == kHighHalf ? 16 : 0;
  const auto others = Load<std::uint32_t>(&packet[at], order) & ~(Largest() << shift);
  Store(&packet[at], others | value << shift, order);
}

std::vector<Field> FieldsOf(const Bytes& packet, ByteOrder order) {
  return Finder(packet, order).Find();
}

}  // namespace pipecheck::conformance
