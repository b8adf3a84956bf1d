// Packets and their fields, under the names that traces give them.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "conformance/scenario/yaml.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance::scenario {

const std::string& TypeName(const Packet& packet);
std::vector<std::string> AllPacketNames();
// Those that this side sends.
std::vector<std::string> PacketNames(Side sender);

// Throws Mistake for a key that such a packet does not have. `extra` are allowed besides, with any
// value.
void CheckFieldNames(const std::string& type, const Node& fields,
                     const std::vector<std::string>& extra = {});
// Throws Mistake for a range that is not one.
void CheckRanges(const Node& pattern);

// An object must have the pattern's fields, and a list an item for each of the pattern's. An empty
// list fits only an empty one. {min, max} fits a number in that range.
bool Fits(const nlohmann::json& value, const Node& pattern);

}  // namespace pipecheck::conformance::scenario
