#include "conformance/scenario/step_reader.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "conformance/scenario/declarations.h"
#include "conformance/scenario/ledger_requests.h"
#include "conformance/scenario/packet_pattern.h"
#include "conformance/scenario/read_expectation.h"
#include "conformance/scenario/suggest.h"
#include "conformance/walk/sample_target.h"
#include "conformance/walk/walk_builder.h"
#include "reference/trace/record_json.h"
#include "reference/trace/text.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance::scenario {
namespace {

constexpr std::size_t kMostBytesSent = std::size_t{32} << 20;
constexpr std::size_t kMostConnections = 4096;

[[noreturn]] void RefuseStep(const Node& name, Side side) {
  const bool target = side == Side::kTarget;
  if (FindForm(name.text, target ? Side::kHost : Side::kTarget) != nullptr) {
    name.Refuse(fmt::format("{} is a step for testing a {}.{}", name.text,
                            target ? "host" : "target",
                            target ? " For that, write \"side: host\" above the steps." : ""));
  }
  std::vector<std::string> names;
  for (const StepForm& form : StepForms()) {
    if (form.side == side) names.push_back(form.name);
  }
  const bool lacks_space = name.text.find(':') != std::string::npos;
  name.Refuse(
      fmt::format("There is no step {}.{}", Quoted(name.text),
                  lacks_space ? " Put a space after the colon." : Suggest(name.text, names)));
}

struct ParsedStep {
  const StepForm& form;
  Arguments arguments;
};

// Its keys may stand inside its value, or beside its name.
ParsedStep ParseStep(const Node& item, Side side) {
  if (!item.is_scalar() && item.keys.empty()) item.RefuseFor("a step, such as acknowledge");
  const auto is_step = [&](const NodeRef& key) { return FindForm(key->text, side) != nullptr; };
  const auto named = std::ranges::find_if(item.keys, is_step);
  const Node& name = item.is_scalar() ? item : named != item.keys.end() ? **named : *item.keys[0];
  const StepForm* const form = FindForm(name.text, side);
  if (form == nullptr) RefuseStep(name, side);
  ParsedStep step{*form, {name, form->name, form->keys}};
  for (std::size_t i = 0; i < item.keys.size(); ++i) {
    const Node& key = *item.keys[i];
    const Node& value = *item.items[i];
    if (&key != &name) {
      if (is_step(item.keys[i]) && std::ranges::count(form->keys, key.text, &Key::name) == 0)
        key.Refuse(key.text + " is a step of its own, so its line must begin with a dash.");
      step.arguments.Add(key, value);
    } else if (value.is_map() && form->name != "send" && form->name != "request") {
      for (std::size_t k = 0; k < value.keys.size(); ++k)
        step.arguments.Add(*value.keys[k], *value.items[k]);
    } else if (value.kind != Node::Kind::kNull) {
      if (form->main.empty())
        value.RefuseFor("nothing after " + form->name + ", or keys in braces");
      step.arguments.Add(form->main, value);
    }
  }
  return step;
}

Cuts ReadCuts(const Arguments& given) {
  Cuts cuts;
  if (!given.Has("cuts")) return cuts;
  for (const Node* item : ItemsOf(given.Get("cuts"))) {
    const std::size_t cut = ReadWhole(*item, kMaxBodySize + kHeaderSize);
    if (cut <= (cuts.empty() ? 0 : cuts.back())) item->RefuseFor("ascending offsets, from 1 on");
    cuts.push_back(cut);
  }
  return cuts;
}

std::optional<Duration> ReadLimit(const Arguments& given) {
  return given.Has("within") ? std::optional(given.Time("within")) : std::nullopt;
}

class StepReader {
 public:
  StepReader(const CounterDirectory* counters, Scenario& scenario) : scenario_(scenario) {
    if (counters != nullptr && target_) listed_ = *counters;
  }

  void ReadAll(const Node& steps) {
    Size size;
    Measure(steps, 1, size);
    ReadList(steps);
    scenario_.several_connections = numbers_.size() > 1;
  }

 private:
  struct Size {
    double steps = 0;
    double weight = 0;
  };

  // What the steps so far have done to one connection.
  struct Line {
    bool open = false;
    bool greeted = false;  // Acknowledged, or it has sent its metadata.
    bool stalled = false;
    bool probed = false;
    Encoder encoder{ByteOrder::kLittle};
    Declarations declarations{};
    std::vector<CounterDirectory> directories{};
  };

