// Plays targets to a host.

#include <algorithm>
#include <map>
#include <stdexcept>

#include <fmt/format.h>

#include "conformance/cases/host_ledger.h"
#include "conformance/cases/host_line.h"
#include "conformance/cases/player.h"
#include "conformance/model/sample_target.h"
#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;
using Wait = Step::Wait;

// The number of a connection that the player makes for itself.
constexpr std::uint32_t kExtraTarget = UINT32_MAX;

class HostPlayer {
 public:
  HostPlayer(Trial& trial, const Script& script, const PlayOptions& options)
      : trial_(trial), script_(script), options_(options) {}

  Playing Run() {
    trial_.Run([this](Trial&) { PlayAll(); });
    if (const auto& loss = trial_.loss()) {
      playing_.lost_after = loss->after;
      playing_.end_unexplained = !loss->ending.known || loss->ending.normal;
      NoteFault(*loss->rule, loss->symptom, scene_);
    }
    NoteFaults();
    playing_.slowest = writer_.slowest();
    return std::move(playing_);
  }

 private:
  void PlayAll() {
    first_ = &trial_.Start();
    first_->vital = false;
    started_ = trial_.Now();
    raw_offset_ = trial_.subject().RawClockOffset();
    TargetFacts facts{.has_adapter = trial_.subject().adapter() != nullptr, .soak = options_.soak};
    if (facts.has_adapter) {
      facts.adapter_features = adapter_.emplace(trial_).features();
      ledger_.emplace(findings_, facts.adapter_features);
      adapter_->on_event = [this](const Json& line) {
        if (ToldToCapture()) ledger_->OnReport(line);  // What an idle host prints is up to it.
      };
    }
    walk_ = script_(facts);
    blame_.emplace(walk_);
    playing_.walk = {walk_.program, walk_.order, {}, walk_.budget, {}, walk_.alone};
    trial_.on_tick = [this] { Tick(); };
    if (walk_.budget > 0s) writer_.StartBudget(walk_.budget);
    try {
      for (std::size_t next = 0; next < walk_.steps.size();) PlayStep(next);
      Conclude();
    } catch (const OutOfTime&) {
      findings_.Note("The host is slow, so some walks were not played to their end.");
      trial_.Linger(trial_.Window(250ms));
      walk_.cut_short = "the host is too slow to get that far";
      playing_.walk.steps.resize(step_);
    }
    Keep();
    if (!walk_.cut_short.empty()) trial_.Abandon(walk_.cut_short);
  }

  // Plays the step at `next` and those that share its write.
  void PlayStep(std::size_t& next) {
    step_ = next++;
    writer_.CheckBudget();
    const Step& step = walk_.steps[step_];
    const auto joins = [&](const Step& other) {
      return step.kind == Step::Kind::kSend && other.kind == Step::Kind::kSend && other.joined &&
             other.connection == step.connection && !walk_.steps[next - 1].unfinished;
    };
    while (next < walk_.steps.size() && joins(walk_.steps[next])) ++next;
    const std::span steps(&step, next - step_);
    playing_.walk.steps.insert(playing_.walk.steps.end(), steps.begin(), steps.end());
    if (step.kind == Step::Kind::kPause) return Pause(step.time, next);
    if (step.kind == Step::Kind::kRequest) return Request(step);

    const auto [entry, is_new] = lines_.try_emplace(step.connection);
    HostLine& line = entry->second;
    scene_.connection = step.connection;
    if (is_new) Connect(line, step.connection, step.manner);
    const auto excuses = [&](const Step& each) { return FactsOf(each).excuses; };
    if (line.link != nullptr && std::ranges::any_of(steps, excuses)) Excuse(line);
    if (line.open()) Finish(line);
    if (line.open() || line.turned_away()) Do(line, steps);
    if (step.kind != Step::Kind::kHangUp) return;
    Retire(line);
    lines_.erase(entry);
  }

  bool ToldToCapture() const { return orders_ && orders_->capture; }

  const HostBlame::Facts& FactsOf(const Step& step) const {
    return (*blame_)[&step - walk_.steps.data()];
  }

