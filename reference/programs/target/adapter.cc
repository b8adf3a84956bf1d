#include "reference/programs/target/adapter.h"

#include <atomic>
#include <charconv>
#include <istream>
#include <limits>
#include <map>
#include <ostream>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include <nlohmann/json.hpp>

namespace pipecheck::target {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kMaxLineSize = std::size_t{1} << 20;
constexpr std::uint16_t kMaxBurstThreads = 256;

// A JSON number or a decimal string, and 0 if absent.
template <typename T = std::uint64_t>
T Number(const Json& request, const std::string& key, T most = std::numeric_limits<T>::max()) {
  if (!request.contains(key)) return 0;
  const Json& field = request.at(key);
  const std::string text = field.is_number() ? field.dump() : field.get<std::string>();
  T value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size() || value > most) {
    throw std::runtime_error(key + " must be a whole number from 0 to " + std::to_string(most));
  }
  return value;
}

// An enum with the values 0 and 1, by name. The first if absent.
template <typename Enum>
Enum Choice(const Json& request, const std::string& key, const std::string& first,
            const std::string& second) {
  const std::string name = request.value(key, first);
  if (name != first && name != second) {
    throw std::runtime_error(key + " must be " + first + " or " + second);
  }
  return static_cast<Enum>(name == second);
}

template <typename T>
const T& Named(const std::map<std::string, T>& known, const std::string& kind,
               const std::string& name) {
  const auto found = known.find(name);
  if (found == known.end()) throw std::runtime_error("there is no " + kind + " named " + name);
  return found->second;
}

template <typename T>
T Accepted(T registration) {
  if (!registration.ok()) throw std::runtime_error(registration.error());
  return registration;
}

class Adapter {
 public:
  explicit Adapter(Profiler& profiler) : profiler_(profiler) {}

  // Throws the reason for a refusal.
  Json Answer(const Json& request) {
    Json answer = {{"ok", true}};
    const std::string op = request.at("op");
    const std::string name = request.value("name", "");
    const std::string counter_name = request.value("category", "") + "/" + name;
    if (op == "add_counter") {
      counters_[counter_name] = Accepted(profiler_.AddCounter(SpecOf(request)));
    } else if (op == "count" || op == "set") {
      const Counter counter = Named(counters_, "counter", counter_name);
      const auto change = op == "count" ? &Counter::Add : &Counter::Set;
      (counter.*change)(Number(request, "value"), Number(request, "core", counter.cores() - 1));
    } else if (op == "add_device") {
      devices_[name] =
          Accepted(profiler_.AddDevice({name, Number<std::uint16_t>(request, "cores")}));
    } else if (op == "add_set") {
      sets_[name] = Accepted(profiler_.AddSet({name, Number<std::uint16_t>(request, "count")}));
    } else if (op == "job") {
      profiler_.CaptureJob(Choice<JobPhase>(request, "phase", "before", "after"),
                           Number(request, "object_id"));
    } else if (op == "add_entity") {
      entities_[name] = profiler_.timeline().AddEntity({name, request.value("type", "")});
    } else if (op == "events") {
      answer["dropped"] =
          Burst(Named(entities_, "entity", request.value("entity", "")),
                Number(request, "threads", kMaxBurstThreads), Number(request, "count"));
    } else {
      throw std::runtime_error("unknown op " + op);
    }
    return answer;
  }

 private:
  CounterSpec SpecOf(const Json& request) const {
    return {.category = request.value("category", ""),
            .name = request.value("name", ""),
            .description = request.value("description", ""),
            .units = request.value("units", ""),
            .counter_class = Choice<CounterClass>(request, "class", "delta", "absolute"),
            .interpolation = Choice<Interpolation>(request, "interpolation", "linear", "step"),
            .multiplier = request.value("multiplier", 1.0),
            .device = Named(devices_, "device", request.value("device", "")),
            .set = Named(sets_, "set", request.value("set", ""))};
  }

  // Gives the number of events that will never be sent.
  std::uint64_t Burst(const EntityRef& entity, std::uint16_t thread_count, std::uint64_t count) {
    Timeline& timeline = profiler_.timeline();
    const EventClassRef tick = timeline.AddEventClass("tick");
    std::atomic<std::uint64_t> dropped = 0;
    std::vector<std::jthread> threads(thread_count);
    for (std::jthread& thread : threads) {
      thread = std::jthread([&] {
        for (std::uint64_t i = 0; i < count; ++i) {
          if (!timeline.Record(entity, tick)) ++dropped;
        }
      });
    }
    threads.clear();
    return dropped;
  }

  Profiler& profiler_;
  std::map<std::string, Counter> counters_;  // By "category/name".
  std::map<std::string, Device> devices_ = {{"", {}}};
  std::map<std::string, CounterSet> sets_ = {{"", {}}};
  std::map<std::string, EntityRef> entities_;
};

}  // namespace

void ServeAdapter(Profiler& profiler, std::istream& in, std::ostream& out) {
  const auto say = [&](const Json& line) {
    out << line.dump(-1, ' ', true, Json::error_handler_t::replace) << '\n' << std::flush;
  };
  say({{"adapter", 1}, {"supports", {"counters", "devices", "sets", "jobs", "timeline"}}});

  Adapter adapter(profiler);
  std::vector<char> buffer(kMaxLineSize + 1);
  while (in.getline(buffer.data(), static_cast<std::streamsize>(buffer.size()))) {
    const std::string_view line = buffer.data();
    if (line.find_first_not_of(" \t\r") == std::string_view::npos) continue;
    try {
      say(adapter.Answer(Json::parse(line)));
    } catch (const std::exception& error) {
      say({{"error", error.what()}});
    }
  }
  if (!in.eof()) throw std::runtime_error("an adapter request is longer than 1 MiB");
}

}  // namespace pipecheck::target