  // Refuses what is too much, before any of it is made.
  void Measure(const Node& steps, double times, Size& size) const {
    if (!steps.is_list() || steps.items.empty())
      steps.RefuseFor("a list of steps, each on a line that begins with a dash");
    for (const NodeRef& item : steps.items) {
      const ParsedStep step = ParseStep(*item, scenario_.side);
      if (step.form.name == "repeat") {
        const std::uint64_t more = step.arguments.Whole("times", kMaxSteps);
        if (more == 0) step.arguments.Get("times").RefuseFor("at least 1");
        Measure(step.arguments.Get("steps"), times * static_cast<double>(more), size);
        continue;
      }
      size.steps += times;
      size.weight += times * static_cast<double>(item->weight);
      if (size.steps <= kMaxSteps && size.weight <= kMaxWeight) continue;
      item->Refuse(fmt::format("With its repeats, the scenario has over {} steps or {} MiB.",
                               kMaxSteps, kMaxWeight >> 20));
    }
  }

  void ReadList(const Node& steps) {
    for (const NodeRef& item : steps.items) {
      const ParsedStep step = ParseStep(*item, scenario_.side);
      if (step.form.name != "repeat") {
        Read(step.form, step.arguments);
        continue;
      }
      for (auto left = step.arguments.Whole("times", kMaxSteps); left > 0; --left)
        ReadList(step.arguments.Get("steps"));
    }
  }

  void Read(const StepForm& form, const Arguments& given) {
    const std::string& name = form.name;
    if (ended_) given.place().Refuse("No step can follow end.");
    TurnTo(given);
    entry_ = {{.wait = static_cast<Wait>(given.Word("wait", static_cast<std::size_t>(form.wait))),
               .connection = number_,
               .line = given.place().line}};
    if (given.Has("if")) entry_.condition = static_cast<Need>(given.Word("if", 0));
    if (name == "expect") {
      Expect(given);
    } else if (name == "pause") {
      entry_.step.action = PauseStep{Spend(given.Time("for"), given)};
    } else if (name == "run") {
      SetTask({CommandTask{given.Text("command"), ReadLimit(given)}});
    } else if (name == "request") {
      Request(given);
    } else if (name == "require") {
      for (const std::size_t need : given.Words("features"))
        entry_.required.push_back(static_cast<Need>(need));
      if (entry_.required.empty()) given.place().Refuse("require names nothing.");
    } else if (name == "limit") {
      entry_.step.action = LimitStep{};
    } else if (name == "look") {
      entry_.step.action = LookStep{static_cast<LookStep::Since>(given.Word("after", 0))};
    } else if (name == "end") {
      entry_.step.action = EndStep{};
      ended_ = true;
    } else if (name == "connect") {
      Connect(given);
    } else {
      ReadOnConnection(name, given);
    }
    scenario_.entries.push_back(std::move(entry_));
  }

  void ReadOnConnection(const std::string& name, const Arguments& given) {
    if (!target_ && !line().open) {
      line() = {.open = true};
      scenario_.entries.push_back({{.action = ConnectStep{.manner = Manner{}},
                                    .wait = Wait::kNothing,
                                    .handshake = true,
                                    .connection = number_,
                                    .line = entry_.step.line}});
    }
    Action& action = entry_.step.action;
    if (name == "stall" || name == "resume") {
      line().stalled = name == "stall";
      action = line().stalled ? Action{StallStep{}} : Action{ResumeStep{}};
    } else if (name == "hang_up") {
      action = HangUpStep{target_ && given.Flag("for_good")};
      line().open = line().stalled = false;
    } else if (name == "sip") {
      action = SipStep{};
    } else if (name == "await_events") {
      action = AwaitEventsStep{given.Time("within", AwaitEventsStep{}.patience)};
    } else if (name == "send") {
      SendAnything(given);
    } else if (target_) {
      Command(name, given);
    } else {
      PlayTarget(name, given);
    }
  }

  void TurnTo(const Arguments& given) {
    if (given.Has("connection")) {
      // The steps before the first name were on a connection without one.
      if (numbers_.empty() && !lines_.empty() && !target_) numbers_[""] = 0;
      number_ = numbers_.try_emplace(given.Text("connection"), numbers_.size()).first->second;
      if (number_ >= kMostConnections)
        given.place().Refuse(fmt::format("There are over {} connections.", kMostConnections));
    }
    if (target_) lines_.try_emplace(number_, Line{.open = true});
  }

  Line& line() { return lines_[number_]; }

  Duration Spend(Duration time, const Arguments& given) {
    spent_ += time;
    if (spent_ > kLongestWait)
      given.place().Refuse("The scenario's pauses add up to over " + TimeText(kLongestWait) + ".");
    scenario_.usual_length = spent_;
    return time;
  }

