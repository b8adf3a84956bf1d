// A host is told to capture, and what it reports is compared with what it was sent.

#include <algorithm>
#include <iterator>
#include <list>

#include <fmt/format.h>

#include "conformance/cases/adapter.h"
#include "conformance/cases/case_lists.h"
#include "conformance/cases/fake_target.h"
#include "conformance/monitor/describe.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

const Json::object_t kCapture{{"op", "capture"}, {"period_us", 20000}};

std::string LastCommands(const FakeTarget& target) {
  const auto& asked = target.asked();
  const std::optional<bool> timeline = target.timeline_asked();
  return fmt::format("{}, and {}.",
                     asked ? "Its last selection has " + Describe(*asked) : "It has sent no 0/4",
                     !timeline   ? "it has sent neither 0/6 nor 0/7"
                     : *timeline ? "it has switched the timeline on"
                                 : "it has switched the timeline off");
}

std::size_t CountDifferences(const Json& wanted, const Json& line) {
  std::size_t count = 0;
  for (const auto& [field, value] : wanted.items()) {
    if (!Difference(Json{{field, value}}, line).empty()) ++count;
  }
  return count;
}

// A capturing host with one target.
class Capturing {
 public:
  Capturing(Trial& trial, const Rule& rule, const char* feature, TargetPlan plan)
      : target(trial, trial.Start(), std::move(plan)), adapter(trial), trial_(trial), rule_(rule) {
    if (feature != nullptr) adapter.Require(feature);
    adapter.on_event = [this](const Json& event) {
      if (events_.size() < kMaxEvents) events_.push_back(event);
    };
    target.own_captures = true;
    adapter.Ask(kHostSelectsWhenTold, kCapture);
    target.Handshake();
  }

  // Sends the directory, and echoes the selection of all its counters.
  void Declare(const CounterDirectory& directory) {
    trial_.Stake(kHostDirectories, "Told it to capture, and sent a counter directory.");
    target.SendDirectory(directory);
    trial_.Demand(
        kHostSelectsWhenTold, "a selection of every counter",
        [&] {
          const auto& asked = target.asked();
          return asked && !asked->Stops() &&
                 std::ranges::includes(AsSet(asked->uids), directory.Uids());
        },
        {}, [&] { return LastCommands(target); });
    trial_.Stake(kHostCaptures, "Echoed its selection.");
    target.Serve(50ms);
  }

  // Demands these lines among those of their kinds, in any order. `key` tells lines apart.
  void Expect(const std::vector<Json>& expected, const char* key) {
    const std::optional<Place> sent = target.link().last_write();
    std::set<Json> kinds;
    for (const Json& line : expected) kinds.insert(line["event"]);
    const auto all_came = [&] {
      std::erase_if(events_, [&](const Json& line) { return !kinds.contains(line["event"]); });
      return events_.size() >= expected.size();
    };
    trial_.WaitFor(all_came, trial_.Timeout(Trial::kPatience));
    for (const Json& wanted : expected) {
      const auto same = [&](const Json& line) { return Difference(wanted, line).empty(); };
      if (const auto found = std::ranges::find_if(events_, same); found != events_.end()) {
        events_.erase(found);
        continue;
      }
      const Json identity{{"event", wanted["event"]}, {key, wanted[key]}};
      auto near = std::ranges::find_if(
          events_, [&](const Json& line) { return Difference(identity, line).empty(); });
      // The key itself may be what is wrong, if the line has enough else to tell it by.
      if (near == events_.end() && wanted.size() > 3) {
        near = std::ranges::find_if(
            events_, [&](const Json& line) { return CountDifferences(wanted, line) == 1; });
      }
      trial_.FailAndEnd(rule_, {"it to report " + wanted.dump(),
                                near != events_.end() ? Difference(wanted, *near)
                                                      : "It reported nothing like that.",
                                sent});
    }
    trial_.findings().Exercise(rule_);
  }

  void ExpectValues(const CounterDirectory& directory, std::uint64_t time,
                    const std::vector<CounterValue>& values, std::vector<Json>& lines) const {
    for (const auto& [uid, value] : values) {
      const CounterRecord& counter = *directory.Find(uid);
      lines.push_back({{"event", "value"},
                       {"name", counter.name},
                       {"core", uid - counter.first_uid},
                       {"timestamp", time},
                       {"value", value}});
      if (adapter.Supports("uids")) lines.back()["uid"] = uid;
    }
  }

  FakeTarget target;
  Adapter adapter;

 private:
  static constexpr std::size_t kMaxEvents = 10'000;

  Trial& trial_;
  const Rule& rule_;
  std::list<Json> events_;
};

