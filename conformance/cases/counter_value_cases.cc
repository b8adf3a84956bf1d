// A target is told what to register and count, and the wire is compared with that.

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "conformance/cases/adapter.h"
#include "conformance/cases/case_lists.h"
#include "conformance/cases/fake_host.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

constexpr const char* kCategory = "Pipecheck";

Json NewCounter(const std::string& name, const char* counter_class, const Json& more = {}) {
  Json request{{"op", "add_counter"},    {"category", kCategory},
               {"name", name},           {"description", "About " + name},
               {"class", counter_class}, {"interpolation", "linear"},
               {"multiplier", 1.0},      {"units", ""}};
  if (more.is_object()) request.update(more);
  return request;
}

Json::object_t Change(const char* op, const char* name, std::uint32_t value, int core = 0) {
  return {{"op", op}, {"category", kCategory}, {"name", name}, {"core", core}, {"value", value}};
}

class Counters {
 public:
  explicit Counters(FakeHost& host) : adapter(host.trial()), host_(host) {
    adapter.Require("counters");
    host_.AwaitMetadata();
  }

  void RegisterAndAcknowledge(const std::vector<Json>& requests,
                              const Rule& rule = kValuesDirectory,
                              const Rule& directory_rule = kDirectoryAfterAck) {
    adapter.AskAll(rule, requests);
    host_->Require(!host_.first_data(), "it breaks handshake.silent-until-acknowledged");
    host_.Send(Acknowledgement{});
    host_.AwaitDirectory(directory_rule);
  }

  std::pair<const CategoryRecord*, CounterRecord> Find(const Json& request,
                                                       const Rule& rule = kValuesDirectory) {
    for (const CategoryRecord& category : host_.directory().categories) {
      if (category.name != request["category"].get<std::string>()) continue;
      const auto counter = std::ranges::find(category.counters, request["name"].get<std::string>(),
                                             &CounterRecord::name);
      if (counter != category.counters.end()) return {&category, *counter};
    }
    host_->FailAndEnd(rule, {fmt::format("the counter {} in the category {}",
                                         request["name"].dump(), request["category"].dump()),
                             "The directory lacks it.", host_.taken_at()});
  }

  // Registers one counter, after `owners`, and starts to capture it.
  std::vector<Uid> Capture(const Json& counter, std::vector<Json> owners = {}) {
    owners.push_back(counter);
    RegisterAndAcknowledge(owners);
    const CounterRecord record = Find(counter).second;
    std::vector<Uid> uids;
    for (std::uint32_t uid = record.first_uid; uid <= record.last_uid; ++uid) uids.push_back(uid);
    host_.Select({kUsualPeriod, uids});
    host_.AwaitSamples(2);
    return uids;
  }

  // Waits for a change to show, which it may do late, and then for three more samples.
  void AwaitChange(Uid uid, const Condition& shows) {
    host_->WaitFor(shows, host_->Timeout(Trial::kPatience) + 2 * host_.echo().period);
    host_.AwaitSamples(host_.samples(uid).count + 3);
  }

  Adapter adapter;

 private:
  FakeHost& host_;
};

std::string LatestValues(const Samples& samples) {
  std::vector<std::uint32_t> values;
  for (const auto& sample : samples.latest) values.push_back(sample.value);
  const auto shown = std::span(values).last(std::min<std::size_t>(values.size(), 6));
  return fmt::format("The latest samples are {}.", fmt::join(shown, ", "));
}

void DirectoryIsAsRegistered(FakeHost& host) {
  Counters counters(host);
  std::vector<Json> wanted{
      NewCounter("Plain", "delta", {{"interpolation", "step"}}),
      NewCounter("Scaled level", "absolute", {{"multiplier", 0.1}, {"units", "bytes"}}),
      NewCounter("Plain", "delta", {{"category", "Pipecheck_2"}, {"multiplier", 1024.0}})};
  std::vector<Json> requests;
  if (counters.adapter.Supports("devices")) {
    requests.push_back({{"op", "add_device"}, {"name", "pipecheck_single"}, {"cores", 1}});
    requests.push_back({{"op", "add_device"}, {"name", "pipecheck_npu"}, {"cores", 3}});
    wanted.push_back(NewCounter("On a device", "delta", {{"device", "pipecheck_npu"}}));
  }
  if (counters.adapter.Supports("sets")) {
    requests.push_back({{"op", "add_set"}, {"name", "pipecheck_pmu"}, {"count", 2}});
    wanted.push_back(NewCounter("In a set", "delta", {{"set", "pipecheck_pmu"}}));
  }
  requests.insert(requests.end(), wanted.begin(), wanted.end());
  counters.RegisterAndAcknowledge(requests);

  const CounterDirectory& directory = host.directory();
  for (Json& fields : wanted) {
    const auto [category, counter] = counters.Find(fields);
    fields.erase("op");
    fields.emplace("device", "");
    fields.emplace("set", "");
    // A wrong span is the monitor's to report.
    const std::string difference =
        Difference(fields, DescribeCounter(directory, *category, counter));
    host->Check(
        kValuesDirectory, difference.empty(),
        {"the counter " + fields["name"].dump() + " as registered", difference, host.taken_at()});
  }
  for (const DeviceRecord& device : directory.devices) {
    host->Check(kValuesDirectory, device.name != "pipecheck_npu" || device.cores == 3,
                {"a device of 3 cores", fmt::format("It has {}.", device.cores), host.taken_at()});
  }
  for (const SetRecord& set : directory.sets) {
    host->Check(kValuesDirectory, set.name != "pipecheck_pmu" || set.count == 2,
                {"a set with the count 2", fmt::format("It has {}.", set.count), host.taken_at()});
  }
}