  void Do(HostLine& line, std::span<const Step> steps) {
    const Step& step = steps.front();
    switch (step.kind) {
      case Step::Kind::kSend:
        return Send(line, steps);
      case Step::Kind::kServe:
        return Serve(line, step);
      case Step::Kind::kProbe:
        return Probe(line, step.redeclares && step.joined);
      case Step::Kind::kStall:
      case Step::Kind::kResume:
        return SetStalled(line, step.kind == Step::Kind::kStall);
      case Step::Kind::kHangUp:
        return HangUp(line, step.wait);
      default:
        return;
    }
  }

  // Connections.

  void Connect(HostLine& line, std::uint32_t number, const std::optional<Manner>& manner) {
    const auto others = static_cast<std::size_t>(
        std::ranges::count_if(lines_, [](const auto& entry) { return entry.second.open(); }));
    line = {.number = number, .others = others};
    if (others >= most_at_once_) return;
    // A host has 5 s to free what a session held.
    while (!ends_.empty() && ends_.front() + patience_.ForAnswer() < trial_.Now())
      ends_.pop_front();
    line.recent = ends_.size();
    if (manner) line.target.emplace(*manner, RawNow());
    Dial(line);
  }

  void Dial(HostLine& line) {
    line.opened = first_ != nullptr ? started_ : trial_.Now();
    line.link =
        first_ != nullptr ? std::exchange(first_, nullptr) : trial_.Connect(patience_.ForAnswer());
    if (line.link == nullptr) {
      if (line.others >= kSessionsThatMustFit) return Refused(line, "It took no further one.");
      trial_.Linger({});  // Reports its death, if that is why.
      Fail(line, kHostAcknowledges, {"the host to take a connection", "It no longer does."});
    }
    numbers_[line.link->index()] = line.number;
    line.link->vital = false;
    line.link->monitor().set_copies_messages(ledger_.has_value());
    line.link->on_own_packet = [this, &line](const Packet& packet, const Place& place) {
      line.model.OnSent(packet, place);
      families_sent_.insert(FamilyOf(TypeOf(packet)));
      const bool owed = ToldToCapture() && !line.may_drop && !line.large;
      if (ledger_) ledger_->OnSent(packet, place, owed);
    };
    line.link->on_packet = [this, &line](const Packet& packet, const Place& place) {
      OnCommand(line, packet, place);
    };
  }

  void OnCommand(HostLine& line, const Packet& command, const Place& place) {
    line.model.OnCommand(command, place);
    if (!line.target || !line.model.acknowledged()) return;
    try {
      line.target->OnCommand(command, place.length);
    } catch (const std::length_error& error) {
      throw NoVerdict(fmt::format("The program floods the connection: {}.", error.what()));
    }
  }

  // From now on the host may do what it likes with this connection.
  void Excuse(HostLine& line) {
    if (line.excused) return;
    if (line.target && line.greeted) Await(line, Wait::kEvidence);
    line.excused = true;
    if (line.link == nullptr) return;
    line.link->unjudged = [&line](ByteView bytes) {
      if (line.heard.size() < kHeaderSize)
        line.heard.insert(line.heard.end(), bytes.begin(), bytes.end());
    };
    if (!ledger_) return;
    ledger_->Excuse(line.link->index());
    ledger_->Distrust();
    adapter_->lenient = true;
  }

  void HangUp(HostLine& line, Wait wait) {
    if (line.target && !line.stalled) Await(line, wait);
    if (!line.open()) return;
    if (line.link->reading) line.link->Read({});
    if (ledger_ && line.stalled) ledger_->Excuse(line.link->index());
    line.link->HangUp();
  }

  void Retire(HostLine& line) {
    if (line.link == nullptr) return;
    if (ledger_) ledger_->Close(line.link->index());
    line.link->HangUp(/*recorded=*/false);
    trial_.Retire(*std::exchange(line.link, nullptr));
    ends_.push_back(trial_.Now());
    if (++ended_ % Growth::kSessionsPerSample != 0) return;
    if (const std::optional<Usage> usage = trial_.subject().CurrentUsage()) growth_.Add(*usage);
  }

