#include "recording/compare/turns.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <string>

#include <gmock/gmock.h>

namespace pipecheck::recording {
namespace {

// Each network has the layers "a" and "b".
Summary SummaryOf(double a, double b, std::size_t networks = 1) {
  Summary summary{.sessions = {SessionSummary{}}};
  for (std::size_t i = 0; i < networks; ++i) {
    NetworkSummary& network = summary.sessions[0].networks.emplace_back();
    network.network = {.name = std::to_string(i), .layers = {{0, "a", "a"}, {1, "b", "b"}}};
    network.layers = {{network.network.layers[0]}, {network.network.layers[1]}};
    network.inferences.Add({0, static_cast<std::uint64_t>(a + b)}, 0);
    network.layers[0].runs.Add({0, static_cast<std::uint64_t>(a)}, 0);
    network.layers[1].runs.Add({0, static_cast<std::uint64_t>(b)}, 0);
  }
  return summary;
}

// A machine on which every third run takes twice as long.
TurnsResult Race(double slowdown, std::optional<double> limit, std::uint32_t seed, int runs = 600) {
  std::mt19937 chance(seed);
  const auto record = [&](Contender contender) -> std::optional<Summary> {
    if (runs-- == 0) return std::nullopt;
    const double speed = (chance() % 3 == 0 ? 2e6 : 1e6) + static_cast<double>(chance() % 40'000);
    return SummaryOf(speed, speed * (contender == Contender::kNew ? 1 + slowdown / 50 : 1));
  };
  return CompareInTurn({.record = record, .seed = seed}, limit);
}

TEST(Turns, AnUnchangedProgramPassesOnANoisyMachine) {
  for (std::uint32_t seed = 0; seed < 50; ++seed)
    EXPECT_EQ(Race(0, 10, seed).comparison.gate, Gate::kHolds) << seed;
}

TEST(Turns, ASlowerProgramFailsAndItsLayerComesFirst) {
  for (std::uint32_t seed = 0; seed < 20; ++seed) {
    const Comparison comparison = Race(30, 10, seed).comparison;
    EXPECT_EQ(comparison.gate, Gate::kFails) << seed;
    EXPECT_EQ(comparison.networks.at(0).layers.at(0).name, "b") << seed;
  }
}

TEST(Turns, WithoutALimitItEndsOnceTheDirectionIsClear) {
  using enum Change::Kind;
  for (const auto& [slowdown, kind] : {std::pair(30, kSlower), {-30, kFaster}, {0, kSame}}) {
    const TurnsResult result = Race(slowdown, std::nullopt, 1);
    EXPECT_TRUE(result.clear);
    EXPECT_EQ(result.comparison.networks.at(0).inferences.kind, kind);
  }
}

TEST(Turns, TooFewPairsDecideNothing) {
  const TurnsResult result = Race(500, 10, 1, 13);
  EXPECT_EQ(result.pairs, 6);
  EXPECT_FALSE(result.clear);
  EXPECT_EQ(result.comparison.gate, Gate::kUnknown);
}

TEST(Turns, ADriftAndAPenaltyForComingSecondFavourNeitherSide) {
  std::string order;
  const auto record = [&](Contender contender) -> std::optional<Summary> {
    if (order.size() == 400) return std::nullopt;
    order += contender == Contender::kNew ? 'N' : 'O';
    const double time = 1e6 * std::pow(1.02, order.size()) * (order.size() % 2 == 0 ? 1.5 : 1);
    return SummaryOf(time, time);
  };
  EXPECT_EQ(CompareInTurn({.record = record}, 10).comparison.gate, Gate::kUnknown);
  for (std::size_t at = 0; at < order.size(); at += 4)
    EXPECT_THAT(order.substr(at, 4), testing::AnyOf("ONNO", "NOON"));
  EXPECT_THAT(order,
              testing::AllOf(testing::HasSubstr("ONNOONNO"), testing::HasSubstr("ONNONOON")));
}

TEST(Turns, MoreNetworksNeedMorePairs) {
  const auto pairs_for = [](std::size_t networks) {
    return CompareInTurn({.record = [&](Contender) { return SummaryOf(5, 5, networks); }}, 10)
        .pairs;
  };
  EXPECT_EQ(pairs_for(1), 8);
  EXPECT_EQ(pairs_for(100), 16);
}

}  // namespace
}  // namespace pipecheck::recording
