#include "conformance/replay/walk_file.h"

#include <algorithm>
#include <stdexcept>

#include <fmt/format.h>

#include "reference/trace/file_kind.h"
#include "reference/trace/json_fields.h"
#include "reference/trace/record_json.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance {
namespace walk_file {

struct Heading {
  std::uint32_t version = 1;
  bool big_endian = false;
  std::uint32_t budget_ms = 0;
  bool host = false;
};

// In the order of Action.
enum class Kind : std::uint8_t {
  kSend,
  kPause,
  kAwaitEvents,
  kStall,
  kResume,
  kHangUp,
  kConnect,
  kRequest,
  kServe,
  kProbe,
  kSip,
  kLook,
  kEnd,
  kFlood,
  kLimit
};

inline auto Names(trace::Tag<Kind> /*tag*/) {
  return std::array{"send",    "pause",   "await_events", "stall", "resume",
                    "hang_up", "connect", "request",      "serve", "probe",
                    "sip",     "look",    "end",          "flood", "limit"};
}

struct Value {
  CounterValue pair{};

  bool operator==(const Value&) const = default;
};

// A step without its bytes, which stand in "packet", "request" or "hex".
struct Line {
  Kind kind{};
  std::vector<std::uint32_t> cuts{};
  std::uint64_t time_us = 0;
  Wait wait = Wait::kEvidence;
  bool joined = false;
  Bytes hex{};
  std::uint32_t connection = 0;
  std::optional<Manner> manner{};
  std::uint32_t samples = 0;
  bool jobs = false;
  bool redeclares = false;
  bool unfinished = false;
  bool faulty = false;
  std::string remark{};
  LookStep::Since since{};
  std::vector<Value> values{};
  bool for_good = false;
};

template <typename Io>
void Fields(Io& io, Heading& heading) {
  io.Required("walk", heading.version);
  io.Optional("big_endian", heading.big_endian);
  io.Optional("budget_ms", heading.budget_ms);
  io.Optional("host", heading.host);
}

template <typename Io>
void Fields(Io& io, Value& value) {
  io.Required("uid", value.pair.uid);
  io.Required("value", value.pair.value);
}

template <typename Io>
void Fields(Io& io, Line& line) {
  io.Required("step", line.kind);
  io.Optional("cuts", line.cuts);
  io.Optional("time_us", line.time_us);
  io.Defaulted("wait", line.wait);
  io.Optional("joined", line.joined);
  io.Optional("hex", line.hex);
  io.Optional("connection", line.connection);
  io.Optional("manner", line.manner);
  io.Optional("samples", line.samples);
  io.Optional("jobs", line.jobs);
  io.Optional("redeclares", line.redeclares);
  io.Optional("unfinished", line.unfinished);
  io.Optional("faulty", line.faulty);
  io.Optional("remark", line.remark);
  io.Optional("since", line.since);
  io.Optional("values", line.values);
  io.Optional("for_good", line.for_good);
}

}  // namespace walk_file

template <typename Io>
void Fields(Io& io, Manner& manner) {
  io.Optional("seed", manner.seed);
  io.Defaulted("least_period_us", manner.least_period);
  io.Optional("ahead_ns", manner.ahead);
  io.Optional("timeline_off", manner.timeline_off);
  io.Optional("strays", manner.strays);
}

inline auto Names(trace::Tag<LookStep::Since> /*tag*/) {
  return std::array{"anything", "round", "capture", "idle", "stall", "hang_up"};
}
inline auto Names(trace::Tag<Wait> /*tag*/) {
  return std::array{"nothing", "read", "replies", "evidence"};
}