  void SetStalled(HostLine& line, bool stalled) {
    if (stalled && line.greeted) Await(line, Wait::kEvidence);
    if (!line.open()) return;
    line.stalled = stalled;
    line.may_drop = true;
    line.link->reading = !stalled;
    if (stalled) return;
    // All that was queued meanwhile has to come in whole commands.
    const auto whole = [&] {
      return !line.link->lagged() && !line.link->monitor().Unfinished(Side::kHost);
    };
    trial_.Linger(trial_.Window(200ms));
    if (!writer_.AwaitCommands(line, whole))
      Fail(line, kHostKeepsSession, NotInTime("the rest of a command"));
  }

  void Pause(Duration time, std::size_t next) {
    // What a host says to a target that is about to leave stays unread, as it did in the recording.
    const bool leaves = next < walk_.steps.size() && walk_.steps[next].kind == Step::Kind::kHangUp;
    const auto found = leaves ? lines_.find(walk_.steps[next].connection) : lines_.end();
    if (found != lines_.end()) {
      HostLine& line = found->second;
      if (line.open() && !line.target && !line.model.acknowledged()) line.link->reading = false;
    }
    trial_.Linger(time);
  }

  void Request(const Step& step) {
    trial_.Require(adapter_.has_value(), "it needs an adapter");
    const Json request = Json::parse(step.bytes);
    AwaitAll(Wait::kEvidence);
    const Orders orders{request.value("op", "") == "capture",
                        std::chrono::microseconds(request.value("period_us", 0))};
    findings_.set_context(orders.capture ? "Told it to capture." : "Told it to stop.");
    orders_.reset();
    adapter_->Tell(request);
    adapter_->AwaitAnswers(kHostSelectsWhenTold);
    orders_ = orders;
    AwaitAll(step.wait);
  }

  // Sending.

  void Send(HostLine& line, std::span<const Step> steps) {
    const Step& first = steps.front();
    const HostBlame::Facts& facts = FactsOf(first);
    if (line.target && line.greeted && !facts.Has(Act::kRepeatMetadata)) AwaitAcknowledgement(line);
    const auto memory = facts.claim != 0 ? trial_.subject().PeakMemory() : std::nullopt;
    // A host that allocates what is claimed is found out with the first, modest claim.
    if (line.link == nullptr || (line.target && facts.claim > (256U << 20) && !memory)) return;
    findings_.set_context("Sent " + Describe(first, walk_) + ".");
    Bytes piece;
    for (const Step& step : steps) {
      line.large = line.large || FactsOf(step).Has(Act::kLargePacket);
      const bool whole = line.target && !line.excused;
      Cut(line, whole ? line.target->Prepare(step.bytes) : step.bytes, step, piece);
      line.greeted = line.greeted || FactsOf(step).greets;
    }
    if (steps.back().unfinished && line.busy) return void(line.parked = std::move(piece));
    Write(line, piece, /*last=*/true);
    Await(line, steps.back().wait);
    if (facts.refusal != nullptr) DemandRefusal(line, *facts.refusal);
    if (memory) CheckClaim(line, *memory, facts.claim);
  }

  // Writes up to the last cut, and leaves the rest in `piece`.
  void Cut(HostLine& line, const Bytes& packet, const Step& step, Bytes& piece) {
    auto from = packet.begin();
    for (const std::size_t cut : step.cuts) {
      if (cut >= packet.size() || !line.open()) break;
      const auto to = packet.begin() + static_cast<std::ptrdiff_t>(cut);
      piece.insert(piece.end(), std::exchange(from, to), to);
      Write(line, std::exchange(piece, {}), /*last=*/false);
      if (!writer_.AwaitPiece(line, step.kind == Step::Kind::kSend ? step.time : 0s)) break;
    }
    piece.insert(piece.end(), from, packet.end());
  }

  void Finish(HostLine& line) {
    if (!line.parked.empty()) Write(line, std::exchange(line.parked, {}), /*last=*/true);
  }

  void Write(HostLine& line, ByteView bytes, bool last) {
    if (line.target && !line.model.acknowledged() && !line.excused)
      line.greeting.insert(line.greeting.end(), bytes.begin(), bytes.end());
    const bool between_packets = !std::exchange(line.busy, line.open());
    if (!line.open()) return;
    bool read = true;
    for (; between_packets && read && !line.answers.empty(); line.answers.pop_front())
      read = writer_.Write(line, line.answers.front());
    if (!read || !writer_.Write(line, bytes)) StoppedReading(line);
    line.busy = !last;
  }

