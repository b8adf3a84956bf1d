#include "conformance/cases/adapter.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include <fmt/format.h>

namespace pipecheck::conformance {
namespace {

std::string Shorten(std::string_view text) {
  constexpr std::size_t kShown = 120;
  return std::string(text.substr(0, kShown)) + (text.size() > kShown ? "..." : "");
}

std::string Show(const Json& value) {
  return Shorten(value.dump(-1, ' ', false, Json::error_handler_t::replace));
}

[[noreturn]] void Refuse(const std::string& problem, std::string_view line) {
  throw NoVerdict(fmt::format("The adapter {}: {}", problem, Shorten(line)));
}

Connection& StreamsOf(CaseRun& run) {
  Connection* const streams = run.subject().adapter();
  if (streams == nullptr) run.Abandon(Cause::kNeedsAdapter);
  return *streams;
}

std::optional<std::uint64_t> AsWholeNumber(const Json& value) {
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  if (value.is_number_integer() && value >= 0) return value.get<std::uint64_t>();
  if (!value.is_string()) return std::nullopt;
  const std::string_view digits = value.get_ref<const std::string&>();
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  return error == std::errc{} && end == digits.end() ? std::optional(number) : std::nullopt;
}

template <class Record>
std::string NameOfOwner(const std::vector<Record>& records, Uid uid) {
  const auto record = std::ranges::find(records, uid, &Record::uid);
  return uid == 0 || record == records.end() ? "" : record->name;
}

}  // namespace

Adapter::Adapter(CaseRun& run) : run_(run), streams_(StreamsOf(run)) {
  run_.on_pump = [this] { Exchange(); };
  if (!run_.WaitFor([&] { return greeted_; }, run_.FullPatience())) {
    throw NoVerdict(
        "The program never printed {\"adapter\": 1, \"supports\": [...]}. Was it started as an "
        "adapter, and does it flush each line?");
  }
}

void Adapter::Exchange() {
  if (!unsent_.empty()) {
    const ByteView bytes(reinterpret_cast<const std::uint8_t*>(unsent_.data()), unsent_.size());
    unsent_.erase(0, streams_.Write(bytes, {}).size);
  }
  std::array<std::uint8_t, std::size_t{64} << 10> buffer;
  const std::size_t size = streams_.Read(buffer, {}).size;
  bytes_read_ += size;
  if (bytes_read_ > kMaxBytesRead) {
    Refuse(fmt::format("wrote over {} MiB in one case", kMaxBytesRead >> 20), line_);
  }
  for (const std::uint8_t byte : std::span(buffer).first(size)) {
    if (byte == '\n') {
      OnLine(std::exchange(line_, {}));
    } else if (line_ += static_cast<char>(byte); line_.size() > kMaxLine) {
      Refuse("wrote a line of over 1 MiB", line_);
    }
  }
}

void Adapter::OnLine(std::string_view line) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  if (!line.starts_with('{')) return;
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxDepth) Refuse(fmt::format("nested a line over {} deep", kMaxDepth), line);
    return true;
  };
  const Json object = Json::parse(line, limit_depth, false);
  if (object.is_discarded() && lenient) return;
  if (object.is_discarded()) Refuse("wrote a line that is not JSON", line);

  if (object.contains("adapter")) {
    const Json features = object.value("supports", Json());
    if (object["adapter"] != 1) Refuse("has a version other than 1", line);
    if (!features.is_array() || !std::all_of(features.begin(), features.end(),
                                             [](const Json& name) { return name.is_string(); })) {
      Refuse("gave no list of names in \"supports\"", line);
    }
    features_ = features.get<std::set<std::string>>();
    greeted_ = true;
  } else if (object.contains("event")) {
    if (on_event) on_event(object);
  } else if (object.contains("error") || object.value("ok", Json()) == true) {
    if (unanswered_.empty()) Refuse("answered a request that was not made", line);
    if (object.contains("error") && refusal_.empty()) {
      refusal_ = fmt::format("{}: {}", unanswered_.front(), Show(object["error"]));
    }
    unanswered_.pop_front();
    if (on_answer) on_answer(object);
  } else {
    Refuse(R"(wrote a line without "adapter", "event", "error" or "ok": true)", line);
  }
}

void Adapter::Tell(const Json& request) {
  unanswered_.push_back(request.at("op"));
  unsent_ += request.dump() + "\n";
}

void Adapter::AwaitAnswers(const Rule& rule) {
  const auto answered = [&] { return unanswered_.empty(); };
  if (!run_.WaitFor(answered, run_.FullPatience())) {
    run_.FailAndEnd(rule,
                    {"the adapter to answer " + unanswered_.front(), "It did not.", std::nullopt,
                     "It may hang, or not flush its output.", Symptom::kSilence});
  }
  RequireNoRefusal();
}

std::uint64_t WholeNumber(const Json& line, const char* field) {
  const auto number = AsWholeNumber(line.value(field, Json()));
  if (!number) Refuse(fmt::format("gave no whole number in \"{}\"", field), Show(line));
  return *number;
}

Json DescribeCounter(const CounterDirectory& directory, const CategoryRecord& category,
                     const CounterRecord& counter) {
  return {{"category", category.name},
          {"name", counter.name},
          {"description", counter.description},
          {"class", counter.counter_class == CounterClass::kDelta ? "delta" : "absolute"},
          {"interpolation", counter.interpolation == Interpolation::kLinear ? "linear" : "step"},
          {"multiplier", counter.multiplier},
          {"units", counter.units},
          {"device", NameOfOwner(directory.devices, counter.device)},
          {"set", NameOfOwner(directory.sets, counter.set)},
          {"cores", counter.last_uid - counter.first_uid + 1}};
}

std::string Difference(const Json& expected, const Json& actual) {
  for (const auto& [field, wanted] : expected.items()) {
    const Json given = actual.value(field, Json());
    const bool same_number =
        wanted.is_number_integer() && AsWholeNumber(given) == AsWholeNumber(wanted);
    const bool both_none =
        given.is_null() && wanted.is_string() && wanted.get<std::string>().empty();
    if (wanted == given || same_number || both_none) continue;
    return fmt::format("Its {} is {}, not {}.", field, given.is_null() ? "missing" : Show(given),
                       Show(wanted));
  }
  return "";
}

}  // namespace pipecheck::conformance
