#include "conformance/scenario/writer.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "conformance/scenario/declarations.h"
#include "conformance/scenario/ledger_requests.h"
#include "conformance/scenario/scenario.h"
#include "conformance/scenario/vocabulary.h"
#include "conformance/walk/sample_target.h"
#include "reference/trace/record_json.h"
#include "reference/trace/text.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance::scenario {
namespace {

using Value = nlohmann::ordered_json;

struct Written {
  std::string name{};
  Value keys = Value::object();
};

bool SurvivesYaml(const Value& value) {
  try {
    return JsonOf(*ParseYaml(FlowOf(value))) == nlohmann::json::parse(value.dump());
  } catch (const Mistake&) {
    return false;
  }
}

Value ValueOfName(const CounterName& name) {
  if (name.uid) return *name.uid;
  if (!name.device && !name.core) return name.name;
  Value value{{"name", name.name}};
  if (name.device) value["device"] = *name.device;
  if (name.set) value["set"] = *name.set;
  if (name.core) value["core"] = *name.core;
  return value;
}

// All cores of a counter, in their order, become its name alone.
Value NamesOfUids(const std::vector<Uid>& uids, const CounterDirectory* directory) {
  Value names = Value::array();
  for (auto at = uids.begin(); at != uids.end();) {
    CounterName name =
        directory != nullptr ? NameOfCounter(*at, *directory) : CounterName{.uid = *at};
    const std::vector<Uid> all = name.uid ? std::vector{*at} : FindCounter(name, *directory).uids;
    const bool is_whole =
        uids.end() - at >= std::ssize(all) && std::equal(all.begin(), all.end(), at);
    if (!is_whole) name.core = *at - all.front();
    names.push_back(ValueOfName(name));
    at += is_whole ? std::ssize(all) : 1;
  }
  return names;
}

// The counters, if `declare` gives the same directory back from them.
std::optional<Value> DeclarationOf(const CounterDirectory& directory) {
  Value counters = Value::array();
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters) {
      Value one{{"name", trace::EscapeBytes(category.name + "/" + counter.name)},
                {"uid", counter.first_uid},
                {"description", trace::EscapeBytes(counter.description)}};
      if (counter.counter_class != CounterClass::kDelta) one["class"] = "absolute";
      if (counter.interpolation != Interpolation::kLinear) one["interpolation"] = "step";
      if (counter.multiplier != 1) one["multiplier"] = counter.multiplier;
      if (!counter.units.empty()) one["units"] = trace::EscapeBytes(counter.units);
      const auto device = std::ranges::find(directory.devices, counter.device, &DeviceRecord::uid);
      if (device != directory.devices.end()) {
        one["device"] = trace::EscapeBytes(device->name);
        one["cores"] = device->cores;
      }
      counters.push_back(std::move(one));
    }
  }
  try {
    if (Declarations().Read(*ParseYaml(FlowOf(counters))) == directory) return counters;
  } catch (const Mistake&) {
    // It is one that only `send` can give.
  }
  return std::nullopt;
}

class StepWriter {
 public:
  explicit StepWriter(const Draft& draft) : draft_(draft), walk_(draft.walk) {
    std::set<std::uint32_t> numbers;
    for (const Step& step : walk_.steps) {
      if (step.on_connection()) numbers.insert(step.connection);
    }
    names_connections_ = numbers.size() > 1;
  }

  // Each may have several lines.
  std::vector<std::string> WriteAll() {
    for (std::size_t index = 0; index < walk_.steps.size(); ++index) {
      const Step& step = walk_.steps[index];
      if (!target_ && step.on_connection() && !sessions_.contains(step.connection)) Open(index);
      if (!step.Is<ConnectStep>() || target_) Add(WrittenOf(step), step);
      if (step.Is<HangUpStep>()) sessions_.erase(step.connection);
    }
    return std::move(texts_);
  }

 private:
  struct Session {
    ByteOrder order;
    Encoder encoder{order};
    Decoder decoder{Side::kTarget};
    bool greeted = false;
  };