  void StoppedReading(HostLine& line) {
    if (line.large) return TooLarge(line, "It stopped reading.");
    if (line.excused || line.may_drop) {
      if (!line.stalled) Excuse(line);
    } else if (line.model.acknowledged()) {
      Fail(line, kHostKeepsSession, NotInTime("the host to read what it is sent"));
    } else {
      Unacknowledged(line);
    }
  }

  void SendEach(HostLine& line, const std::vector<Bytes>& packets, const Step& step) {
    Bytes piece;
    for (std::size_t count = 1; const Bytes& packet : packets) {
      writer_.CheckBudget();
      Cut(line, packet, step, piece);
      // A lazy host may take one packet at a time.
      const bool last = &packet == &packets.back();
      if (step.joined && !last && (count++ % 4 != 0 || !writer_.lazy())) continue;
      Write(line, std::exchange(piece, {}), /*last=*/true);
      if (!last) Await(line, std::min(step.wait, Wait::kRead));
    }
  }

  void Serve(HostLine& line, const Step& step) {
    if (!line.target || line.excused || line.stalled) return;
    Await(line, Wait::kReplies);
    if (!ledger_ && line.model.selectable() && line.model.has_counters() && vain_waits_ < 3) {
      const auto selected = [&] { return !line.open() || line.model.reselected(); };
      if (!trial_.WaitFor(selected, trial_.Window(step.time))) ++vain_waits_;
    }
    if (!line.open()) return;
    findings_.set_context("Answered its commands, and sent what it had selected.");
    std::vector<Bytes> packets = line.target->Answer();
    if (step.redeclares) packets.push_back(line.target->Directory());
    for (std::uint32_t i = 0; i < step.samples; ++i)
      std::ranges::move(line.target->Sample(step.jobs, RawNow()), std::back_inserter(packets));
    SendEach(line, packets, step);
    Await(line, step.wait);
  }

  // Waiting.

  void Await(HostLine& line, Wait wait) {
    if (wait >= Wait::kReplies) AwaitAcknowledgement(line);
    if (wait == Wait::kNothing || !line.open() || line.busy) return;
    if (!writer_.AwaitRead(line)) StoppedReading(line);
    if (wait < Wait::kReplies || line.excused || line.may_drop) return;
    if (line.large) AwaitLargePacket(line);
    if (orders_ && line.target && line.open()) {
      const auto disobedience = [&] { return line.model.Disobedience(*orders_); };
      if (!writer_.AwaitCommands(line, [&] { return !disobedience(); }))
        Fail(line, kHostSelectsWhenTold, disobedience().value_or(Breach{}));
      if (line.model.capturing()) findings_.Exercise(kHostSelectsWhenTold);
    }
    if (wait == Wait::kEvidence) AwaitReports();
  }

  void AwaitAll(Wait wait) {
    for (auto& [number, line] : lines_) Await(line, wait);
  }

  void AwaitReports() {
    while (ledger_ && ledger_->Owes()) {
      if (writer_.Await(
              [&, paid = ledger_->paid()] { return ledger_->paid() != paid || !ledger_->Owes(); }))
        continue;
      FailInReports(ledger_->Missing());
    }
  }

  void AwaitAcknowledgement(HostLine& line) {
    if (!line.greeted || line.excused || line.stalled || (line.busy && line.open())) return;
    const TimePoint give_up = trial_.Now() + patience_.ForAnswer();
    while (line.link != nullptr && !line.model.acknowledged()) {
      const bool slow = trial_.Now() > line.opened + 1500ms;
      writer_.Await([&] { return line.model.acknowledged() || !line.open(); });
      if (line.model.acknowledged() || line.link == nullptr) break;
      if (!line.target || line.open() || line.others >= kSessionsThatMustFit ||
          trial_.Now() > give_up || (!slow && !MayHaveBeenFull(line)))
        return Unacknowledged(line);
      trial_.Linger(250ms);
      trial_.Retire(*std::exchange(line.link, nullptr));
      line.busy = false;
      Dial(line);
      if (line.open()) writer_.Write(line, line.greeting);
    }
    if (!line.model.acknowledged()) return;
    line.greeting = {};
    findings_.Exercise(kHostAcknowledges);
    if (line.others + 1 >= kSessionsThatShouldFit) findings_.Exercise(kHostManyTargets);
  }

