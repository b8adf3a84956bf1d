// Packets in a few words, for findings.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "conformance/monitor/guid_facts.h"
#include "pipecheck/wire/packet.h"

namespace pipecheck::conformance {

// "uids 1, 2, 3", cut short when there are many.
std::string Describe(const std::vector<Uid>& uids);
// "20 ms", "1 µs" or "3.6 s".
std::string Describe(std::chrono::nanoseconds duration);
// "uids 1, 2 every 20 ms", or "an empty body".
std::string Describe(const PeriodicSelection& selection);
// "uids 1, 2 for object 0x7", or "no uids".
std::string Describe(const JobSelection& selection);
// "an entity".
std::string Describe(Kind kind);
// The same, or more exactly "a layer" or "the label child".
std::string Describe(GuidFacts facts);

// "periodic selection (0/4) of uid 1 every 10 ms".
std::string DescribeCommand(const Packet& command);

// " It lacks uid 300.", or nothing if both have the same uids.
std::string DescribeDifference(std::vector<Uid> wanted, std::vector<Uid> given);

}  // namespace pipecheck::conformance