  void SetTask(Task task, Duration length = {}) {
    entry_.step.action = ScenarioStep{std::make_shared<const Task>(std::move(task)), length};
  }

  void NeedAdapter() {
    if (scenario_.adapter_line == 0) scenario_.adapter_line = entry_.step.line;
  }

  // Where the counters are known before the program runs.
  void CheckName(const CounterName& name, const Node& node) {
    if (name.uid) return;
    if (target_) {
      CounterName on_any_core = name;
      on_any_core.core.reset();
      if (listed_ && FindCounter(on_any_core, *listed_).uids.empty() &&
          !registered_.contains(name.name))
        node.Refuse(WhyNotFound(on_any_core, *listed_));
      return;
    }
    const std::vector<CounterDirectory>& all = line().directories;
    const auto has_it = [&](const auto& each) { return !FindCounter(name, each).uids.empty(); };
    if (!line().probed && std::none_of(all.rbegin(), all.rend(), has_it))
      node.Refuse(WhyNotFound(name, all.empty() ? CounterDirectory{} : all.back()));
  }

  void Expect(const Arguments& given) {
    using enum Expectation::Kind;
    Expectation expectation = ReadExpectation(given, scenario_.side);
    const Expectation::Kind kind = expectation.kind;
    if (kind != kAlive && kind != kCommand && kind != kLine) {
      if (!lines_.contains(number_)) given.place().Refuse("No target has connected yet.");
      if (line().stalled)
        given.place().Refuse("Nothing is read during a stall. Put resume before this step.");
    }
    for (const CounterName& name : expectation.counters) CheckName(name, given.place());
    if (kind == kLine || (!target_ && (kind == kTotal || kind == kLevel))) NeedAdapter();
    const Duration length = Spend(expectation.hold, given);
    SetTask({std::move(expectation)}, length);
    scenario_.expectations.push_back(entry_.step);
  }

  void Request(const Arguments& given) {
    const Node& node = given.Get("json");
    nlohmann::json request = JsonOf(node);
    if (node.is_scalar()) request = {{"op", request}};
    if (!request.is_object() || !request.value("op", nlohmann::json()).is_string())
      node.RefuseFor("a request with an op, such as {op: infer, count: 10}");
    // The adapter protocol writes 64-bit values as strings.
    if (request["op"] == "job" && request.value("object_id", nlohmann::json()).is_number_unsigned())
      request["object_id"] = request["object_id"].dump();
    if (const Node* category = node.Find("category"), *name = node.Find("name");
        category != nullptr && name != nullptr && request["op"] == "add_counter")
      registered_.insert({name->text, category->text + "/" + name->text});
    NeedAdapter();
    const bool is_followed = requests_.Take(request);
    if (!is_followed) return SetTask({OwnRequest{request.dump(), ReadLimit(given)}});
    scenario_.tells_host = scenario_.tells_host || request["op"] == "capture";
    entry_.step.action = RequestStep{request.dump()};
  }

  void Connect(const Arguments& given) {
    if (target_) {
      entry_.step.action = ConnectStep{given.Time("within", tolerance::kAnswer.usual)};
      if (scenario_.entries.empty())
        given.place().Refuse("The first connection is there already. Begin with acknowledge.");
      line() = {.open = true};
      return;
    }
    if (line().open) {
      given.place().Refuse(
          "This target is connected already. For a further one, give it a name, as in "
          "connect: {connection: second}.");
    }
    const Duration least =
        given.Time("least_period", Manner{}.least_period, std::chrono::microseconds(UINT32_MAX));
    const Manner manner{
        .seed = static_cast<std::uint32_t>(given.Whole("seed", UINT32_MAX, 0)),
        .least_period = std::chrono::duration_cast<std::chrono::microseconds>(least),
        .ahead = given.Time("ahead", {}, Duration::max()),
        .timeline_off = given.Flag("timeline_off"),
        .strays = given.Flag("strays")};
    entry_.step.action =
        ConnectStep{.manner = given.Flag("answers", true) ? std::optional(manner) : std::nullopt};
    entry_.step.handshake = true;
    const bool big = given.Word("byte_order", 0) == 1;
    line() = {.open = true, .encoder = Encoder(big ? ByteOrder::kBig : ByteOrder::kLittle)};
  }