  // Whether sessions that had ended can have filled the host, when it closed this connection.
  bool MayHaveBeenFull(const HostLine& line) {
    constexpr std::size_t kMostTried = 64;
    if (line.others + line.recent < kSessionsThatMustFit) return false;
    if (has_limit_ || line.recent >= kMostTried) return true;
    const std::size_t room = writer_.RoomFor(line.recent + 1);
    if (room > line.recent) return false;
    // It has a limit. That explains nothing if it frees a session as soon as that ends.
    has_limit_ = room < 3;
    for (int round = 0; round < 3 && !has_limit_; ++round) {
      trial_.Linger(20ms);
      has_limit_ = writer_.RoomFor(room) < room;
    }
    return has_limit_;
  }

  void Unacknowledged(HostLine& line) {
    const bool closed = !line.open();
    if (line.others >= kSessionsThatMustFit)
      return Refused(line, closed ? "It closed the next." : "It left the next waiting.");
    if (closed) return Dropped(line);
    Fail(line, kHostAcknowledges, NotInTime("an acknowledgement (0/1)"));
  }

  // The host is at its limit of sessions. The walk goes on without those that don't fit.
  void Refused(HostLine& line, const char* how) {
    most_at_once_ = line.others;
    Retire(line);
    if (line.others >= kSessionsThatShouldFit) return;
    findings_.set_context("Connected many targets at once.");
    findings_.Fail(kHostManyTargets, {fmt::format("{} sessions at once", kSessionsThatShouldFit),
                                      fmt::format("It served {}. {}", line.others, how)});
  }

  void AwaitLargePacket(HostLine& line) {
    trial_.Linger(trial_.Window(200ms));
    if (!line.open()) return;
    findings_.Exercise(kHostLargePackets);
  }

  void TooLarge(HostLine& line, const char* how) {
    findings_.Fail(kHostLargePackets, {"it to accept the packet", how, line.link->last_write()});
    line.large = false;
    line.excused = true;
    if (ledger_) ledger_->Excuse(line.link->index());
  }

  void DemandRefusal(HostLine& line, const Rule& rule) {
    const auto acknowledged = [&] {
      return line.heard.size() >= 4 &&
             std::ranges::any_of(std::array{ByteOrder::kLittle, ByteOrder::kBig}, [&](auto order) {
               return PacketType{Load<std::uint32_t>(line.heard.data(), order)} ==
                      PacketType::kAcknowledgement;
             });
    };
    trial_.WaitFor([&] { return acknowledged() || !line.open(); },
                   trial_.Window(std::exchange(refusal_wait_, 50ms)));
    findings_.Exercise(rule);
    if (acknowledged() && line.link != nullptr)
      findings_.Fail(rule, {"no acknowledgement", "It sent one.", line.link->last_write()});
  }

  void CheckClaim(HostLine& line, const Subject::Memory& before, std::uint64_t claim) {
    if (claim < (256U << 20)) return;  // A smaller one can't be told from other growth.
    // Filling memory takes time, so it is watched until it stops growing.
    Subject::Memory after = before;
    std::uint64_t earlier = 0;
    do {
      earlier = after.resident;
      trial_.Linger(trial_.Window(400ms));
      after = trial_.subject().PeakMemory().value_or(before);
    } while (after.resident > earlier + (1 << 20) && after.resident < before.resident + claim / 4);
    const std::uint64_t used = std::max(after.resident, before.resident) - before.resident;
    const std::uint64_t reserved = std::max(after.reserved, before.reserved) - before.reserved;
    // The C library reserves 128 MiB for a moment when a thread first allocates.
    if (used < claim / 4 && reserved < claim / 4 * 3) return;
    Fail(line, kHostSurvivesGreedy,
         {"its memory to grow with the bytes that arrive",
          fmt::format("It grew by {} MiB.", std::max(used, reserved) >> 20),
          line.link->last_write()});
  }

