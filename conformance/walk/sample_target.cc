#include "conformance/walk/sample_target.h"

#include <algorithm>

#include <fmt/format.h>

namespace pipecheck::conformance {

Metadata SampleMetadata() {
  return {.max_data_length = 1 << 20,
          .pid = kUsualPid,
          .info = "pipecheck",
          .hardware_version = "",
          .software_version = "fake target",
          .process_name = "pipecheck",
          .versions = FullVersionTable()};
}

CounterDirectory PlainDirectory() {
  using enum CounterClass;
  using enum Interpolation;
  return {.categories = {{"Work",
                          {{11, 11, 0, 0, kDelta, kStep, 1, "Jobs", "Jobs run"},
                           {14, 14, 0, 0, kAbsolute, kLinear, 0.5, "Queue", "In use", "bytes"},
                           {258, 258, 0, 0, kDelta, kLinear, 1024, "Stalls", "Waits"}}}}};
}

CounterDirectory RichDirectory() {
  using enum CounterClass;
  using enum Interpolation;
  return {
      .devices = {{1, 4, "cluster"}, {2, 1, "npu"}},
      .sets = {{2, 6, "bus"}, {1, 5, "pmu"}},
      .categories = {{"Core",
                      {{0, 0, 0, 0, kDelta, kStep, 1, "First", "The lowest uid"},
                       {20, 23, 1, 2, kDelta, kLinear, 0.1, "Cycles", "On each core", "cycles"}}},
                     {"Unused", {}},
                     {"Memory",
                      {{30, 30, 2, 1, kAbsolute, kLinear, 4096, "Pages", "Mapped", "bytes"},
                       {65535, 65535, 2, 0, kAbsolute, kStep, 1, "Last", "The highest uid"}}}}};
}

Layout ShuffledRichLayout() {
  return {.parts = {{"categories", 8},
                    {"sets"},
                    {"devices"},
                    {"category2"},
                    {"category0", 4},
                    {"category0.counters", 4},
                    {"category0.counter1"},
                    {"category0.counter0"},
                    {"category0.counter1.units"},
                    {"category0.counter1.description"},
                    {"device1"},
                    {"device0"},
                    {"set1"},
                    {"set0"}}};
}

CounterDirectory LargeDirectory() {
  CounterDirectory directory;
  for (Uid uid = 100; uid < 2100; ++uid) {
    if (uid % 100 == 0) directory.categories.push_back({fmt::format("Block_{}", uid / 100)});
    directory.categories.back().counters.push_back({.first_uid = uid,
                                                    .last_uid = uid,
                                                    .name = fmt::format("Counter {}", uid),
                                                    .description = "One of many"});
  }
  return directory;
}

CounterDirectory OtherDirectory() {
  return {
      .categories = {{"Later",
                      {{.first_uid = 14, .last_uid = 14, .name = "Heat", .description = "New"},
                       {.first_uid = 40, .last_uid = 40, .name = "Fans", .description = "New"}}}}};
}

CounterDirectory ArrayDirectory(std::uint16_t cores) {
  const CounterRecord counter{
      .last_uid = static_cast<Uid>(cores - 1), .device = 1, .name = "Cycles"};
  return {{{1, cores, "array"}}, {}, {{"Core", {counter}}}};
}

CounterDirectory ProbeDirectory(Uid uid) {
  const CounterRecord counter{.first_uid = uid,
                              .last_uid = uid,
                              .name = fmt::format("Probe {}", uid),
                              .description = "New"};
  return {.categories = {{"Probes", {counter}}}};
}

TimelineMessages SampleTimeline(std::uint64_t now, std::uint64_t thread) {
  using enum RelationshipType;
  constexpr Guid kHashed = 0x8123'4567'89ab'cd00;
  TimelineMessages timeline;
  auto& out = timeline.messages;
  const auto label = [](std::string_view text) {
    return kHashed + (std::ranges::find(kWellKnownLabels, text) - kWellKnownLabels.begin());
  };
  for (const std::string_view text : kWellKnownLabels) {
    out.emplace_back(Label{label(text), std::string(text)});
  }
  const Guid start = kHashed + 32;
  const Guid end = kHashed + 33;
  const Guid name = kHashed + 34;
  out.emplace_back(EventClass{start, label("start_of_life")});
  out.emplace_back(EventClass{end, label("end_of_life")});
  out.emplace_back(Label{name, "Convolution 1"});

  Guid next = 0;
  const auto link = [&](RelationshipType type, Guid head, Guid tail, Guid attribute) {
    out.emplace_back(Relationship{type, next++, head, tail, attribute});
  };
  const auto entity = [&](std::string_view type) {
    const Guid guid = next++;
    out.emplace_back(Entity{guid});
    link(kLabel, guid, label(type), label("type"));
    return guid;
  };
  const Guid network = entity("network");
  const Guid layer = entity("layer");
  link(kLabel, layer, name, label("name"));
  link(kRetention, network, layer, label("child"));
  const Guid inference = entity("inference");
  link(kRetention, network, inference, label("execution_of"));
  for (const auto& [time, event_class] : {std::pair(now - 1000, start), std::pair(now, end)}) {
    const Guid event = next++;
    out.emplace_back(Event{time, thread, event});
    link(kExecution, inference, event, event_class);
  }
  return timeline;
}

}  // namespace pipecheck::conformance
