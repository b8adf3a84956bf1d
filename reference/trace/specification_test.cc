// Holds the worked examples of docs/specification.md to the codec.
#include <bit>
#include <fstream>
#include <regex>
#include <set>
#include <sstream>

#include <gtest/gtest.h>

#include "reference/trace/record_json.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::trace {
namespace {

struct WorkedExample {
  Bytes bytes{};
  std::string json{};
};

// The bytes of a value such as `u16 5`, `f64 0.5` or `"npu\0"`.
Bytes BytesOfValue(const std::string& value) {
  if (value.front() == '"') {
    const std::string text = std::regex_replace(value.substr(1, value.size() - 2),
                                                std::regex(R"(\\0)"), std::string(1, '\0'));
    return {text.begin(), text.end()};
  }
  const std::string number = value.substr(value.find(' '));
  Bytes bytes;
  Append<std::uint64_t>(bytes,
                        value.front() == 'f' ? std::bit_cast<std::uint64_t>(std::stod(number))
                                             : std::stoull(number, nullptr, 0),
                        ByteOrder::kLittle);
  bytes.resize(std::stoul(value.substr(1)) / 8);
  return bytes;
}

void AddExampleLine(const std::string& line, Bytes& packet) {
  static const std::regex columns(
      R"( *(-?\d+)  ((?:[0-9a-f]{2} )+) +("[^"]*"|[uf]\d+ \S+)(?:  .*)?)");
  std::smatch match;
  ASSERT_TRUE(std::regex_match(line, match, columns)) << line;
  EXPECT_EQ(std::stol(match[1]) + 8, std::ssize(packet)) << line;
  Bytes bytes;
  std::istringstream hex(match[2]);
  for (unsigned byte = 0; hex >> std::hex >> byte;)
    bytes.push_back(static_cast<std::uint8_t>(byte));
  EXPECT_EQ(bytes, BytesOfValue(match[3])) << line;
  packet.insert(packet.end(), bytes.begin(), bytes.end());
}

// Each is a block of hex, and the block of JSON after it.
std::vector<WorkedExample> ReadWorkedExamples() {
  std::vector<WorkedExample> examples;
  std::ifstream page(PIPECHECK_SOURCE_DIR "/docs/specification.md");
  for (std::string line, fence; std::getline(page, line);) {
    if (line.starts_with("```")) {
      fence = line.substr(3);
      if (fence == "hex") examples.emplace_back();
    } else if (fence == "hex") {
      AddExampleLine(line, examples.back().bytes);
    } else if (fence == "json" && !examples.empty()) {
      examples.back().json += line;
    }
  }
  return examples;
}

TEST(Specification, EveryTypeHasAnExampleThatDecodesAsStatedAndEncodesBack) {
  Decoder from_target(Side::kTarget);
  Decoder from_host(Side::kHost);
  Encoder encoder(ByteOrder::kLittle);
  std::set<PacketType> types;
  for (const WorkedExample& example : ReadWorkedExamples()) {
    SCOPED_TRACE(example.json);
    Framer framer(ByteOrder::kLittle);
    framer.Feed(example.bytes);
    const auto frame = framer.Next();
    ASSERT_TRUE(frame);
    types.insert(frame->type);

    Defects defects;
    Decoder& decoder = IsSentBy(frame->type, Side::kTarget) ? from_target : from_host;
    const Record decoded{.content = decoder.Decode(*frame, defects)};
    for (const Defect& defect : defects) ADD_FAILURE() << defect.actual;
    const Record stated = FromJsonLine(example.json);
    EXPECT_EQ(ToJsonLine(decoded), ToJsonLine(stated));
    EXPECT_EQ(encoder.Encode(std::get<Packet>(stated.content)), example.bytes);
  }
  EXPECT_EQ(types, std::set(kAllPacketTypes.begin(), kAllPacketTypes.end()));
}

}  // namespace
}  // namespace pipecheck::trace