  // A first header gives a target's byte order away.
  ByteOrder OrderFrom(std::size_t index) const {
    const std::uint32_t number = walk_.steps[index].connection;
    for (const Step& step : std::span(walk_.steps).subspan(index)) {
      if (step.connection != number || !step.Is<SendStep>()) continue;
      Framer framer;
      framer.Feed(step.bytes());
      framer.Next();
      return framer.order().value_or(ByteOrder::kLittle);
    }
    return ByteOrder::kLittle;
  }

  void Open(std::size_t index) {
    const Step& step = walk_.steps[index];
    const auto* const connect = step.As<ConnectStep>();
    const std::optional<Manner> manner = connect != nullptr ? connect->manner : std::nullopt;
    const ByteOrder order = OrderFrom(index);
    sessions_.emplace(step.connection, Session{order});
    Written written{"connect"};
    if (order == ByteOrder::kBig) written.keys["byte_order"] = "big";
    if (!manner) written.keys["answers"] = false;
    const Manner given = manner.value_or(Manner{});
    if (given.least_period != Manner{}.least_period)
      written.keys["least_period"] = TimeText(given.least_period);
    if (given.seed != 0) written.keys["seed"] = given.seed;
    if (given.ahead != Duration::zero()) written.keys["ahead"] = TimeText(given.ahead);
    if (given.timeline_off) written.keys["timeline_off"] = true;
    if (given.strays) written.keys["strays"] = true;
    Add(std::move(written), {.action = ConnectStep{},
                             .wait = connect != nullptr ? step.wait : Wait::kNothing,
                             .connection = step.connection});
  }

  Session& SessionOf(const Step& step) {
    return sessions_
        .try_emplace(step.connection,
                     Session{.order = walk_.order, .decoder = Decoder(Side::kHost)})
        .first->second;
  }

  void Add(Written written, const Step& step) {
    if (written.name.empty()) return;
    const StepForm* const form = FindForm(written.name, walk_.program);
    if (form == nullptr)
      throw std::runtime_error("the walk has a step for the other side: " + written.name);
    if (step.wait != form->wait)
      written.keys["wait"] = WaitWords()[static_cast<std::size_t>(step.wait)];
    if (names_connections_ && step.on_connection() && connection_ != step.connection) {
      written.keys["connection"] = step.connection;
      connection_ = step.connection;
    }
    const bool is_opaque = written.name == "send" || written.name == "request";
    const bool has_main = written.keys.contains(form->main);
    if (written.keys.empty()) return texts_.push_back("- " + written.name);
    if (!is_opaque && !(has_main && written.keys.size() == 1))
      return texts_.push_back(fmt::format("- {}: {}", written.name, FlowOf(written.keys)));
    std::string text = fmt::format("- {}: {}", written.name, FlowOf(written.keys[form->main]));
    for (auto key = written.keys.begin(); key != written.keys.end(); ++key) {
      if (key.key() != form->main) text += fmt::format("\n  {}: {}", key.key(), FlowOf(*key));
    }
    texts_.push_back(std::move(text));
  }

