#include "conformance/decoder/generated_traces.h"

#include <algorithm>
#include <iterator>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/generator/flaw_generator.h"
#include "conformance/generator/session_generator.h"
#include "conformance/generator/timeline_generator.h"
#include "conformance/model/fake_target.h"
#include "reference/trace/record_json.h"

namespace pipecheck::conformance {

namespace {

Golden TracesWithFlaws(FlawIn where, const std::string& name, const std::string& part) {
  Golden golden{"flawed-" + name, Golden::Kind::kInvalid,
                "Generated sessions, each with one flaw in " + part + "."};
  for (FlawedSession& session : FlawedSessions(where)) {
    if (!session.extreme) continue;
    Bytes bytes;
    session.valid.push_back(std::move(session.rest));
    for (const Bytes& packets : session.valid)
      bytes.insert(bytes.end(), packets.begin(), packets.end());
    golden.files.push_back({.bytes = std::move(session.flaw), .generated = std::move(bytes)});
  }
  return golden;
}

// What the walk's target sends to a host that selects all its counters, for a job too.
void Record(const Walk& walk, std::vector<Bytes>& packets) {
  constexpr std::uint64_t kNow = 86'400'000'000'000;
  FakeTarget target(*walk.steps.front().As<ConnectStep>()->manner, kNow);
  const auto add = [&](std::vector<Bytes> more) {
    std::ranges::move(more, std::back_inserter(packets));
  };
  for (const Step& step : walk.steps) {
    if (step.Is<SendStep>()) add({target.Prepare(step.bytes())});
    const auto* const serve = step.As<ServeStep>();
    if (serve == nullptr) continue;
    target.OnCommand(ActivateTimeline{}, 0);
    target.OnCommand(PeriodicSelection{10ms, target.uids()}, 0);
    add(target.Answer());
    for (std::uint32_t i = 0; i < serve->samples; ++i) add(target.Sample({.jobs = i == 0}, kNow));
  }
  std::erase(packets, Bytes{});
}

// Each text of the second is where the first had another.
void AddTwinDirectories(const Row& row, std::vector<Bytes>& packets) {
  for (const char mark : {'a', 'b'}) {
    CounterDirectory directory = RichDirectory();
    for (DeviceRecord& device : directory.devices) device.name += mark;
    for (SetRecord& set : directory.sets) set.name += mark;
    for (CategoryRecord& category : directory.categories) {
      category.name += mark;
      for (CounterRecord& counter : category.counters) counter.name += mark;
    }
    packets.push_back(
        Encoder(row.Is("order", "big") ? ByteOrder::kBig : ByteOrder::kLittle).Encode(directory));
  }
}

// Jobs overlap, and a target may drop either capture of one.
void AddOverlappingJobs(const Row& row, std::vector<Bytes>& packets) {
  using enum JobPhase;
  Encoder encoder(row.Is("order", "big") ? ByteOrder::kBig : ByteOrder::kLittle);
  const Uid uid = RichDirectory().Uids().front();
  std::uint64_t time = std::uint64_t{1} << 59;  // Later than any before it.
  for (const auto& [phase, job] : std::initializer_list<std::pair<JobPhase, std::uint64_t>>{
           {kBefore, 7}, {kBefore, 0}, {kAfter, 7}, {kAfter, 0}, {kAfter, UINT64_MAX}}) {
    ++time;
    packets.push_back(encoder.Encode(JobSelection{job, {uid}}));
    packets.push_back(encoder.Encode(JobCapture{phase, time, job, {{uid, 1}}}));
  }
}

// A later directory gives the same ids other meanings. GUIDs keep theirs until the session ends.
void AddOtherTimeline(const Recipe& recipe, Dice& dice, std::vector<Bytes>& packets) {
  Encoder encoder(recipe.row.Is("order", "big") ? ByteOrder::kBig : ByteOrder::kLittle);
  TimelineGenerator timeline(dice, recipe.row);
  timeline.UseLaterGuids();
  if (recipe.row.Is("declarations", "own")) timeline.DeclareEveryType();
  const auto add = [&](const Packet& packet) {
    Layout layout;
    if (recipe.row.Is("timeline-header", "numbered"))
      layout = {.header_bits = 5, .sequence = static_cast<std::uint32_t>(packets.size())};
    packets.push_back(encoder.Encode(packet, layout));
  };
  add(timeline.directory());
  // A copy starts no session, so the declarations still hold.
  if (recipe.row.Is("metadata", "repeated")) packets.push_back(Bytes(packets.front()));
  // Lengths count bytes, not characters.
  if (recipe.row.Is("metadata", "odd-texts"))
    add(TimelineMessages{{Label{0x7777'0001, "d\xc3\xa9j\xc3\xa0 \xe6\xa8\xa1\xe5\x9e\x8b"},
                          Label{0x7777'0002, "after it"}}});
  timeline.AddNetwork(3);
  timeline.AddInference();
  for (const TimelineMessages& messages : timeline.TakePackets()) add(messages);
  if (recipe.size != Recipe::Size::kLarge) return;
  // The last makes the longest body that a decoder must take.
  const std::size_t overhead = encoder.Encode(TimelineMessages{{Label{}}}).size() - kHeaderSize;
  for (const std::size_t size :
       {std::size_t{65'519}, std::size_t{65'536}, tolerance::kBodyThatMustFit - overhead})
    packets.push_back(encoder.Encode(TimelineMessages{{Label{size, std::string(size, 'x')}}}));
  packets.push_back(encoder.Encode(LargeDirectory()));
  packets.push_back(encoder.Encode(ArrayDirectory(40'000)));
  const PeriodicSelection all{1s, ArrayDirectory(40'000).Uids()};
  packets.push_back(encoder.Encode(all));
  PeriodicCapture capture{std::uint64_t{1} << 53};  // Later than any before it.
  for (Uid uid = 0; uid < 11'000; ++uid) capture.values.push_back({uid, uid});
  packets.push_back(encoder.Encode(capture));
}

}  // namespace

std::vector<Golden> GeneratedTraces() {
  using enum Golden::Kind;
  return {{"generated-1", kGenerated,
           "Generated sessions that cross each choice of the specification with every other."},
          {"generated-2", kGenerated, "The same, in other rows."},
          {"generated-large", kGenerated, "Generated sessions with bodies of up to 256 KiB."},
          {"generated-long", kGenerated,
           "Generated sessions with thousands of packets, written in pieces."},
          TracesWithFlaws(FlawIn::kMetadata, "metadata", "the metadata"),
          TracesWithFlaws(FlawIn::kDirectory, "directory", "the counter directory"),
          TracesWithFlaws(FlawIn::kTimeline, "timeline", "the timeline"),
          TracesWithFlaws(FlawIn::kTraffic, "traffic", "an echo, a capture or a header")};
}

std::vector<Recipe> RecipesOf(const Golden& golden) {
  std::vector<Recipe> recipes;
  const std::uint64_t seed = golden.id == "generated-2" ? 2 : 1;
  if (golden.id == "generated-1" || golden.id == "generated-2") {
    for (const Row& row : Cover(TraceTable(), 2, seed))
      recipes.push_back({row, 1000 * seed + recipes.size()});
    return recipes;
  }
  for (const std::size_t order : {0, 1}) {
    Row row(TraceTable());
    row.Set("order", order);
    row.Set("writes", 1);
    recipes.push_back(
        {row, order, golden.id == "generated-large" ? Recipe::Size::kLarge : Recipe::Size::kLong});
  }
  return recipes;
}

std::vector<Bytes> PacketsOf(const Recipe& recipe) {
  std::vector<Bytes> packets;
  Dice dice(recipe.seed, 0);
  const auto add_session = [&](const Row& row) {
    const SessionSize size =
        recipe.size == Recipe::Size::kLong ? SessionSize::kLong : SessionSize::kUsual;
    Record(
        HostWalkBuilder::WalkOf([&](HostWalkBuilder& walk) { AddSession(walk, dice, size, row); }),
        packets);
  };
  add_session(recipe.row);
  if (recipe.row.Is("counters", "changing")) {
    AddTwinDirectories(recipe.row, packets);
    AddOverlappingJobs(recipe.row, packets);
  }
  if (!recipe.row.Is("timeline", "none")) AddOtherTimeline(recipe, dice, packets);
  if (recipe.row.Is("company", "none")) return packets;
  Row other = recipe.row;
  other.Set("order", 0);
  other.Set("thread-ids", 0);
  add_session(other);
  return packets;
}

GoldenFile FileOf(const std::vector<Bytes>& packets, const Row& row) {
  std::vector<std::string> unusual = row.Words();
  const std::vector<std::string> plain = Row(TraceTable()).Words();
  std::erase_if(unusual,
                [&](const std::string& word) { return std::ranges::count(plain, word) != 0; });
  GoldenFile file{.bytes = fmt::format("{} packets{}{}", packets.size(),
                                       unusual.empty() ? "" : ", and ", fmt::join(unusual, ", ")),
                  .generated = Bytes{},
                  .in_pieces = row.IsAny("writes", {"cut", "cut-and-joined"})};
  Framer framer;
  Decoder decoder(Side::kTarget);
  for (const Bytes& packet : packets) {
    file.generated->insert(file.generated->end(), packet.begin(), packet.end());
    framer.Feed(packet);
    Defects unwanted;
    file.meaning += trace::ToJsonLine({decoder.Decode(framer.Next().value(), unwanted)}) + "\n";
  }
  return file;
}

}  // namespace pipecheck::conformance
