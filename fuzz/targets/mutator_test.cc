// The kit's mutator, tested here so that fuzzing needs only one test program.
#include "pipecheck/fuzz/mutator.h"

#include <set>

#include <gtest/gtest.h>

#include "fuzz/kit/field_mutator.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::fuzz {
namespace {

constexpr std::uint32_t kRounds = 400;

// Nearly always fatal to a stream that is treated as plain bytes.
std::size_t InsertOneByte(std::uint8_t* data, std::size_t size, std::size_t max_size) {
  if (size == max_size) return size;
  std::copy_backward(data, data + size, data + size + 1);
  data[0] = 'x';
  return size + 1;
}

Bytes SampleStream(ByteOrder order) {
  Bytes stream;
  Encoder encoder(order);
  for (const PacketType type : kAllPacketTypes) {
    if (IsSentBy(type, Side::kTarget)) encoder.Append(SamplePacket(type), stream);
  }
  return stream;
}

struct Reading {
  bool framed = false;
  std::vector<Packet> packets{};
  Defects defects{};
};

Reading Read(const Bytes& stream) {
  Reading reading;
  Decoder decoder(Side::kTarget);
  Framer framer;
  framer.Feed(stream);
  while (const auto frame = framer.Next()) {
    reading.packets.push_back(decoder.Decode(*frame, reading.defects));
  }
  reading.framed = framer.partial().empty();
  return reading;
}

TEST(Mutator, SamplesAreValid) { EXPECT_TRUE(Read(SampleStream(ByteOrder::kBig)).defects.empty()); }

TEST(Mutator, MendsLengthsAndOffsets) {
  const Bytes stream = SampleStream(ByteOrder::kBig);
  std::uint32_t framed = 0;
  std::set<Bytes> distinct;
  std::set<std::size_t> sizes_of_valid_directories;
  for (std::uint32_t seed = 0; seed < kRounds; ++seed) {
    const Bytes mutant = Mutate(stream, 4096, seed * 0x9e3779b9, InsertOneByte);
    const Reading reading = Read(mutant);
    framed += reading.framed ? 1 : 0;
    distinct.insert(mutant);
    for (const Packet& packet : reading.packets) {
      if (reading.defects.empty() && std::holds_alternative<CounterDirectory>(packet)) {
        sizes_of_valid_directories.insert(Encoder().Encode(packet).size());
      }
    }
  }
  EXPECT_GT(framed, kRounds * 8 / 10);
  EXPECT_LT(framed, kRounds);
  EXPECT_GT(distinct.size(), kRounds / 3);
  EXPECT_GT(sizes_of_valid_directories.size(), 1U);
}

TEST(Mutator, GrowsAListPastAPowerOfTwoInOneStep) {
  const Bytes stream = Encoder().Encode(SamplePacket(PacketType::kPeriodicCapture));
  std::set<std::size_t> sizes;
  for (std::uint32_t seed = 0; seed < 10 * kRounds; ++seed) {
    for (const Packet& packet :
         Read(Mutate(stream, 4096, seed * 0x9e3779b9, InsertOneByte)).packets) {
      if (const auto* capture = std::get_if<PeriodicCapture>(&packet))
        sizes.insert(capture->values.size());
    }
  }
  EXPECT_TRUE(sizes.contains(257));
}

TEST(Mutator, CutsABodyAtEveryByteAndMendsItsHeader) {
  const Bytes stream = Encoder().Encode(SamplePacket(PacketType::kPeriodicCapture));
  std::set<Bytes> mutants;
  for (std::uint32_t seed = 0; seed < 10 * kRounds; ++seed) {
    mutants.insert(Mutate(stream, 4096, seed * 0x9e3779b9, InsertOneByte));
  }
  for (auto end = stream.begin() + kHeaderSize; end != stream.end(); ++end) {
    const RawPacket cut{PacketType::kPeriodicCapture, {stream.begin() + kHeaderSize, end}};
    EXPECT_TRUE(mutants.contains(Encoder().Encode(cut))) << cut.body.size();
  }
}

TEST(Mutator, IsRepeatableAndKeepsToTheSizeOnAnyInput) {
  Bytes stream;
  for (std::uint32_t seed = 0; seed < kRounds; ++seed) {
    const std::size_t max_size = seed % 100 * 20;
    const Bytes mutant = Mutate(stream, max_size, seed * 0x9e3779b9, InsertOneByte);
    ASSERT_LE(mutant.size(), max_size);
    ASSERT_EQ(Mutate(stream, max_size, seed * 0x9e3779b9, InsertOneByte), mutant);
    stream = mutant;
  }
}

TEST(Mutator, CrossOverAddsWholePacketsInTheStreamsByteOrder) {
  const Bytes stream = Encoder(ByteOrder::kBig).Encode(SamplePacket(PacketType::kPeriodicCapture));
  const Bytes donor = Encoder(ByteOrder::kLittle).Encode(SamplePacket(PacketType::kJobSelection));
  const Reading reading = Read(CrossOver(stream, donor, 4096, 1));
  EXPECT_EQ(reading.packets.size(), 2U);
  EXPECT_TRUE(reading.defects.empty());
}

}  // namespace
}  // namespace pipecheck::fuzz