void DeltasAddUp(FakeHost& host) {
  Counters counters(host);
  // It is the host that applies the multiplier.
  const Uid uid = counters.Capture(NewCounter("Delta", "delta", {{"multiplier", 0.25}})).front();
  std::uint64_t total = 0;
  for (const std::vector<std::uint32_t>& amounts :
       {std::vector<std::uint32_t>{7}, {1000, 1, 65536}, {0x89abcdef}}) {
    for (const std::uint32_t amount : amounts) {
      counters.adapter.Tell(Change("count", "Delta", amount));
      total += amount;
    }
    counters.adapter.AwaitAnswers(kValuesDelta);
    host->findings().set_context(fmt::format("Had it count {} in all.", total));
    counters.AwaitChange(uid, [&] { return host.samples(uid).sum >= total; });
    const Samples& samples = host.samples(uid);
    if (samples.sum == total) continue;
    host->FailAndEnd(kValuesDelta,
                     {fmt::format("samples that add up to {}", total),
                      fmt::format("They add up to {}. {}", samples.sum, LatestValues(samples)),
                      samples.latest.back().place,
                      samples.latest.back().value == total ? "It seems to send totals." : ""});
  }
  host->findings().Exercise(kValuesDelta);
}

void AbsoluteValueStays(FakeHost& host) {
  Counters counters(host);
  const Uid uid = counters.Capture(NewCounter("Level", "absolute")).front();
  for (const std::uint32_t level : {42U, 0xfedcba98U, 7U}) {
    counters.adapter.Ask(kValuesAbsolute, Change("set", "Level", level));
    host->findings().set_context(fmt::format("Had it set an absolute counter to {}.", level));
    const Samples& samples = host.samples(uid);
    const auto first = [&] {
      return std::ranges::find(samples.latest, level, &Samples::Sample::value);
    };
    counters.AwaitChange(uid, [&] { return first() != samples.latest.end(); });
    const auto is_level = [&](const Samples::Sample& sample) { return sample.value == level; };
    if (first() != samples.latest.end() && std::all_of(first(), samples.latest.end(), is_level)) {
      continue;
    }
    host->FailAndEnd(
        kValuesAbsolute,
        {fmt::format("{} in every sample from then on", level), LatestValues(samples),
         samples.latest.back().place,
         samples.latest.back().value == 0 ? "It seems to be reset like a delta." : ""});
  }
  host->findings().Exercise(kValuesAbsolute);
}

void CoresAreKeptApart(FakeHost& host) {
  constexpr int kCores = 3;
  Counters counters(host);
  counters.adapter.Require("devices");
  const std::vector<Uid> uids =
      counters.Capture(NewCounter("Cycles", "delta", {{"device", "pipecheck_npu"}}),
                       {{{"op", "add_device"}, {"name", "pipecheck_npu"}, {"cores", kCores}}});
  host->Require(uids.size() == kCores, "its record does not span the device's cores");
  const auto amount = [](int core) { return 101U * (core + 1); };
  for (int core = 0; core < kCores; ++core) {
    counters.adapter.Tell(Change("count", "Cycles", amount(core), core));
  }
  counters.adapter.AwaitAnswers(kValuesPerCore);
  host->findings().set_context("Had it count 101, 202 and 303 on the three cores of a device.");
  counters.AwaitChange(uids.front(), [&] {
    return std::ranges::all_of(uids, [&](Uid uid) { return host.samples(uid).sum > 0; });
  });
  for (int core = 0; core < kCores; ++core) {
    const Samples& samples = host.samples(uids[core]);
    // A total in place of a delta breaks another rule.
    const bool right = samples.sum == amount(core) || samples.latest.back().value == amount(core);
    host->Check(
        kValuesPerCore, right,
        {fmt::format("{} under uid {}", amount(core), uids[core]),
         fmt::format("Its samples add up to {}.", samples.sum), samples.latest.back().place});
  }
}

