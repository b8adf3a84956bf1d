#include "conformance/player/adapter.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include <fmt/format.h>

namespace pipecheck::conformance {
namespace {

Connection& StreamsOf(CaseRun& run) {
  Connection* const streams = run.subject().adapter();
  if (streams == nullptr) run.Abandon(Cause::kNeedsAdapter);
  return *streams;
}

}  // namespace

Adapter::Adapter(CaseRun& run) : run_(run), streams_(StreamsOf(run)) {
  run_.on_pump = [this] { Exchange(); };
  if (!run_.WaitFor([&] { return greeted_; }, run_.FullPatience())) {
    throw process::NoVerdict(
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
    RefuseLine(fmt::format("wrote over {} MiB in one case", kMaxBytesRead >> 20), line_);
  }
  for (const std::uint8_t byte : std::span(buffer).first(size)) {
    if (byte == '\n') {
      OnLine(std::exchange(line_, {}));
      continue;
    }
    line_ += static_cast<char>(byte);
    if (line_.size() > kMaxLine)
      RefuseLine(fmt::format("wrote a line of over {} MiB", kMaxLine >> 20), line_);
  }
}

void Adapter::OnLine(std::string_view line) {
  if (line.starts_with("\xef\xbb\xbf")) line.remove_prefix(3);
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(" \t")));
  if (!line.starts_with('{')) return;
  const auto limit_depth = [&](int depth, Json::parse_event_t, Json&) {
    if (depth > kMaxDepth) RefuseLine(fmt::format("nested a line over {} deep", kMaxDepth), line);
    return true;
  };
  const Json object = Json::parse(line, limit_depth, false);
  if (object.is_discarded() && lenient) return;
  if (object.is_discarded()) RefuseLine("wrote a line that is not JSON", line);

  if (object.contains("adapter")) {
    const Json features = object.value("supports", Json());
    if (object["adapter"] != 1) RefuseLine("has a version other than 1", line);
    if (!features.is_array() || !std::all_of(features.begin(), features.end(),
                                             [](const Json& name) { return name.is_string(); })) {
      RefuseLine("gave no list of names in \"supports\"", line);
    }
    features_ = features.get<std::set<std::string>>();
    greeted_ = true;
  } else if (object.contains("event")) {
    if (on_event) on_event(object);
  } else if (object.contains("error") || object.value("ok", Json()) == true) {
    if (unanswered_.empty()) RefuseLine("answered a request that was not made", line);
    if (object.contains("error") && refusal_.empty()) {
      refusal_ = fmt::format("{}: {}", unanswered_.front(), ShowJson(object["error"]));
    }
    unanswered_.pop_front();
    if (on_answer && !next_is_aside_) on_answer(object);
    next_is_aside_ = false;
  } else {
    RefuseLine(R"(wrote a line without "adapter", "event", "error" or "ok": true)", line);
  }
}

void Adapter::Tell(const Json& request) {
  unanswered_.push_back(request.at("op"));
  unsent_ += request.dump() + "\n";
}

void Adapter::TellAside(const Json& request) {
  next_is_aside_ = true;
  Tell(request);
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

}  // namespace pipecheck::conformance