  // Whether the host still follows a session.

  std::optional<Uid> SendProbe(HostLine& line, bool joined) {
    Uid uid = 0;
    Bytes bytes = joined ? line.target->Directory() : Bytes{};
    const Bytes directory = line.target->Probe(uid);
    bytes.insert(bytes.end(), directory.begin(), directory.end());
    Write(line, bytes, /*last=*/true);
    Await(line, Wait::kReplies);
    return directory.empty() ? std::nullopt : std::optional(uid);
  }

  // A host that was given no orders is free not to select. So its silence counts only if it is
  // capturing from this target, or selects for a plain target at the same moment.
  void Probe(HostLine& line, bool joined) {
    if (!line.target || line.excused || line.stalled) return;
    Await(line, Wait::kReplies);
    if (!line.open()) return;
    const bool was_capturing = line.model.capturing();
    const bool has_stopped = line.model.ever_selected() && !was_capturing;
    findings_.set_context("Replaced the counter directory by one with a single new counter.");
    const std::optional<Uid> uid = SendProbe(line, joined);
    if (!uid || !line.model.selectable() || has_stopped || !probes_ || line.may_drop) return;
    // A selection of what the probe has withdrawn answers an earlier directory.
    const auto answered = [&] {
      return !line.open() ||
             (line.model.reselected() && (!line.model.capturing() || line.model.Selects(*uid)));
    };
    if (!ledger_ && !trial_.WaitFor(answered, trial_.Window(500ms) + 2 * writer_.slowest())) {
      const bool selects_for_others = Compare(answered);
      if ((selects_for_others || was_capturing) && !writer_.AwaitCommands(line, answered))
        return Unanswered(line, selects_for_others);
      probes_ = answered();
    }
    if (!line.open() || !line.model.Selects(*uid)) return;
    if (was_capturing) findings_.Exercise(kHostSelectsAgain);
    if (auto breach = line.model.StaleUids()) findings_.Fail(kHostDeclaredUids, std::move(*breach));
  }

  void Unanswered(HostLine& line, bool selects_for_others) {
    Breach breach = NotInTime("a new selection");
    breach.place = line.link->last_write();
    probes_ = false;
    // If it took no new target either, it is held up, and the walk's next steps will show by what.
    const auto extra = lines_.find(kExtraTarget);
    if (lines_.size() > 2 && extra != lines_.end() && !extra->second.model.acknowledged()) return;
    if (!selects_for_others) return findings_.Fail(kHostSelectsAgain, std::move(breach));
    breach.hint =
        "It selected for a plain target meanwhile, so it seems to have lost this session.";
    scene_.extra_target = false;
    Fail(line, kHostKeepsSession, std::move(breach));
  }

  // Whether the host selects after each directory of a plain target, before `over`.
  bool Compare(const Condition& over) {
    if (walk_.alone || lines_.contains(kExtraTarget)) return false;
    HostLine& other = ConnectExtra();
    const auto soon = [&](const Condition& condition) {
      const auto stop = [&] { return condition() || over() || !other.open(); };
      return trial_.WaitFor(stop, trial_.Window(1s)) && condition() && other.open() && !over();
    };
    bool selects = soon([&] { return other.model.acknowledged(); });
    if (selects) {
      Write(other, other.target->Prepare(Encoder(ByteOrder::kLittle).Encode(PlainDirectory())),
            true);
      selects = soon([&] { return other.model.capturing(); });
    }
    for (int probes = 0; selects && probes < 2; ++probes) {
      const Uid uid = SendProbe(other, false).value_or(0);
      selects = soon([&] { return other.model.Selects(uid); });
    }
    // It stays if it can, since a hang-up is one more thing that may go wrong.
    if (!other.model.acknowledged()) Retire(other);
    return selects;
  }

  HostLine& ConnectExtra() {
    scene_.extra_target = true;
    HostLine& line = lines_[kExtraTarget];
    Connect(line, kExtraTarget, Manner{});
    if (!line.open()) return line;
    Write(line, line.target->Prepare(Encoder(ByteOrder::kLittle).Encode(SampleMetadata())), true);
    return line;
  }

