// Compares what a decoder printed with a trace's expected decoding, by meaning.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pipecheck::conformance {

struct Difference {
  std::string type{};  // Of the packet. Empty if the fault is in the output as a whole.
  std::optional<std::size_t> packet{};
  std::string expected{};  // Worded as in a finding.
  std::string actual{};
  bool missing = false;  // Nothing was printed for the packet.
};

// The first difference for each packet type. Lines are matched by their type, so that a fault in
// one type does not count against another. Extra fields, the order of keys, the spelling of numbers
// and the order of lists other than messages and their arguments make no difference.
std::vector<Difference> CompareDecoding(std::string_view expected, std::string_view printed);

// The type of each line of an expected decoding.
std::vector<std::string> PacketTypesIn(std::string_view expected);

}  // namespace pipecheck::conformance