  SendStep SendOptions(const Arguments& given) {
    constexpr Duration kUsualGap = 20ms;
    SendStep send{.cuts = ReadCuts(given),
                  .joined = given.Flag("joined"),
                  .unfinished = given.Flag("unfinished"),
                  .faulty = given.Flag("faulty")};
    send.pause = given.Time("gap", send.cuts.empty() ? 0s : kUsualGap);
    Spend(send.pause * std::ssize(send.cuts), given);
    if (send.unfinished && send.cuts.empty()) given.place().Refuse("unfinished needs cuts.");
    if (!line().open)
      given.place().Refuse("The connection is closed. Put connect before this step.");
    return send;
  }

  void SendBytes(Bytes bytes, const Arguments& given) {
    SendStep send = SendOptions(given);
    if (!send.cuts.empty() && send.cuts.back() >= bytes.size())
      given.Get("cuts").Refuse(fmt::format("The packet has only {} bytes.", bytes.size()));
    bytes_sent_ += bytes.size();
    if (bytes_sent_ > kMostBytesSent)
      given.place().Refuse(fmt::format("The scenario sends over {} MiB.", kMostBytesSent >> 20));
    send.bytes = std::move(bytes);
    entry_.step.action = std::move(send);
  }

  void Send(const Packet& packet, const Arguments& given, const Layout& layout = {}) {
    try {
      SendBytes(line().encoder.Encode(packet, layout), given);
    } catch (const std::invalid_argument& error) {
      given.place().Refuse(fmt::format("This packet can't be encoded: {}.", error.what()));
    }
    const bool greets = target_ ? std::holds_alternative<Acknowledgement>(packet)
                                : std::holds_alternative<Metadata>(packet);
    line().greeted = line().greeted || greets;
    if (const auto* const directory = std::get_if<CounterDirectory>(&packet))
      line().directories.push_back(*directory);
    if (!target_) return;
    entry_.command = packet;
    entry_.layout = layout;
    entry_.step.handshake = greets && !acknowledged_;
    acknowledged_ = acknowledged_ || greets;
  }

  void SendAnything(const Arguments& given) {
    const Node& node = given.Get("packet");
    const Node* const type = node.Find("type");
    if (type == nullptr) {
      const Node* const hex = node.keys.size() == 1 ? node.Find("hex") : nullptr;
      if (hex == nullptr) node.RefuseFor("a packet with its type, or {hex: BYTES} alone");
      std::optional<Bytes> bytes = trace::FromHex(trace::Trim(ReadText(*hex)));
      if (!bytes || bytes->empty()) hex->RefuseFor("pairs of hex digits");
      line().greeted = line().greeted || !target_;
      return SendBytes(std::move(*bytes), given);
    }
    const std::vector<std::string> names = AllPacketNames();
    if (std::ranges::count(names, ReadText(*type)) == 0)
      type->Refuse(
          fmt::format("There is no packet {}.{}", Quoted(type->text), Suggest(type->text, names)));
    CheckFieldNames(type->text, node, {"layout"});
    trace::Record record;
    try {
      record = trace::FromJsonLine(JsonOf(node).dump());
    } catch (const std::runtime_error& error) {
      node.Refuse(fmt::format("In this packet, {}.", error.what()));
    }
    if (!record.original.empty()) node.Refuse("Give the original bytes as {hex: BYTES}.");
    Send(std::get<Packet>(record.content), given, record.layout);
  }

  void Command(const std::string& name, const Arguments& given) {
    static const std::map<std::string, Packet> kCommands{
        {"acknowledge", Acknowledgement{}},        {"stop", PeriodicSelection{.empty = true}},
        {"stop_job", JobSelection{.empty = true}}, {"request_directory", DirectoryRequest{}},
        {"activate_timeline", ActivateTimeline{}}, {"deactivate_timeline", DeactivateTimeline{}}};
    if (kCommands.contains(name)) return Send(kCommands.at(name), given);
    if (name == "select_job")
      return Select(JobSelection{given.Whole("object_id", UINT64_MAX)}, given);
    const Duration period =
        given.Time("period", kUsualPeriod, std::chrono::microseconds(UINT32_MAX));
    if (period % 1us != 0s) given.Get("period").RefuseFor("whole microseconds");
    entry_.usual_period = !given.Has("period");
    Select(PeriodicSelection{std::chrono::duration_cast<std::chrono::microseconds>(period)}, given);
  }

