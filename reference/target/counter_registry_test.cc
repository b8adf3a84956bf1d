#include "reference/target/counter_registry.h"

#include <cmath>

#include "reference/target/test_support.h"

namespace pipecheck::target {
namespace {

TEST(CounterRegistry, DescribesEachCounterAsRegistered) {
  CounterRegistry registry(4096);
  const Device device = registry.AddDevice({.name = "npu 0", .cores = 3});
  const CounterSet set = registry.AddSet({.name = "pmu", .count = 4});
  registry.AddCounter({.category = "A", .name = "first"});
  registry.AddCounter({"B", "Bus", "Traffic", "bytes", CounterClass::kAbsolute,
                       Interpolation::kStep, 0.5, device, set});
  EXPECT_EQ(registry.AddCounter({.category = "A", .name = "last"}).uid(), 4);

  const CounterDirectory expected{
      .devices = {{1, 3, "npu 0"}},
      .sets = {{1, 4, "pmu"}},
      .categories = {{"A", {{.name = "first"}, {.first_uid = 4, .last_uid = 4, .name = "last"}}},
                     {"B",
                      {{1, 3, 1, 1, CounterClass::kAbsolute, Interpolation::kStep, 0.5, "Bus",
                        "Traffic", "bytes"}}}}};
  EXPECT_EQ(registry.directory(), expected);
}

TEST(CounterRegistry, RefusesWithTheReasonAndChangesNothing) {
  CounterRegistry registry(1 << 20);
  const Device wide = registry.AddDevice({.name = "wide", .cores = 65535});
  const Device pair = registry.AddDevice({.name = "pair", .cores = 2});
  registry.AddSet({.name = "pmu"});
  registry.AddCounter({.category = "A", .name = "a"}, BackendKey{0, 7});
  const CounterDirectory before = registry.directory();

  const auto counter = [&](CounterSpec spec, std::optional<BackendKey> key = {}) {
    if (spec.category.empty()) spec.category = "A";
    if (spec.name.empty()) spec.name = "b";
    const Counter refused = registry.AddCounter(spec, key);
    refused.Add(1);
    refused.Set(1);
    return refused.error();
  };
  const std::vector<std::pair<std::string, const char*>> refusals = {
      {counter({.name = "a"}), R"(counter "a" is refused: there is already a counter)"},
      {counter({.name = "\xc3\xa9"}), R"("\xc3\xa9" is refused: its name must be ASCII)"},
      {counter({.category = "A B"}), "its category"},
      {counter({.description = std::string(1, '\0')}), "its description"},
      {counter({.units = "B/s"}), R"(its units must be letters, digits and _, not "B/s")"},
      {counter({.counter_class = CounterClass{2}}), "its class"},
      {counter({.interpolation = Interpolation{2}}), "its interpolation"},
      {counter({.multiplier = 0}), "its multiplier"},
      {counter({.multiplier = NAN}), "its multiplier"},
      {counter({.device = registry.AddDevice({})}), "its device"},
      {counter({.set = registry.AddSet({.name = "a b"})}), "its set"},
      {counter({.device = wide}), "more than 65535"},
      {counter({.device = pair}, BackendKey{0, 6}), "already uses the id 7"},
      {counter({.device = pair}, BackendKey{0, 0xffffffff}), "32 bits"},
      {registry.AddDevice({.name = "pair"}).error(), "already a device"},
      {registry.AddDevice({.name = "x", .cores = 0}).error(), "one core"},
      {registry.AddSet({.name = "pmu"}).error(), "already a set"},
      {registry.AddSet({.name = "x", .count = 0}).error(), "its count"}};
  for (const auto& [error, reason] : refusals) EXPECT_THAT(error, HasSubstr(reason));
  EXPECT_EQ(registry.directory(), before);
}

TEST(CounterRegistry, FillsTheDeclaredLengthAndNoMore) {
  CounterRegistry registry(10000);
  registry.AddSet({.name = "pmu"});
  const Device wide = registry.AddDevice({.name = "wide", .cores = 5000});
  EXPECT_THAT(registry.AddCounter({.category = "A", .name = "a", .device = wide}).error(),
              HasSubstr("a selection of all counters"));
  Counter last;
  for (int i = 0; last.ok(); ++i) {
    last = registry.AddCounter(
        {.category = "C" + std::to_string(i % 9), .name = std::to_string(i), .units = "bytes"});
  }
  EXPECT_THAT(last.error(), HasSubstr("longer than max_data_length, 10000 bytes"));
  EXPECT_NEAR(Encoder().Encode(registry.directory()).size(), 10000 - 32, 32);
}

}  // namespace
}  // namespace pipecheck::target
