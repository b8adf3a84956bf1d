#include "reference/programs/host/adapter.h"

#include <atomic>
#include <chrono>
#include <iostream>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>

#include <nlohmann/json.hpp>

#include "pipecheck/host/host.h"
#include "reference/programs/host/output.h"
#include "reference/trace/text.h"

namespace pipecheck::host_program {
namespace {

using Json = nlohmann::ordered_json;
using std::to_string;

constexpr std::size_t kLongestRequest = std::size_t{1} << 20;

const CaptureSettings kIdle{.counters = false, .timeline = false};

void Emit(const Json& line) {
  PrintLine(line.dump(-1, ' ', false, Json::error_handler_t::replace));
}

template <typename Record>
std::map<Uid, std::string> NamesOf(const std::vector<Record>& records) {
  std::map<Uid, std::string> names;
  for (const Record& record : records) names.emplace(record.uid, record.name);
  names[0].clear();
  return names;
}

class Reporter final : public PacketHandler, private MessageVisitor {
 public:
  explicit Reporter(const std::atomic<bool>& capturing) : capturing_(capturing) {}

  void OnPacket(const Delivery& delivery, HostSession& session) override {
    if (!capturing_) return;
    if (delivery.frame().type == PacketType::kTimelineMessages) return delivery.Visit(*this);
    const Packet& packet = delivery.packet();
    if (const auto* directory = std::get_if<CounterDirectory>(&packet)) Counters(*directory);
    if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) Values(*capture, session);
    if (const auto* capture = std::get_if<JobCapture>(&packet)) Values(*capture, session);
  }

  void OnLabel(const LabelView& label, MessagePlace /*place*/) override {
    Emit({{"event", "label"}, {"guid", to_string(label.guid)}, {"text", label.text}});
  }
  void OnEntity(const Entity& entity, MessagePlace /*place*/) override {
    Emit({{"event", "entity"}, {"guid", to_string(entity.guid)}});
  }
  void OnEventClass(const EventClass& event_class, MessagePlace /*place*/) override {
    Json line{{"event", "event_class"}, {"guid", to_string(event_class.guid)}};
    if (event_class.name) line["name"] = to_string(*event_class.name);
    Emit(line);
  }
  void OnRelationship(const Relationship& link, MessagePlace /*place*/) override {
    Emit({{"event", "relationship"},
          {"type", static_cast<std::uint32_t>(link.type)},
          {"guid", to_string(link.guid)},
          {"head", to_string(link.head)},
          {"tail", to_string(link.tail)},
          {"attribute", to_string(link.attribute)}});
  }
  void OnEvent(const Event& event, MessagePlace /*place*/) override {
    Emit({{"event", "event"},
          {"guid", to_string(event.guid)},
          {"timestamp", to_string(event.timestamp)},
          {"thread", to_string(event.thread)}});
  }

 private:
  static void Counters(const CounterDirectory& directory) {
    auto devices = NamesOf(directory.devices);
    auto sets = NamesOf(directory.sets);
    for (const CategoryRecord& category : directory.categories) {
      for (const CounterRecord& counter : category.counters) {
        Emit({{"event", "counter"},
              {"category", category.name},
              {"name", counter.name},
              {"description", counter.description},
              {"class", counter.counter_class == CounterClass::kDelta ? "delta" : "absolute"},
              {"interpolation", counter.interpolation == Interpolation::kStep ? "step" : "linear"},
              {"multiplier", counter.multiplier},
              {"units", counter.units},
              {"device", devices[counter.device]},
              {"set", sets[counter.set]},
              {"cores", counter.last_uid - counter.first_uid + 1}});
      }
    }
  }

  template <typename Capture>
  static void Values(const Capture& capture, const HostSession& session) {
    for (const CounterValue& pair : capture.values) {
      const std::optional<CounterInfo> counter = session.FindCounter(pair.uid);
      if (!counter) continue;
      Emit({{"event", "value"},
            {"name", counter->record->name},
            {"core", counter->core},
            {"uid", pair.uid},
            {"timestamp", to_string(capture.timestamp)},
            {"value", pair.value}});
    }
  }

  const std::atomic<bool>& capturing_;
};

CaptureSettings SettingsFor(std::string_view line) {
  if (line.size() > kLongestRequest) throw std::invalid_argument("the line is over 1 MiB");
  const Json request = Json::parse(line);
  const std::string op = request.at("op");
  if (op == "stop") return kIdle;
  if (op != "capture") throw std::invalid_argument("unknown op: " + op);
  CaptureSettings settings;
  if (request.contains("period_us")) {
    const Json& period = request.at("period_us");
    if (!period.is_number_integer()) throw std::invalid_argument("period_us is no whole number");
    settings.period = std::chrono::microseconds(period.get<std::int64_t>());
  }
  settings.Validate();
  return settings;
}

// Keeps no more of a line than it takes to see that it is too long.
bool ReadRequest(std::string& line) {
  line.clear();
  for (char letter = 0; std::cin.get(letter);) {
    if (letter == '\n') return true;
    if (line.size() <= kLongestRequest) line += letter;
  }
  return !line.empty();
}

}  // namespace

void RunAdapter(const Endpoint& endpoint) {
  std::cin.tie(nullptr);  // Reading would flush standard output behind PrintLine's back.
  std::atomic<bool> capturing = false;
  Host host({.session = {.capture = kIdle}, .on_session = [&](HostSession& session) {
               session.AddHandler(std::make_shared<Reporter>(capturing));
             }});
  host.Listen(endpoint);
  Emit({{"adapter", 1}, {"supports", {"values", "uids", "directory", "timeline"}}});
  for (std::string line; ReadRequest(line);) {
    if (trace::Trim(line).empty()) continue;
    try {
      const CaptureSettings settings = SettingsFor(line);
      capturing = settings.counters;
      host.SetCapture(settings);
      Emit({{"ok", true}});
    } catch (const std::exception& error) {
      Emit({{"error", error.what()}});
    }
  }
}

}  // namespace pipecheck::host_program