void CapturesWhenTold(Trial& trial) {
  FakeTarget target(trial, trial.Start());
  Adapter adapter(trial);
  target.PlaySession();
  const auto selected = [&] { return target.asked() && !target.asked()->Stops(); };
  trial.Stake(kHostSelectsWhenTold, "Told it to capture, with a target connected.");
  adapter.Ask(kHostSelectsWhenTold, kCapture);
  trial.Demand(
      kHostSelectsWhenTold, "a selection of every counter, with the timeline on",
      [&] {
        return selected() &&
               std::ranges::includes(AsSet(target.asked()->uids), PlainDirectory().Uids()) &&
               target.timeline_asked().value_or(true);
      },
      {}, [&] { return LastCommands(target); });
  target.Serve(50ms);
  trial.Stake(kHostSelectsWhenTold, "Told it to stop.");
  adapter.Ask(kHostSelectsWhenTold, Json::object_t{{"op", "stop"}});
  trial.Demand(
      kHostSelectsWhenTold, "a selection that stops the captures, and 0/7",
      [&] { return !selected() && !target.timeline_asked().value_or(true); }, {},
      [&] { return LastCommands(target); });
}

void CheckCaptures(Trial& trial, Capturing& host, const CounterDirectory& directory,
                   const std::string& after) {
  host.Declare(directory);
  trial.Stake(kHostCaptures, "Sent two captures" + after + ".");
  std::vector<Json> lines;
  for (int i = 0; i < 2; ++i) {
    const PeriodicCapture capture = host.target.SendCapture();
    host.ExpectValues(directory, capture.timestamp, capture.values, lines);
  }
  host.Expect(lines, "value");
}

void ValuesAreDecoded(Trial& trial) {
  Capturing host(trial, kHostDecodesValues, "values", {});
  CheckCaptures(trial, host, RichDirectory(), "");
  trial.Stake(kHostCaptures, "Sent captures before and after a job.");
  std::vector<Json> lines;
  for (const JobCapture& capture : host.target.SendJobCaptures()) {
    host.ExpectValues(RichDirectory(), capture.timestamp, capture.values, lines);
  }
  host.Expect(lines, "value");
}

void ValuesFollowTheLatestDirectory(Trial& trial) {
  Capturing host(trial, kHostDecodesValues, "values", {});
  CheckCaptures(trial, host, PlainDirectory(), "");
  CheckCaptures(trial, host, OtherDirectory(), " after replacing the directory");
}

void PlainValuesAreDecoded(Trial& trial) {
  Capturing host(trial, kHostDecodesValues, "values", {});
  CheckCaptures(trial, host, PlainDirectory(), "");
}

void JoinedValuesAreDecoded(Trial& trial) {
  trial.Unless({&kHostJoinedPackets, PlainValuesAreDecoded, {&kHostDecodesValues, &kHostCaptures}});
  Capturing host(trial, kHostJoinedPackets, "values", {});
  host.Declare(PlainDirectory());
  trial.Stake(kHostJoinedPackets, "Sent three captures in one write.");
  Bytes joined;
  std::vector<Json> lines;
  for (int i = 0; i < 3; ++i) {
    const PeriodicCapture capture{host.target.Timestamp(), host.target.Values()};
    std::ranges::copy(host.target.Encode(capture), std::back_inserter(joined));
    host.ExpectValues(PlainDirectory(), capture.timestamp, capture.values, lines);
  }
  host.target.Send(joined);
  host.Expect(lines, "value");
}

void EachTargetKeepsItsDirectory(Trial& trial) {
  trial.Unless(
      {&kHostSeveralTargets, PlainValuesAreDecoded, {&kHostDecodesValues, &kHostCaptures}});
  Capturing host(trial, kHostSeveralTargets, "values", {});
  host.Declare(PlainDirectory());
  trial.Stake(kHostSeveralTargets,
              "A second target declared other counters, and the first sent a capture.");
  TargetPlan plan{.directory = OtherDirectory()};
  ++plan.metadata.pid;
  FakeTarget second(trial, ConnectAgain(trial, kHostSeveralTargets), plan);
  second.Handshake(kHostSeveralTargets);
  second.SendDirectory();
  second.ExpectAccepted(kHostSeveralTargets, 200ms);
  const PeriodicCapture capture = host.target.SendCapture();
  std::vector<Json> lines;
  host.ExpectValues(PlainDirectory(), capture.timestamp, capture.values, lines);
  host.Expect(lines, "value");
}

// What goes wrong before the decoding is the byte order's fault, if `plain` is free of it.
void BlameByteOrder(Trial& trial, void (*plain)(Trial&)) {
  const RuleList rules{&kHostAcknowledges,  &kHostDirectories,       &kHostCaptures,
                       &kHostTimeline,      &kHostSelectsWhenTold,   &kHostWellFormed,
                       &kHostKnownCommands, &kHostAcknowledgesFirst, &kHostDeclaredUids};
  trial.Unless({&kHostBigEndian, plain, rules});
  trial.findings().Blame(rules, kHostBigEndian);
}

void BigEndianValuesAreDecoded(Trial& trial) {
  BlameByteOrder(trial, ValuesAreDecoded);
  Capturing host(trial, kHostDecodesValues, "values", {.order = ByteOrder::kBig});
  CheckCaptures(trial, host, RichDirectory(), " in big-endian order");
}