  Written WrittenOf(const Step& step) {
    const auto waits = [](const char* name, Duration time, Duration usual) {
      return time == usual ? Written{name} : Written{name, {{"within", TimeText(time)}}};
    };
    return std::visit(
        Overloaded{[&](const SendStep& send) { return OfSend(send, SessionOf(step)); },
                   [](const PauseStep& pause) {
                     return Written{"pause", {{"for", TimeText(pause.length)}}};
                   },
                   [&](const AwaitEventsStep& await) {
                     return waits("await_events", await.patience, AwaitEventsStep{}.patience);
                   },
                   [](const StallStep&) { return Written{"stall"}; },
                   [](const SipStep&) { return Written{"sip"}; },
                   [](const ResumeStep&) { return Written{"resume"}; },
                   [](const HangUpStep& hang_up) {
                     Written written{"hang_up"};
                     if (hang_up.for_good) written.keys["for_good"] = true;
                     return written;
                   },
                   [&](const ConnectStep& connect) {
                     sessions_.erase(step.connection);
                     return waits("connect", connect.patience, tolerance::kAnswer.usual);
                   },
                   [&](const RequestStep& request) { return OfRequest(request); },
                   [&](const ServeStep& serve) { return OfServe(serve); },
                   [](const ProbeStep& probe) {
                     return probe.joined ? Written{"probe", {{"joined", true}}} : Written{"probe"};
                   },
                   [](const LookStep& look) {
                     return Written{"look",
                                    {{"after", LookWords()[static_cast<std::size_t>(look.since)]}}};
                   },
                   [](const EndStep&) { return Written{"end"}; },
                   [](const FloodStep&) { return Written{"flood"}; },
                   [](const LimitStep&) { return Written{"limit"}; },
                   [](const ScenarioStep&) { return Written{}; }},
        step.action);
  }

  // The player passes over a request whose counter a shrunk walk no longer registers.
  Written OfRequest(const RequestStep& step) {
    const auto request = nlohmann::json::parse(step.json, nullptr, false);
    const bool has_op = request.is_object() && request.value("op", nlohmann::json()).is_string();
    const bool is_played = has_op && requests_.Take(request);
    return is_played ? Written{"request", {{"json", Value::parse(step.json)}}} : Written{};
  }

  static Written OfServe(const ServeStep& serve) {
    Written written{"serve"};
    if (serve.samples != 1) written.keys["samples"] = serve.samples;
    for (const auto& [uid, value] : serve.values)
      written.keys["values"].push_back({{"uid", uid}, {"value", value}});
    if (serve.jobs) written.keys["jobs"] = true;
    if (serve.redeclares) written.keys["redeclares"] = true;
    if (!serve.cuts.empty()) written.keys["cuts"] = serve.cuts;
    if (serve.joined) written.keys["joined"] = true;
    if (serve.patience != ServeStep{}.patience) written.keys["within"] = TimeText(serve.patience);
    return written;
  }

  Written OfSend(const SendStep& send, Session& session) {
    Written written = OfBytes(send.bytes, session);
    if (!send.cuts.empty()) {
      written.keys["cuts"] = send.cuts;
      written.keys["gap"] = TimeText(send.pause);
    }
    if (send.joined) written.keys["joined"] = true;
    if (send.faulty && !target_) written.keys["faulty"] = true;
    if (send.unfinished && !target_ && !send.cuts.empty()) written.keys["unfinished"] = true;
    return written;
  }

  Written OfBytes(const Bytes& bytes, Session& session) {
    Framer framer(session.order);
    framer.Feed(bytes);
    if (const std::optional<Frame> frame = framer.Next()) {
      Defects unwanted;
      Layout layout;
      const Packet packet = session.decoder.Decode(*frame, unwanted, &layout);
      for (const Layout& each : {Layout{}, layout}) {
        if (std::optional<Written> written = OfPacket(packet, each, bytes, session))
          return *written;
      }
    }
    session.greeted = session.greeted || !target_;
    return {"send", {{"packet", {{"hex", trace::ToHex(bytes)}}}}};
  }

  // Nothing unless a reader would make the same bytes of it.
  std::optional<Written> OfPacket(const Packet& packet, const Layout& layout, const Bytes& bytes,
                                  Session& session) {
    Encoder encoder = session.encoder;
    try {
      if (encoder.Encode(packet, layout) != bytes) return std::nullopt;
    } catch (const std::invalid_argument&) {
      return std::nullopt;
    }
    Written written = layout != Layout{} ? Written{}
                      : target_          ? OfCommand(packet, session)
                                         : OfTargetsPacket(packet, session);
    if (written.name.empty()) {
      const Value fields = Value::parse(trace::ToJsonLine({.content = packet, .layout = layout}));
      if (!SurvivesYaml(fields)) return std::nullopt;
      written = {"send", {{"packet", fields}}};
    }
    session.encoder = std::move(encoder);
    session.greeted = session.greeted || TypeOf(packet) == (target_ ? PacketType::kAcknowledgement
                                                                    : PacketType::kMetadata);
    return written;
  }