namespace {

bool IsComment(std::string_view line) {
  return trace::Trim(line).starts_with('#') || trace::Trim(line).starts_with("//");
}

// Nothing unless the bytes are one command that the packet gives back.
std::optional<Packet> CommandIn(const Bytes& bytes, ByteOrder order) {
  Framer framer(order);
  framer.Feed(bytes);
  const std::optional<Frame> frame = framer.Next();
  if (!frame) return std::nullopt;
  Defects unwanted;
  Packet packet = Decoder(Side::kHost).Decode(*frame, unwanted);
  if (std::holds_alternative<RawPacket>(packet) || Encoder(order).Encode(packet) != bytes)
    return std::nullopt;
  return packet;
}

Action ActionOf(walk_file::Line line, Bytes bytes) {
  using enum walk_file::Kind;
  const Cuts cuts(line.cuts.begin(), line.cuts.end());
  const Duration time =
      std::chrono::microseconds(std::min<std::uint64_t>(line.time_us, std::uint64_t{1} << 50));
  constexpr std::uint32_t kMostSamples = 100'000;
  if (line.samples > kMostSamples) throw std::runtime_error("samples: expected at most 100000");
  if (bytes.empty() == (line.kind == kSend || line.kind == kRequest))
    throw std::runtime_error(
        R"(a send needs "packet" or "hex", a request "request", and other steps neither)");
  if (std::ranges::adjacent_find(cuts, std::greater_equal()) != cuts.end() ||
      (!cuts.empty() &&
       (cuts.front() == 0 || (cuts.back() >= bytes.size() && line.kind != kServe)))) {
    throw std::runtime_error("cuts: expected ascending places inside the packet");
  }
  switch (line.kind) {
    case kSend:
      return SendStep{std::move(bytes),      cuts, time, line.joined, line.unfinished, line.faulty,
                      std::move(line.remark)};
    case kPause:
      return PauseStep{time};
    case kAwaitEvents:
      return AwaitEventsStep{time};
    case kStall:
      return StallStep{};
    case kResume:
      return ResumeStep{};
    case kHangUp:
      return HangUpStep{line.for_good};
    case kConnect:
      return ConnectStep{time, line.manner};
    case kRequest:
      return RequestStep{{bytes.begin(), bytes.end()}};
    case kServe: {
      ServeStep serve{time, line.samples, cuts, line.joined, line.jobs, line.redeclares};
      for (const walk_file::Value& value : line.values) serve.values.push_back(value.pair);
      return serve;
    }
    case kProbe:
      return ProbeStep{line.joined && line.redeclares};
    case kLook:
      return LookStep{line.since};
    case kEnd:
      return EndStep{};
    case kFlood:
      return FloodStep{};
    case kLimit:
      return LimitStep{};
    case kSip:
      break;
  }
  return SipStep{};
}

Step ReadStep(trace::JsonIn json, ByteOrder order) {
  Bytes bytes;
  if (json.contains("packet")) bytes = Encoder(order).Encode(trace::PacketFromJson(json["packet"]));
  if (json.contains("request")) {
    const std::string request = json["request"].dump();
    bytes.assign(request.begin(), request.end());
  }
  if (json.is_object()) {
    json.erase("packet");
    json.erase("request");
  }
  walk_file::Line line;
  FromJson(trace::JsonPlace{.json = json, .strict = true}, line);
  if (bytes.empty()) bytes = std::move(line.hex);
  return {
      .action = ActionOf(line, std::move(bytes)), .wait = line.wait, .connection = line.connection};
}

walk_file::Line LineOf(const Step& step) {
  // So a stored walk can't run a command.
  if (const auto* const own = step.As<ScenarioStep>())
    return LineOf({PauseStep{own->length}, step.wait});
  walk_file::Line line{.kind = static_cast<walk_file::Kind>(step.action.index()),
                       .cuts = {step.cuts().begin(), step.cuts().end()},
                       .wait = step.wait,
                       .joined = step.joined(),
                       .hex = step.bytes(),
                       .connection = step.connection};
  Duration time{};
  std::visit(Overloaded{[&](const SendStep& send) {
                          time = send.pause;
                          line.unfinished = send.unfinished;
                          line.faulty = send.faulty;
                          line.remark = send.remark;
                        },
                        [&](const HangUpStep& hang_up) { line.for_good = hang_up.for_good; },
                        [&](const PauseStep& pause) { time = pause.length; },
                        [&](const AwaitEventsStep& await) { time = await.patience; },
                        [&](const ConnectStep& connect) {
                          time = connect.patience;
                          line.manner = connect.manner;
                        },
                        [&](const ServeStep& serve) {
                          time = serve.patience;
                          line.samples = serve.samples;
                          line.jobs = serve.jobs;
                          line.redeclares = serve.redeclares;
                          for (const CounterValue& pair : serve.values)
                            line.values.push_back({pair});
                        },
                        [&](const ProbeStep& probe) { line.redeclares = probe.joined; },
                        [&](const LookStep& look) { line.since = look.since; }, [](const auto&) {}},
             step.action);
  line.time_us = time / 1us;
  return line;
}

}  // namespace

std::vector<std::string> WalkToLines(const Walk& walk) {
  using std::chrono::duration_cast;
  const auto budget = duration_cast<std::chrono::milliseconds>(walk.budget).count();
  std::vector<std::string> lines{
      trace::ToJson(walk_file::Heading{1, walk.order == ByteOrder::kBig,
                                       static_cast<std::uint32_t>(budget),
                                       walk.program == Side::kHost})
          .dump()};
  for (const Step& step : walk.steps) {
    const std::optional<Packet> command =
        walk.program == Side::kTarget ? CommandIn(step.bytes(), walk.order) : std::nullopt;
    walk_file::Line fields = LineOf(step);
    if (command) fields.hex.clear();
    std::string line = trace::ToJson(fields).dump();
    if (command) line.insert(line.size() - 1, R"(,"packet":)" + trace::ToJsonLine({*command}));
    if (const auto* const request = step.As<RequestStep>())
      line.insert(line.size() - 1, R"(,"request":)" + request->json);
    lines.push_back(std::move(line));
  }
  return lines;
}

bool IsWalk(std::string_view text) {
  // Whatever stands before its heading is for ReadWalk to refuse, with the line's number.
  return trace::KindOfFile(text.substr(0, trace::kSniffSize)) == trace::FileKind::kWalk;
}

Walk ReadWalk(std::string_view text) {
  Walk walk;
  bool has_heading = false;
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(
        text.size(), line.size() + (text.substr(line.size()).starts_with("\r\n") ? 2 : 1)));
    if (trace::Trim(line).empty() || IsComment(line)) continue;
    try {
      trace::JsonIn json = trace::ParseJson(line);
      if (has_heading) {
        Step& step = walk.steps.emplace_back(ReadStep(std::move(json), walk.order));
        step.number = static_cast<std::uint32_t>(walk.steps.size() - 1);
        continue;
      }
      has_heading = true;
      walk_file::Heading heading;
      FromJson(trace::JsonPlace{.json = json, .strict = true}, heading);
      if (heading.version != 1)
        throw std::runtime_error("this pipecheck reads only walks of version 1");
      walk.order = heading.big_endian ? ByteOrder::kBig : ByteOrder::kLittle;
      walk.program = heading.host ? Side::kHost : Side::kTarget;
      walk.budget = std::chrono::milliseconds(heading.budget_ms);
    } catch (const std::exception& error) {
      throw std::runtime_error(fmt::format("line {}: {}", number, error.what()));
    }
  }
  if (walk.program == Side::kHost) return walk;
  const auto greeting =
      std::ranges::find(walk.steps, Encoder(walk.order).Encode(Acknowledgement{}), &Step::bytes);
  if (greeting != walk.steps.end()) greeting->handshake = true;
  return walk;
}

}  // namespace pipecheck::conformance
