// One list for each file of cases.
#pragma once

#include <vector>

#include "conformance/cases/case.h"
#include "conformance/rules/rules.h"
#include "conformance/walk/host_walk_builder.h"
#include "conformance/walk/walk_builder.h"

namespace pipecheck::conformance {

inline constexpr Duration kShortCase = std::chrono::milliseconds(500);

Case PlainWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
               std::function<void(WalkBuilder&)> write, Duration length = kShortCase);
Case HarmfulWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
                 std::function<void(WalkBuilder&)> write, Duration length = kShortCase);

// That of conformance/scenario/built_in/ID.yaml.
Case ScenarioWalk(std::string_view id);

// Switches the timeline on and selects many counters, as far as the target has those.
void Stream(WalkBuilder& walk, std::chrono::microseconds period);
// Has the adapter declare the entity "Burst".
void AddBurstEntity(WalkBuilder& walk);
// Sends only so many of a selection's 14 bytes.
void BeginSelection(WalkBuilder& walk, std::size_t size);

// Sends a command that must change nothing, often enough to tell whether it does.
void RepeatInVain(WalkBuilder& walk, const Packet& command);

std::vector<Case> HandshakeWalks();
std::vector<Case> SelectionWalks();
std::vector<Case> PeriodWalks();
std::vector<Case> TimelineWalks();
std::vector<Case> FramingWalks();
std::vector<Case> LongWalks();
std::vector<Case> PressureWalks();
std::vector<Case> ValueWalks();
std::vector<Case> CrossedWalks();
std::vector<Case> HealthWalks();

Case HostWalk(std::string_view id, std::string_view summary, std::vector<const Rule*> rules,
              std::function<void(HostWalkBuilder&)> write, Duration length = kShortCase);

std::vector<Case> HostSessionWalks();
std::vector<Case> HostSurvivalWalks();
std::vector<Case> HostDecodingWalks();
std::vector<Case> HostGeneratedWalks();

}  // namespace pipecheck::conformance