  // The end.

  void Conclude() {
    const bool recording = IsRecording(walk_);
    for (auto& [number, line] : lines_) Finish(line);
    if (recording) trial_.Linger(100ms);
    AwaitAll(Wait::kEvidence);
    AwaitReports();
    if (recording && !walk_.alone) ServeTheNext();
    trial_.Linger(trial_.Window(recording ? 100ms : 250ms));  // It may be slow to object.
    if (ended_ >= Growth::kSessionsPerSample) CheckGrowth();
  }

  void ServeTheNext() {
    // A host may be meant for one target, and then end.
    trial_.may_finish =
        std::ranges::none_of(lines_, [](const auto& entry) { return entry.second.excused; });
    for (auto& [number, line] : lines_) {
      if (line.link != nullptr && line.link->dropped())
        findings_.Note("The program closed the connection, as it may after what it was sent.");
      Retire(line);
    }
    HostLine& next = ConnectExtra();
    next.greeted = true;
    AwaitAcknowledgement(next);
  }

  void CheckGrowth() {
    const RuleList judged{&kHostFreesSessions, &kHostSteadyMemory};
    if (!growth_.CanTell()) {
      for (const Rule* rule : judged) findings_.Skip(*rule, "its process can't be seen from here");
      return;
    }
    std::vector<Overdue> leaks;
    for (const TimePoint end = trial_.Now() + patience_.Window(5s);; trial_.Linger(250ms)) {
      leaks = growth_.Leaks(trial_.subject().CurrentUsage().value_or(Usage{}));
      if (leaks.empty() || trial_.Now() > end) break;
    }
    findings_.Exercise(judged);
    findings_.set_context(fmt::format("{} targets came and went.", ended_));
    for (Overdue& leak : leaks) findings_.Fail(*leak.rule, std::move(leak.breach));
  }

  void Keep() {
    std::set<const Rule*> kept = blame_->Provoked(playing_.walk.steps.size());
    const auto unless_sent = [&](std::uint32_t family, const Rule& rule, const char* reason) {
      if (!families_sent_.contains(family) && kept.erase(&rule) != 0) findings_.Skip(rule, reason);
    };
    unless_sent(3, kHostCaptures, "the host selects no counters");
    unless_sent(1, kHostTimeline, "the host keeps the timeline off");
    for (const Rule* rule : kept) findings_.Exercise(*rule);
  }

  // After each look at the connections.
  void Tick() {
    NoteFaults();
    if (ledger_ && ledger_->wrong()) FailInReports(*ledger_->wrong());
    for (auto& [number, line] : lines_) {
      if (line.link == nullptr || line.excused) continue;
      if (line.link->monitor().lost(Side::kHost))
        trial_.Abandon("its packets could not be told apart");
      if (!line.link->dropped()) {
        AnswerLate(line);
      } else if (line.model.acknowledged() && number != kExtraTarget) {
        Dropped(line);
      }
    }
  }

  // A target answers within a second, also while the walk is busy with another.
  void AnswerLate(HostLine& line) {
    if (!line.target || line.busy || line.stalled || !line.open()) return;
    if (!line.target->HasCommands()) {
      line.asked.reset();
    } else if (!line.asked) {
      line.asked = trial_.Now();
    } else if (trial_.Now() > *line.asked + 300ms && line.answers.empty()) {
      std::ranges::move(line.target->Answer(), std::back_inserter(line.answers));
    }
    if (line.answers.empty() || !line.link->PeerHasRead()) return;
    line.unread = 0;
    Bytes& next = line.answers.front();
    const std::size_t written =
        line.link->Write(ByteView(next).first(std::min<std::size_t>(next.size(), 2048))).size;
    next.erase(next.begin(), next.begin() + static_cast<std::ptrdiff_t>(written));
    if (next.empty()) line.answers.pop_front();
  }

  // Faults.

  // Hosts must accept Arm NN's short directory, and what only gator's tables mangle.
  bool WeBrokeARule() const {
    return std::ranges::any_of(findings_.own_breaches(), [](const Rule* rule) {
      return rule->level == reports::Level::kMust || rule == &kTimelineForm;
    });
  }