void CheckRecords(Trial& trial, TargetPlan plan, const std::string& how) {
  const CounterDirectory directory = RichDirectory();
  Capturing host(trial, kHostDecodesDirectory, "directory", std::move(plan));
  host.Declare(directory);
  trial.findings().set_context("Sent a counter directory" + how + ".");
  std::vector<Json> lines;
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) {
      lines.push_back(DescribeCounter(directory, category, counter));
      lines.back()["event"] = "counter";
    }
  }
  host.Expect(lines, "name");
}

void DirectoryIsDecoded(Trial& trial) { CheckRecords(trial, {}, ""); }

void ReorderedDirectoryIsDecoded(Trial& trial) {
  CheckRecords(trial, {.directory_layout = ShuffledRichLayout()},
               " with its parts in another order");
}

void BigEndianDirectoryIsDecoded(Trial& trial) {
  BlameByteOrder(trial, DirectoryIsDecoded);
  CheckRecords(trial, {.order = ByteOrder::kBig}, " in big-endian order");
}

void CheckMessages(Trial& trial, TargetPlan plan, const std::string& how,
                   const Rule& accepts = kHostTimeline,
                   const Rule& decodes = kHostDecodesTimeline) {
  Capturing host(trial, decodes, "timeline", std::move(plan));
  host.Declare(PlainDirectory());
  trial.Stake(accepts, "Sent a timeline " + how + ".");
  std::vector<Json> lines;
  for (const TimelineMessage& message : host.target.SendTimeline().messages) {
    lines.push_back(DescribeMessage(message));
  }
  host.Expect(lines, "guid");
}

template <std::uint8_t ThreadIdSize>
void TimelineIsDecoded(Trial& trial) {
  CheckMessages(trial, {.timeline = StandardTimelineDirectory(ThreadIdSize)},
                fmt::format("with thread ids of {} bytes", ThreadIdSize));
}

void BigEndianTimelineIsDecoded(Trial& trial) {
  BlameByteOrder(trial, TimelineIsDecoded<4>);
  CheckMessages(trial, {.order = ByteOrder::kBig}, "in big-endian order");
}

// A host that throws the short directory away stays connected, and loses every message.
void TimelineIsDecodedByTheShortDirectory(Trial& trial) {
  trial.Unless(
      {&kHostShortDirectory, TimelineIsDecoded<4>, {&kHostDecodesTimeline, &kHostTimeline}});
  CheckMessages(trial, {.timeline_layout = {.short_end = true}},
                "whose directory is 4 bytes short, as Arm NN's is", kHostShortDirectory,
                kHostShortDirectory);
}

}  // namespace

std::vector<Case> HostDecodingCases() {
  return {
      AdapterCase("host-told-to-capture", "Tell the host to capture, and to stop.",
                  {&kHostSelectsWhenTold}, CapturesWhenTold, 1s),
      AdapterCase("host-values", "Send periodic and per-job values.",
                  {&kHostDecodesValues, &kHostCaptures, &kHostSelectsWhenTold}, ValuesAreDecoded),
      AdapterCase("host-values-replaced", "Send values before and after a new directory.",
                  {&kHostDecodesValues}, ValuesFollowTheLatestDirectory),
      AdapterCase("host-values-big-endian", "Send values in big-endian order.",
                  {&kHostDecodesValues}, BigEndianValuesAreDecoded),
      AdapterCase("host-values-joined", "Send several captures in one write.",
                  {&kHostJoinedPackets}, JoinedValuesAreDecoded),
      AdapterCase("host-values-two-targets", "Send values while another target has other counters.",
                  {&kHostSeveralTargets}, EachTargetKeepsItsDirectory),
      AdapterCase("host-records", "Send counter records of every kind.", {&kHostDecodesDirectory},
                  DirectoryIsDecoded),
      AdapterCase("host-records-reordered", "Send the records' parts in another order.",
                  {&kHostDecodesDirectory}, ReorderedDirectoryIsDecoded),
      AdapterCase("host-records-big-endian", "Send the records in big-endian order.",
                  {&kHostDecodesDirectory}, BigEndianDirectoryIsDecoded),
      AdapterCase("host-messages", "Send timeline messages of every kind.", {&kHostDecodesTimeline},
                  TimelineIsDecoded<4>),
      AdapterCase("host-messages-wide", "Send them with thread ids of 8 bytes.",
                  {&kHostDecodesTimeline}, TimelineIsDecoded<8>),
      AdapterCase("host-messages-big-endian", "Send them in big-endian order.",
                  {&kHostDecodesTimeline}, BigEndianTimelineIsDecoded),
      AdapterCase("host-messages-short", "Send them after Arm NN's short directory.",
                  {&kHostShortDirectory}, TimelineIsDecodedByTheShortDirectory),
  };
}

}  // namespace pipecheck::conformance