  Written OfCommand(const Packet& packet, const Session& session) const {
    const CounterDirectory* const directory =
        session.greeted && draft_.directory ? &*draft_.directory : nullptr;
    return std::visit(
        Overloaded{[](const Acknowledgement&) { return Written{"acknowledge"}; },
                   [](const DirectoryRequest&) { return Written{"request_directory"}; },
                   [](const ActivateTimeline&) { return Written{"activate_timeline"}; },
                   [](const DeactivateTimeline&) { return Written{"deactivate_timeline"}; },
                   [&](const PeriodicSelection& selection) {
                     if (selection.empty) return Written{"stop"};
                     return Written{"select",
                                    {{"counters", NamesOfUids(selection.uids, directory)},
                                     {"period", TimeText(selection.period)}}};
                   },
                   [&](const JobSelection& selection) {
                     if (selection.empty) return Written{"stop_job"};
                     return Written{"select_job",
                                    {{"counters", NamesOfUids(selection.uids, directory)},
                                     {"object_id", selection.object_id}}};
                   },
                   [](const auto&) { return Written{}; }},
        packet);
  }

  static Written OfTargetsPacket(const Packet& packet, const Session& session) {
    if (packet == Packet{SampleMetadata()}) return {"metadata"};
    const auto* const directory = std::get_if<CounterDirectory>(&packet);
    if (directory == nullptr || !session.greeted) return {};
    const std::optional<Value> counters = DeclarationOf(*directory);
    return counters ? Written{"declare", {{"counters", *counters}}} : Written{};
  }

  const Draft& draft_;
  const Walk& walk_;
  bool target_ = walk_.program == Side::kTarget;
  bool names_connections_ = false;
  std::optional<std::uint32_t> connection_;
  std::map<std::uint32_t, Session> sessions_;
  LedgerRequests requests_{walk_.program};
  std::vector<std::string> texts_;
};

std::string Indented(const std::string& text, const std::string& indent) {
  std::string lines = indent;
  for (const char c : text) lines += c == '\n' ? "\n" + indent : std::string(1, c);
  return lines + "\n";
}

// A few steps that come again and again are written once.
std::string WithRepeats(const std::vector<std::string>& steps) {
  constexpr std::ptrdiff_t kLongestRound = 8;
  constexpr std::ptrdiff_t kLeastSaved = 3;
  std::string text;
  for (auto at = steps.begin(); at != steps.end();) {
    std::ptrdiff_t length = 1;
    std::ptrdiff_t times = 1;
    for (std::ptrdiff_t round = 1; round <= kLongestRound && round <= steps.end() - at; ++round) {
      const std::ptrdiff_t again = (std::mismatch(at + round, steps.end(), at).second - at) / round;
      if (again * round < kLeastSaved || again * round <= (times - 1) * length) continue;
      length = round;
      times = again + 1;
    }
    if (times > 1) text += fmt::format("  - repeat: {}\n    steps:\n", times);
    for (const std::string& step : std::span(at, at + length))
      text += Indented(step, times > 1 ? "      " : "  ");
    at += length * times;
  }
  return text;
}

}  // namespace

std::string WriteScenario(const Draft& draft) {
  std::string text;
  for (const std::string& comment : draft.comments) text += "# " + trace::Printable(comment) + "\n";
  text += "title: " + FlowOf(trace::Printable(draft.title)) + "\n";
  if (draft.walk.program == Side::kHost) text += "side: host\n";
  if (!draft.rules.empty()) text += "rules: " + FlowOf(draft.rules) + "\n";
  if (draft.harmful) text += "harmful: true\n";
  text += "steps:\n" + WithRepeats(StepWriter(draft).WriteAll());
  ReadScenario("the scenario", text);
  return text;
}

}  // namespace pipecheck::conformance::scenario