void JobIsCaptured(FakeHost& host) {
  constexpr std::uint64_t kObject = 0x1122'3344'5566'7788;
  Counters counters(host);
  counters.adapter.Require("jobs");
  host->Require(host.Lists(PacketType::kJobSelection), "the target does not list 0/5");
  const Json counter = NewCounter("Level", "absolute");
  counters.RegisterAndAcknowledge({counter});
  const Uid uid = counters.Find(counter).second.first_uid;
  host.Send(JobSelection{kObject, {uid}});
  host.Await<JobSelection>(kJobEchoed);

  for (const auto& [phase, type, level] : {std::tuple("before", PacketType::kPreJobCapture, 5U),
                                           std::tuple("after", PacketType::kPostJobCapture, 9U)}) {
    host->findings().set_context(
        fmt::format("Had it set a counter to {}, and capture {} the selected job.", level, phase));
    counters.adapter.Tell(Change("set", "Level", level));
    counters.adapter.Ask(kValuesJob,
                         {{"op", "job"}, {"phase", phase}, {"object_id", std::to_string(kObject)}});
    const auto capture = std::get<JobCapture>(host.Take(type, kValuesJob));
    const auto pair = std::ranges::find(capture.values, uid, &CounterValue::uid);
    const bool found = pair != capture.values.end();
    host->Check(kValuesJob, capture.object_id == kObject && found && pair->value == level,
                {fmt::format("object {:#x}, and {} for uid {}", kObject, level, uid),
                 fmt::format("The capture has object {:#x}, and {}.", capture.object_id,
                             found ? std::to_string(pair->value) : "no value"),
                 host.taken_at()});
  }
}

std::vector<Uid> RegisterMany(FakeHost& host, Counters& counters, int count) {
  std::vector<Json> requests;
  requests.reserve(count);
  for (int i = 0; i < count; ++i) requests.push_back(NewCounter(fmt::format("C{}", i), "delta"));
  // A directory can't be split, so it may have to exceed what was declared before it grew.
  host->findings().Excuse({&kMaxDataLength});
  host->Unless({&kBigDirectory, PlayHandshake, {&kDirectoryAfterAck, &kStaysUp}});
  host->Stake(kBigDirectory, fmt::format("Had it register {} counters.", count));
  counters.RegisterAndAcknowledge(requests, kBigDirectory, kBigDirectory);
  std::vector<Uid> uids;
  uids.reserve(count);
  for (const Json& request : requests) {
    uids.push_back(counters.Find(request, kBigDirectory).second.first_uid);
  }
  return uids;
}

void BigDirectoryIsSent(FakeHost& host) {
  Counters counters(host);
  RegisterMany(host, counters, 150);
}

void BigSelectionIsCaptured(FakeHost& host) {
  Counters counters(host);
  const std::vector<Uid> uids = RegisterMany(host, counters, 1000);
  host.Select({kUsualPeriod, {uids.front()}});
  host.AwaitSamples(2);
  host->Stake(kBigCapture, "Selected 1,000 counters.");
  host->findings().Blame({&kEchoMatches}, kBigCapture);
  host.Select({kUsualPeriod, uids}, kBigCapture);
  host.AwaitSamples(3, kBigCapture);
}

}  // namespace

std::vector<Case> CounterValueCases() {
  return {
      AdapterCase("values-directory", "Register counters of every kind.", {&kValuesDirectory},
                  AsHost<DirectoryIsAsRegistered>),
      AdapterCase("values-delta", "Count known amounts.", {&kValuesDelta}, AsHost<DeltasAddUp>),
      AdapterCase("values-absolute", "Set an absolute counter.", {&kValuesAbsolute},
                  AsHost<AbsoluteValueStays>),
      AdapterCase("values-per-core", "Count on each core of a device.", {&kValuesPerCore},
                  AsHost<CoresAreKeptApart>),
      AdapterCase("values-per-job", "Capture before and after a job.", {&kValuesJob},
                  AsHost<JobIsCaptured>),
      AdapterCase("values-big-directory", "Register 150 counters.", {&kBigDirectory},
                  AsHost<BigDirectoryIsSent>),
      AdapterCase("values-big-capture", "Register and select 1,000 counters.", {&kBigCapture},
                  AsHost<BigSelectionIsCaptured>),
  };
}

}  // namespace pipecheck::conformance
