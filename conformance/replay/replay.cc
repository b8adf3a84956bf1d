#include "conformance/replay/replay.h"

#include <algorithm>
#include <chrono>
#include <map>
#include <set>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/replay/exchange.h"
#include "conformance/rules/rules.h"
#include "pipecheck/wire/encoder.h"

namespace pipecheck::conformance {
namespace {

using namespace std::chrono_literals;
using Line = Exchange::Line;

constexpr const char* kToKeepRunning = "the program to keep running";

class Player {
 public:
  Player(const trace::Conversation& recording, Subject& subject, Clock& clock,
         const ReplayOptions& options)
      : recording_(recording),
        subject_(subject),
        clock_(clock),
        program_(options.program),
        patience_(std::chrono::duration_cast<Duration>(options.patience * options.timeout_scale)),
        moment_(std::chrono::duration_cast<Duration>(250ms * options.timeout_scale)),
        last_wait_(std::chrono::duration_cast<Duration>(options.last_wait * options.timeout_scale)),
        two_sided_(std::ranges::count(recording, program_, &trace::Chunk::sender) > 0),
        keep_boundaries_(!recording.empty() && recording.back().time > 0s) {}
  // Before the connections close, since that kills some programs.
  ~Player() { subject_.Stop(); }

  reports::Outcome Run() {
    Open(recording_.empty() ? 0 : recording_.front().connection, subject_.Start());
    PlayAll();
    for (auto& [number, line] : exchange_.lines()) CheckAnswers(line);
    for (auto& [number, line] : exchange_.lines()) CheckKeptOpen(line);
    if (program_ == Side::kHost && !fault_) CheckServesTheNext();
    Conclude();
    subject_.Stop();
    reports::Outcome outcome = exchange_.Finish();
    outcome.case_id = "trace";
    outcome.stderr_tail = subject_.stderr_tail();
    return outcome;
  }

 private:
  struct Fault {
    Provocation cause;
    Breach breach;
  };

  Line& Open(std::uint32_t number, std::unique_ptr<Connection> connection) {
    Line& line = exchange_.Open(number, std::move(connection));
    const auto spoke = [&] { return line.monitor().packets(Side::kTarget) > 0 || IsLost(line); };
    if (program_ == Side::kTarget && !exchange_.Await(line, patience_, spoke) && line.IsOpen()) {
      Blame(line, rules::kMetadataFirst, Silence("stream metadata"));
    }
    last_ = &line;
    return line;
  }

  void PlayAll() {
    Duration recorded = two_sided_ ? recording_.front().time : 0s;
    TimePoint played = clock_.Now();
    for (const trace::Chunk& chunk : recording_) {
      if (chunk.sender == program_) {
        NoteRecordedAnswer(chunk);
        continue;
      }
      if (fault_) return;
      Play(chunk, DeadlineAfter(played, chunk.time - std::exchange(recorded, chunk.time)));
      played = clock_.Now();
    }
    const Duration rest = recording_.empty() ? 0s : recording_.back().time - recorded;
    exchange_.Listen(std::max<Duration>(rest, 100ms));
  }

  void NoteRecordedAnswer(const trace::Chunk& chunk) {
    if (answered_.contains(chunk.connection)) return;
    Framer& framer = recorded_streams_[chunk.connection];
    framer.Feed(chunk.bytes);
    while (const std::optional<Frame> frame = framer.Next()) {
      if (frame->type == PacketType::kCounterDirectory ||
          frame->type == PacketType::kAcknowledgement) {
        answered_.insert(chunk.connection);
      }
    }
  }

  void Play(const trace::Chunk& chunk, TimePoint due) {
    Line* const line = LineOf(chunk.connection, due);
    if (line == nullptr || !line->IsOpen() || fault_) return;
    if (!line->conduct) DemandSameOrder(*line, chunk.bytes);
    if (chunk.bytes.empty() && program_ == Side::kHost && !answered_.contains(line->number)) {
      clock_.SleepUntil(due);  // What the host says meanwhile stays unread, as it did then.
    } else {
      AwaitAnswerToGreeting(*line);
      exchange_.Listen(due - clock_.Now());
      if (!line->IsOpen()) return;
    }
    last_ = line;
    if (chunk.bytes.empty()) return exchange_.HangUp(*line);
    if (!exchange_.Send(*line, chunk.bytes, patience_)) {
      if (line->conduct->malformed()) return exchange_.Close(*line);
      return Blame(*line, Usual(), Silence("the program to read what it is sent"));
    }
    // A write boundary exists for the program only if it reads before the next write.
    const bool split = !line->conduct->between_packets();
    if (!keep_boundaries_ && !split) return;
    const auto has_read = [&] { return line->link.PeerHasRead(); };
    if (!exchange_.Await(*line, split ? 4 * moment_ : moment_, has_read)) keep_boundaries_ = false;
  }

