#include "conformance/walk/walk.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <numeric>
#include <set>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "reference/wire/decoder.h"

namespace pipecheck::conformance {
namespace {

// Turns the writes of a recording into one step for each packet.
class Transcriber {
 public:
  Transcriber(const trace::Conversation& recording, Side program)
      : walk_{program},
        two_sided_(std::ranges::count(recording, program, &trace::Chunk::sender) > 0),
        timed_(!recording.empty() && recording.back().time > 0s),
        time_(two_sided_ ? recording.front().time : 0s) {
    for (const trace::Chunk& chunk : recording) chunk.sender == program ? Hear(chunk) : Say(chunk);
    if (!recording.empty()) Pause(recording.back().time);
    for (std::uint32_t number = 0; Step & step : walk_.steps) step.number = number++;
  }

  Walk Take() { return std::move(walk_); }

 private:
  struct Stream {
    Framer ours{};
    Framer theirs{};
    std::optional<std::size_t> unfinished{};  // The step that ends inside a packet.
    std::optional<std::size_t> greeting{};
  };

  // The recorded side waited for the answer to its greeting, if that came before it went on.
  void Hear(const trace::Chunk& chunk) {
    Stream& stream = streams_[chunk.connection];
    stream.theirs.Feed(chunk.bytes);
    while (const std::optional<Frame> frame = stream.theirs.Next()) {
      const bool answer = frame->type == PacketType::kCounterDirectory ||
                          frame->type == PacketType::kAcknowledgement;
      if (answer && stream.greeting && !walk_.steps.empty() && !stream.unfinished)
        walk_.steps.back().wait = Wait::kReplies;
      if (answer) stream.greeting.reset();
    }
  }

  void Pause(Duration until) {
    if (until > time_) walk_.steps.push_back({PauseStep{until - time_}, Wait::kNothing});
    time_ = std::max(time_, until);
  }

  void Say(const trace::Chunk& chunk) {
    Stream& stream = streams_[chunk.connection];
    const bool continues =
        stream.unfinished && *stream.unfinished + 1 == walk_.steps.size() && !chunk.bytes.empty();
    if (continues) {
      SendStep& step = walk_.steps.back().send();
      step.cuts.push_back(step.bytes.size());
      step.pause = std::max(step.pause, chunk.time - time_);
      time_ = std::max(time_, chunk.time);
    } else {
      Pause(chunk.time);
    }
    if (chunk.bytes.empty()) {
      walk_.steps.push_back(
          {.action = HangUpStep{}, .wait = Wait::kNothing, .connection = chunk.connection});
      return;
    }
    ByteView rest = chunk.bytes;
    const auto take = [&](std::size_t size) {
      const bool first = rest.size() == chunk.bytes.size();
      if (!first || !continues) {
        walk_.steps.push_back({.action = SendStep{.joined = !first},
                               .wait = timed_ ? Wait::kRead : Wait::kNothing,
                               .connection = chunk.connection});
      }
      Bytes& bytes = walk_.steps.back().send().bytes;
      bytes.insert(bytes.end(), rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(size));
      rest = rest.subspan(size);
    };
    std::size_t earlier = stream.ours.partial().size();
    if (!stream.ours.refusal()) stream.ours.Feed(chunk.bytes);
    while (const std::optional<Frame> frame = stream.ours.Next()) {
      take(frame->bytes.size() - std::exchange(earlier, 0));
      const PacketType greeting =
          walk_.program == Side::kTarget ? PacketType::kAcknowledgement : PacketType::kMetadata;
      if (frame->type != greeting || greeted_.contains(chunk.connection)) continue;
      greeted_.insert(chunk.connection);
      if (greeted_.size() == 1) walk_.order = frame->order;
      walk_.steps.back().handshake = true;
      if (!two_sided_) walk_.steps.back().wait = Wait::kReplies;
      stream.greeting = walk_.steps.size() - 1;
    }
    stream.unfinished.reset();
    if (rest.empty()) return;
    take(rest.size());
    stream.unfinished = walk_.steps.size() - 1;
  }