  void Dropped(HostLine& line) {
    if (line.large) return TooLarge(line, "It closed the connection.");
    if (line.may_drop || (!line.target && WeBrokeARule())) return void(line.excused = true);
    if (line.number != kExtraTarget) scene_.connection = line.number;
    trial_.on_tick = nullptr;
    line.link->vital = true;
    trial_.Linger({});
  }

  Breach NotInTime(const char* expected) const {
    return {expected, "That did not happen within " + Describe(patience_.ForAnswer()) + "."};
  }

  [[noreturn]] void Fail(HostLine& line, const Rule& rule, Breach breach) {
    if (line.number != kExtraTarget) scene_.connection = line.number;
    if (line.open() && !line.excused) {
      if (!breach.place) breach.place = line.link->last_write();
      // A command that could not be decoded may have been the one that was awaited.
      trial_.Require(!findings_.Failed(kHostWellFormed), "it breaks host.well-formed-commands");
      line.link->vital = true;
      trial_.CheckThatFramingHolds();
    }
    findings_.Fail(rule, std::move(breach));
    NoteFault(rule, Symptom::kSilence, scene_);
    trial_.Abandon(fmt::format("it breaks {}", rule.id));
  }

  [[noreturn]] void FailInReports(const Overdue& fault) {
    findings_.set_context("Told it to capture.");
    findings_.Fail(*fault.rule, fault.breach);
    NoteFaults();
    trial_.Abandon(fmt::format("it breaks {}", fault.rule->id));
  }

  void NoteFault(const Rule& rule, Symptom symptom, const Scene& scene) {
    Fault fault{symptom, &rule, {}, playing_.walk.steps.size(), scene};
    if (blame_) {
      const std::vector<Provocation> suspects = blame_->Suspects(symptom, rule, fault.steps, scene);
      if (!suspects.empty()) fault.provocation = suspects.front();
    }
    playing_.faults[std::string(rule.id)] = std::move(fault);
  }

  // For what the monitor and the ledger have found since the last time.
  void NoteFaults() {
    const std::vector<reports::Finding>& all = findings_.outcome().findings;
    if (std::exchange(findings_noted_, all.size()) == all.size()) return;
    for (const reports::Finding& finding : all) {
      if (playing_.faults.contains(finding.rule)) continue;
      NoteFault(*FindRule(finding.rule), Symptom::kBytes,
                {finding.place ? numbers_[finding.place->connection] : scene_.connection});
    }
  }

  std::uint64_t RawNow() const {
    return static_cast<std::uint64_t>((trial_.Now() + raw_offset_).time_since_epoch().count());
  }

  Trial& trial_;
  const Script& script_;
  const PlayOptions& options_;
  Findings& findings_ = trial_.findings();
  Patience patience_{trial_.options().timeout_scale, trial_.options().patience};
  HostWriter writer_{trial_, patience_};
  Playing playing_;
  Walk walk_;
  std::optional<HostBlame> blame_;
  std::size_t step_ = 0;
  Scene scene_;

  Link* first_ = nullptr;  // The connection that starting the host gave, until a target takes it.
  std::map<std::uint32_t, HostLine> lines_;
  std::map<std::uint32_t, std::uint32_t> numbers_;  // The walk's for each link.
  std::deque<TimePoint> ends_;                      // Of the latest sessions.
  std::int64_t ended_ = 0;
  std::size_t most_at_once_ = SIZE_MAX;
  Growth growth_;

  std::optional<Adapter> adapter_;
  std::optional<HostLedger> ledger_;
  std::optional<Orders> orders_;

  TimePoint started_{};
  Duration raw_offset_{};
  Duration refusal_wait_ = 1s;
  std::set<std::uint32_t> families_sent_;
  std::size_t findings_noted_ = 0;
  int vain_waits_ = 0;
  bool probes_ = true;
  bool has_limit_ = false;
};

}  // namespace

Playing PlayAgainstHost(Trial& trial, const Script& script, const PlayOptions& options) {
  return HostPlayer(trial, script, options).Run();
}

}  // namespace pipecheck::conformance