  Line* LineOf(std::uint32_t number, TimePoint due) {
    const auto known = exchange_.lines().find(number);
    if (known != exchange_.lines().end()) return &known->second;
    if (!tried_.insert(number).second) return nullptr;
    exchange_.Listen(due - clock_.Now());
    if (auto connection = subject_.Connect(patience_)) return &Open(number, std::move(connection));
    findings_.Note(fmt::format("There was no connection {}, so its part was not played.", number));
    return nullptr;
  }

  void DemandSameOrder(Line& line, ByteView first) const {
    const std::optional<ByteOrder> order = line.monitor().order();
    if (program_ == Side::kHost || !order || first.size() < 4) return;
    const PacketType swapped{__builtin_bswap32(Load<std::uint32_t>(first.data(), *order))};
    if (swapped != PacketType::kAcknowledgement) return;
    throw NoVerdict(fmt::format("The target is {}-endian, and the recording is not.",
                                order == ByteOrder::kBig ? "big" : "little"));
  }

  // The recorded side is taken to have waited for it, unless the recording shows otherwise.
  void AwaitAnswerToGreeting(Line& line) {
    const std::optional<Conduct>& conduct = line.conduct;
    if (!conduct || !conduct->greeted() || conduct->malformed() || !conduct->between_packets())
      return;
    if (two_sided_ && !answered_.contains(line.number)) return;
    if (!waited_.insert(line.number).second) return;
    exchange_.Await(line, patience_, [&] { return line.answers > 0 || IsLost(line); });
  }

  void CheckAnswers(Line& line) {
    if (!line.conduct || !line.conduct->greeted() || !line.conduct->between_packets()) return;
    const Conduct& conduct = *line.conduct;
    const auto expect = [&](const Rule& rule, const char* what, const auto& came) {
      if (fault_ || !line.IsOpen()) return;
      if (exchange_.Await(line, patience_, [&] { return came() || IsLost(line); })) {
        if (came()) findings_.Exercise(rule);
      } else if (line.IsOpen()) {
        Blame(line, rule, Silence(what));
      }
    };
    const auto answered = [&] { return line.answers > 0; };
    if (program_ == Side::kHost) {
      if (!conduct.malformed() && !findings_.Failed(rules::kTableUsable))
        expect(GreetingRule(line.monitor().order().value_or(kNativeOrder)), "an acknowledgement",
               answered);
      return;
    }
    if (!line.metadata) return;
    expect(rules::kDirectoryAfterAck, "a counter directory", answered);
    if (line.metadata->Lists(PacketType::kPeriodicSelection) && !conduct.malformed() &&
        conduct.selections() > 0) {
      expect(rules::kSelectionIsEchoed, "an echo of each selection",
             [&] { return line.echoes >= conduct.selections(); });
    }
    if (!line.metadata->Lists(PacketType::kDirectoryRequest) || fault_ || !line.IsOpen()) return;
    const std::size_t before = line.answers;
    exchange_.Send(
        line, Encoder(line.monitor().order().value_or(kNativeOrder)).Encode(DirectoryRequest{}),
        patience_);
    expect(rules::kDirectoryOnRequest, "a counter directory, on a last request",
           [&] { return line.answers > before; });
  }

  void CheckKeptOpen(Line& line) {
    if (!line.dropped) return;
    // The program may have seen from a header what the rest of the packet would have been.
    const Conduct whole =
        ConductOf(recording_, line.number, program_,
                  program_ == Side::kTarget ? line.monitor().order() : std::nullopt);
    if (!whole.greeted() || whole.malformed() || !whole.between_packets() || WeBrokeARule()) {
      closed_by_right_ = true;
      return;
    }
    // A program that is about to end closes its socket first.
    if (subject_.AwaitEnding(patience_ / 2)) return;
    Blame(line, Usual(), {"the connection to stay open", "The program closed it."});
  }