  Walk walk_;
  bool two_sided_;
  bool timed_;
  Duration time_;
  std::map<std::uint32_t, Stream> streams_;
  std::set<std::uint32_t> greeted_;
};

std::string DescribeBytes(const SendStep& send, const Walk& walk) {
  if (!send.remark.empty()) return send.remark;
  const Bytes& bytes = send.bytes;
  // The targets of a host's walk differ in their byte order, which a first header gives away.
  Framer framer(walk.program == Side::kTarget ? std::optional(walk.order) : std::nullopt);
  framer.Feed(bytes);
  const std::optional<Frame> frame = framer.Next();
  if (!frame) return fmt::format("the first {} bytes of a packet", bytes.size());
  std::string text = NameOf(frame->type);
  if (walk.program == Side::kTarget) {
    Defects unwanted;
    const Packet packet = Decoder(Side::kHost).Decode(*frame, unwanted);
    if (!std::holds_alternative<RawPacket>(packet)) return DescribeCommand(packet);
  }
  return frame->body.empty() ? text
                             : fmt::format("{} with a body of {} bytes", text, frame->body.size());
}

}  // namespace

Walk WalkOf(const trace::Conversation& recording, Side program) {
  return Transcriber(recording, program).Take();
}

trace::Conversation TraceOf(const Walk& walk) {
  const Side sender = walk.program == Side::kTarget ? Side::kHost : Side::kTarget;
  trace::Conversation writes;
  Duration time{};
  bool writing = false;
  for (const Step& step : walk.steps) {
    const auto* const send = step.As<SendStep>();
    if (const auto* const pause = step.As<PauseStep>()) time += pause->length;
    if (step.Is<HangUpStep>() || (send != nullptr && !(send->joined && writing)))
      writes.push_back({sender, time += 1ms, {}, step.connection});
    writing = send != nullptr;
    for (std::size_t at = 0; at < step.bytes().size(); ++at) {
      if (at > 0 && std::ranges::binary_search(step.cuts(), at))
        writes.push_back({sender, time += step.send().pause, {}, step.connection});
      writes.back().bytes.push_back(step.bytes()[at]);
    }
  }
  return writes;
}

std::string Describe(const Step& step, const Walk& walk) {
  using Text = std::string;
  return std::visit(
      Overloaded{
          [&](const SendStep& send) -> Text {
            return DescribeBytes(send, walk) + (send.joined ? ", in the same write" : "") +
                   (send.cuts.empty()       ? ""
                    : send.cuts.size() == 1 ? fmt::format(", cut after byte {}", send.cuts.front())
                                            : fmt::format(", in {} pieces", send.cuts.size() + 1));
          },
          [](const PauseStep& pause) -> Text { return "a pause of " + Describe(pause.length); },
          [](const AwaitEventsStep&) -> Text { return "a wait for events"; },
          [](const StallStep&) -> Text { return "stop reading"; },
          [](const ScenarioStep&) -> Text { return "a step of the scenario"; },
          [](const SipStep&) -> Text { return "read a little"; },
          [](const ResumeStep&) -> Text { return "read again"; },
          [](const HangUpStep& hang_up) -> Text {
            return hang_up.for_good ? "hang up and stop listening" : "hang up";
          },
          [](const LookStep&) -> Text { return "a look at its process"; },
          [](const EndStep&) -> Text { return "tell it to end"; },
          [&](const FloodStep&) -> Text {
            return walk.program == Side::kTarget ? "requests for events until it drops them"
                                                 : "empty timeline packets without a pause";
          },
          [](const LimitStep&) -> Text { return "a limit on its descriptors"; },
          [&](const ConnectStep&) -> Text {
            return walk.program == Side::kTarget ? "take the next connection" : "connect";
          },
          [](const RequestStep& request) -> Text {
            constexpr std::size_t kShown = 100;
            return "the request " + request.json.substr(0, kShown) +
                   (request.json.size() > kShown ? "..." : "");
          },
          [](const ServeStep& serve) -> Text {
            return fmt::format("answers to its commands, and {} sample{}", serve.samples,
                               serve.samples == 1 ? "" : "s");
          },
          [](const ProbeStep&) -> Text { return "a directory with one new counter"; }},
      step.action);
}

std::string Describe(const Step& step, const Walk& walk, std::size_t written) {
  if (written >= step.bytes().size()) return Describe(step, walk);
  return fmt::format("{} of the {} bytes of {}", written, step.bytes().size(),
                     DescribeBytes(step.send(), walk));
}

std::string NumbersOf(const Walk& walk) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < walk.steps.size(); first = ++last) {
    while (last + 1 < walk.steps.size() &&
           walk.steps[last + 1].number == walk.steps[last].number + 1)
      ++last;
    text += (first == 0 ? "" : ",") + std::to_string(walk.steps[first].number);
    if (last > first) text += "-" + std::to_string(walk.steps[last].number);
  }
  return text;
}

Walk KeepSteps(const Walk& walk, const std::function<bool(std::size_t)>& wanted) {
  std::set<std::uint32_t> connections;
  for (std::size_t i = 0; i < walk.steps.size(); ++i) {
    if (wanted(i) && walk.steps[i].on_connection()) connections.insert(walk.steps[i].connection);
  }
  Walk kept{walk.program, walk.order, {}, walk.budget, walk.cut_short, walk.alone};
  for (std::size_t i = 0; i < walk.steps.size(); ++i) {
    const Step& step = walk.steps[i];
    const bool needed = walk.program == Side::kTarget || !step.on_connection() ||
                        connections.contains(step.connection);
    if (wanted(i) || (step.handshake && needed)) kept.steps.push_back(step);
  }
  return kept;
}

void KeepNumbers(Walk& walk, std::string_view numbers) {
  std::string list(numbers);
  std::erase(list, ' ');
  std::vector<std::pair<std::uint32_t, std::uint32_t>> ranges;
  const char* at = list.data();
  const char* const end = at + list.size();
  const auto number = [&] {
    std::uint32_t value = 0;
    const auto [next, error] = std::from_chars(at, end, value);
    if (error != std::errc{} || (next != end && *next != ',' && *next != '-'))
      throw std::invalid_argument("write step numbers and ranges, such as 0,4-7");
    at = next;
    return value;
  };
  for (;; ++at) {
    auto& [first, last] = ranges.emplace_back();
    first = last = number();
    if (at != end && *at == '-') {
      ++at;
      last = number();
    }
    if (at == end) break;
  }
  walk = KeepSteps(walk, [&](std::size_t index) {
    return std::ranges::any_of(ranges, [&](const auto& range) {
      return walk.steps[index].number >= range.first && walk.steps[index].number <= range.second;
    });
  });
}

}  // namespace pipecheck::conformance