  void Select(const Packet& selection, const Arguments& given) {
    constexpr std::size_t kAll = 65536;
    if (given.Has("any") && given.Has("counters"))
      given.place().Refuse("Give counters or any, not both.");
    if (given.Has("any")) {
      entry_.any = given.Whole("any", kAll);
    } else if (const Node& node = given.Get("counters"); node.text == "all" && !node.quoted) {
      entry_.any = kAll;
    }
    NamedSelection named{selection};
    std::vector<Uid> uids;
    for (const Node* item :
         entry_.any ? std::vector<const Node*>{} : ItemsOf(given.Get("counters"))) {
      const CounterName& name = named.counters.emplace_back(ReadCounter(*item));
      CheckName(name, *item);
      if (name.uid) uids.push_back(*name.uid);
    }
    if (!entry_.any && uids.size() == named.counters.size())
      return Send(WithUids(selection, std::move(uids)), given);
    if (!line().greeted) {
      given.place().Refuse(
          "A target declares its counters once it is acknowledged. Put acknowledge before this "
          "step, or give uids in place of names.");
    }
    named.send = SendOptions(given);
    if (!entry_.any) return SetTask({std::move(named)});
    entry_.command = selection;
    entry_.step.action = std::move(named.send);
  }

  void PlayTarget(const std::string& name, const Arguments& given) {
    if (name == "metadata") {
      Metadata metadata = SampleMetadata();
      metadata.pid = given.Whole("pid", UINT32_MAX, metadata.pid);
      metadata.max_data_length =
          given.Whole("max_data_length", UINT32_MAX, metadata.max_data_length);
      metadata.info = given.Text("info", metadata.info);
      metadata.process_name = given.Text("process_name", metadata.process_name);
      metadata.hardware_version = given.Text("hardware_version", metadata.hardware_version);
      metadata.software_version = given.Text("software_version", metadata.software_version);
      return Send(metadata, given);
    }
    if (!line().greeted) {
      given.place().Refuse(fmt::format("{} with its metadata. Put metadata before this step.",
                                       given.Has("connection")
                                           ? "The connection " + Quoted(given.Text("connection")) +
                                                 " is a new target, which begins"
                                           : "A target begins"));
    }
    if (name == "declare") return Send(line().declarations.Read(given.Get("counters")), given);
    if (name == "serve") return Serve(given);
    if (name == "flood") return void(entry_.step.action = FloodStep{});
    entry_.step.action = ProbeStep{given.Flag("joined")};
    line().probed = true;
  }

  void Serve(const Arguments& given) {
    constexpr std::uint32_t kMostSamples = 100'000;
    ServeStep serve{.patience = given.Time("within", ServeStep{}.patience),
                    .samples = static_cast<std::uint32_t>(given.Whole("samples", kMostSamples, 1)),
                    .cuts = ReadCuts(given),
                    .joined = given.Flag("joined"),
                    .jobs = given.Flag("jobs"),
                    .redeclares = given.Flag("redeclares")};
    const auto add = [&](const CounterName& name, const Node& place, const Node& value) {
      const CounterDirectory none;
      const CounterDirectory& latest =
          line().directories.empty() ? none : line().directories.back();
      const std::vector<Uid> uids = FindCounter(name, latest).uids;
      if (uids.empty()) place.Refuse(WhyNotFound(name, latest));
      bytes_sent_ += uids.size() * sizeof(CounterValue);
      if (bytes_sent_ > kMostBytesSent)
        place.Refuse(fmt::format("The scenario sends over {} MiB.", kMostBytesSent >> 20));
      const auto number = static_cast<std::uint32_t>(ReadWhole(value, UINT32_MAX));
      for (const Uid uid : uids) serve.values.push_back({uid, number});
    };
    if (given.Has("values")) {
      const Node& values = given.Get("values");
      if (values.items.empty()) values.RefuseFor("counters with values, such as {NPU/Cycles: 7}");
      for (std::size_t i = 0; i < values.items.size(); ++i) {
        const Node& item = *values.items[i];
        if (values.is_map()) {
          add({values.keys[i]->text}, *values.keys[i], item);
          continue;
        }
        const Arguments one = Arguments::Of(item, "A value", ValueKeys());
        add(ReadCounter(one), item, one.Get("value"));
      }
    }
    entry_.step.action = std::move(serve);
  }

  Scenario& scenario_;
  bool target_ = scenario_.side == Side::kTarget;
  std::optional<CounterDirectory> listed_;
  std::set<std::string> registered_;
  LedgerRequests requests_{scenario_.side};
  std::map<std::string, std::uint32_t> numbers_;
  std::map<std::uint32_t, Line> lines_;
  std::uint32_t number_ = 0;
  Entry entry_;
  Duration spent_{};
  std::size_t bytes_sent_ = 0;
  bool acknowledged_ = false;
  bool ended_ = false;
};

}  // namespace

void ReadSteps(const Node& steps, const CounterDirectory* counters, Scenario& scenario) {
  StepReader(counters, scenario).ReadAll(steps);
}

}  // namespace pipecheck::conformance::scenario