  void CheckServesTheNext() {
    for (auto& [number, line] : exchange_.lines()) exchange_.Close(line);
    const Line& cause = *last_;
    std::unique_ptr<Connection> connection = subject_.Connect(patience_);
    if (connection) {
      Line& next = exchange_.Open(exchange_.lines().rbegin()->first + 1, std::move(connection));
      const Metadata metadata{
          .info = "pipecheck", .process_name = "next", .versions = FullVersionTable()};
      exchange_.Send(next, Encoder().Encode(metadata), patience_);
      if (exchange_.Await(next, patience_, [&] { return next.answers > 0; })) return;
    }
    // A host may be meant for one target, and then end.
    const std::optional<Ending> ending = subject_.AwaitEnding(moment_);
    if (ending &&
        (!cause.conduct || (!cause.conduct->malformed() && cause.conduct->between_packets())))
      return;
    Blame(cause, Usual(),
          {"the next target to be acknowledged",
           ending ? "The program " + ending->description + "." : "It was not."});
  }

  void Conclude() {
    const Conduct* const conduct = last_->conduct ? &*last_->conduct : nullptr;
    // An answer has just shown a target to be alive. Otherwise a death may take a moment to show.
    const bool answering = program_ == Side::kTarget && last_->IsOpen() && conduct != nullptr &&
                           conduct->between_packets();
    if (!answering) exchange_.Listen(program_ == Side::kTarget ? last_wait_ : moment_);
    const std::optional<Ending> ending =
        subject_.AwaitEnding(answering || last_->IsOpen() ? 0s : moment_);
    if (ending && !ending->normal) {
      fault_ = {conduct != nullptr ? conduct->if_it_dies() : Provocation{},
                {kToKeepRunning, "It " + ending->description + "."}};
      if (fault_->cause.rule == nullptr) fault_->cause.rule = &Usual();
    } else if (ending) {
      findings_.Note("The program finished, with status 0.");
    }
    if (fault_) {
      findings_.set_context(fault_->cause.context);
      return findings_.Fail(*fault_->cause.rule, fault_->breach);
    }
    if (closed_by_right_)
      findings_.Note("The program closed the connection, as it may after what it was sent.");
    if (ending || conduct == nullptr) return;
    // Only the latest provocation was certainly met by a program that was still listening.
    if (conduct->if_it_dies().rule != nullptr) findings_.Exercise(*conduct->if_it_dies().rule);
    if (program_ == Side::kTarget && !last_->dropped) findings_.Exercise(rules::kStaysUp);
  }

  // Only the first fault counts, since the others follow from it.
  void Blame(const Line& line, const Rule& unprovoked, Breach breach) {
    if (fault_) return;
    const bool provoked = line.conduct && (line.conduct->unusual() || &unprovoked == &Usual());
    fault_ = {provoked ? line.conduct->if_it_fails() : Provocation{}, std::move(breach)};
    if (fault_->cause.rule == nullptr) fault_->cause.rule = &unprovoked;
  }

  // Unknown commands have a rule of their own, and hosts must accept Arm NN's short directory.
  bool WeBrokeARule() {
    return std::ranges::any_of(findings_.outcome().findings, [&](const reports::Finding& finding) {
      const Rule* rule = FindRule(finding.rule);
      return rule->side != program_ && rule != &rules::kHostKnownCommands &&
             rule != &rules::kTimelineDirectoryWhole;
    });
  }

  bool IsLost(Line& line) const { return line.monitor().lost(program_); }
  const Rule& Usual() const {
    return program_ == Side::kTarget ? rules::kStaysUp : rules::kHostSurvivesSilent;
  }
  Breach Silence(const char* what) const {
    return {what, "That did not happen within " + Describe(patience_) + "."};
  }

  const trace::Conversation& recording_;
  Subject& subject_;
  Clock& clock_;
  Side program_;
  Duration patience_;  // For an answer that is owed.
  Duration moment_;    // For what may never come.
  Duration last_wait_;
  bool two_sided_;
  bool keep_boundaries_;
  bool closed_by_right_ = false;
  Exchange exchange_{program_, clock_};
  Findings& findings_ = exchange_.findings();
  Line* last_ = nullptr;  // Where we last acted.
  std::map<std::uint32_t, Framer> recorded_streams_;
  std::set<std::uint32_t> answered_;  // So far in the recording.
  std::set<std::uint32_t> waited_;
  std::set<std::uint32_t> tried_;
  std::optional<Fault> fault_;
};

}  // namespace

reports::Outcome Replay(const trace::Conversation& recording, Subject& subject, Clock& clock,
                        const ReplayOptions& options) {
  return Player(recording, subject, clock, options).Run();
}

bool IsDeath(const reports::Finding& finding) { return finding.expected == kToKeepRunning; }

}  // namespace pipecheck::conformance
