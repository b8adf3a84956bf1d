#include "conformance/ledger/ledger.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"
#include "process/subject/subject.h"

namespace pipecheck::conformance {
namespace {

using namespace rules;

std::string KeyOf(const Json& request) {
  return request.value("category", "") + "/" + request.value("name", "");
}

// Of the target, for that time of ours. It may read both of this machine's clocks.
std::uint64_t EarliestTime(const ClockCheck& clock, std::uint64_t time) {
  const std::uint64_t seen = clock.ToTargetTime(time);
  if (!clock.window() || seen != time) return seen;
  return std::min(seen, time + static_cast<std::uint64_t>(clock.window()->raw_offset));
}

}  // namespace

std::optional<Act> Ledger::Request(std::string_view json, const Moment& now) {
  const Json request = Json::parse(json.begin(), json.end(), nullptr, false);
  if (!request.is_object() || !request.value("op", Json()).is_string())
    throw process::NoVerdict("A request of the walk is no JSON object with an \"op\".");
  if (!Enter(request)) return std::nullopt;
  tell_(request);
  unanswered_.push_back(request);
  progress_ = now.watched();
  const std::string op = request["op"];
  if (op == "count" || op == "set") {
    OnChange(request, now);
  } else if (op == "job") {
    const std::uint64_t id = WholeNumber(request, "object_id");
    our_jobs_.insert(id);
    if (id == job_ && !job_uids_.empty())
      owed_jobs_.push_back(
          {request.value("phase", "") == "before" ? JobPhase::kBefore : JobPhase::kAfter, id,
           job_uids_, stalled || !job_echoed_ || misses_jobs_, now.ns()});
  } else if (op == "add_entity") {
    // A label can't be divided.
    if (request.value("name", "").size() > tolerance::kBigSelection)
      findings_.Excuse({&kMaxDataLength});
    timeline_.AddEntity(request.value("name", ""), request.value("type", ""));
    return Act::kDeclareEntity;
  } else if (op == "events") {
    findings_.Excuse({&kLives});  // An adapter may give them any class.
    timeline_.AddEvents(request.value("entity", ""), WholeNumber(request, "threads"),
                        WholeNumber(request, "count"));
    return Act::kEventBurst;
  } else {
    registered_.push_back(request);
    if (has_directory_) late_.insert(KeyOf(request));
    // The older form of the directory has a record for each core.
    if (request.contains("cores") && WholeNumber(request, "cores") > tolerance::kManyCounters)
      findings_.Excuse({&kMaxDataLength});
    if (registered_.size() <= tolerance::kManyCounters) return std::nullopt;
    findings_.Excuse({&kMaxDataLength});  // Nor can a directory.
    return Act::kManyCounters;
  }
  return std::nullopt;
}

bool Ledger::Enter(const Json& request) {
  const std::string op = request["op"];
  const auto lacks = [&](const std::string& kind) {
    return request.contains(kind) &&
           !names_.contains({"add_" + kind, "/" + request.value(kind, "")});
  };
  if (lacks("device") || lacks("set") || lacks("entity")) return false;
  if (op == "count" || op == "set") return names_.contains({"add_counter", KeyOf(request)});
  names_.emplace(op, KeyOf(request));
  return true;
}

void Ledger::OnChange(const Json& request, const Moment& now) {
  const auto found = uids_.find(KeyOf(request));
  if (found == uids_.end()) return;
  const auto uid = static_cast<Uid>(found->second.first + WholeNumber(request, "core"));
  if (!accounts_.contains(uid)) return;
  Account& account = accounts_[uid];
  const std::uint64_t value = WholeNumber(request, "value");
  account.samples = 0;
  // A sampler that a stall has blocked may keep the time that it had read before.
  if (account.delta ? account.arrived >= account.most : account.IsUpToDate())
    account.counted_ns = stalled ? 0 : now.ns();
  if (!account.delta) return account.levels.push_back(static_cast<std::uint32_t>(value));
  account.most += value;
  if (IsSelected(uid)) account.least = std::max(account.least, account.arrived) + value;
}

void Ledger::OnAnswer(const Json& answer, const Moment& now) {
  if (unanswered_.front()["op"] == "events")
    timeline_.OnDropped(answer.contains("error") ? 0 : WholeNumber(answer, "dropped"));
  unanswered_.pop_front();
  progress_ = now.watched();
  if (!unanswered_.empty()) return;
  for (auto& [uid, account] : accounts_) account.samples = 0;
}

void Ledger::OnCommand(const Packet& command, const TargetModel& model) {
  if (std::holds_alternative<JobSelection>(command)) earlier_job_.reset();
  if (!model.acknowledged() || distrusted_ || !model.Obeys(TypeOf(command))) return;
  if (const auto* periodic = std::get_if<PeriodicSelection>(&command)) {
    periodic_.clear();
    if (!periodic->Stops()) periodic_.insert(periodic->uids.begin(), periodic->uids.end());
  } else if (const auto* job = std::get_if<JobSelection>(&command)) {
    job_echoed_ = false;
    job_ = job->object_id;
    job_uids_ = {job->uids.begin(), job->uids.end()};
  } else if (std::holds_alternative<DeactivateTimeline>(command) &&
             model.Obeys(PacketType::kDeactivateTimeline)) {
    timeline_.OnDeactivate();
  }
  Forgive();
}

void Ledger::OnNewSession() {
  periodic_.clear();
  if (!job_uids_.empty()) earlier_job_ = job_;
  job_uids_.clear();
  owed_jobs_.clear();
  distrusted_ = false;
  timeline_.OnDeactivate();
  Forgive();
  for (auto& [uid, account] : accounts_) account.was_selected = false;
}

void Ledger::Distrust() {
  periodic_.clear();
  job_uids_.clear();
  earlier_job_.reset();
  distrusted_ = true;
  Forgive();
}

const Ledger::OwedJob* Ledger::FirstOwedJob() const {
  const auto found = std::ranges::find(owed_jobs_, false, &OwedJob::optional);
  return found != owed_jobs_.end() ? &*found : nullptr;
}

void Ledger::OnCaughtUp() {
  std::erase_if(owed_jobs_, [](const OwedJob& job) { return job.optional; });
  late_.clear();
}

void Ledger::Forgive() {
  for (auto& [uid, account] : accounts_) {
    account.samples = 0;
    // Its first sample can't be older than its first selection.
    if (IsSelected(uid) && !account.was_selected && !Owes()) account.shown = account.levels.size();
    account.was_selected = account.was_selected || IsSelected(uid);
    if (!IsSelected(uid)) account.least = std::min(account.least, account.arrived);
  }
}

void Ledger::OnPacket(const Packet& packet, const Place& place, const Moment& now,
                      const ClockCheck& clock) {
  if (const auto* capture = std::get_if<PeriodicCapture>(&packet)) {
    CheckDate(*capture, place, clock);
    OnValues(capture->values, capture->timestamp, place, true);
  } else if (const auto* job = std::get_if<JobCapture>(&packet)) {
    OnJobCapture(*job, place, clock);
  } else if (const auto* directory = std::get_if<CounterDirectory>(&packet)) {
    OnDirectory(*directory, place);
  } else if (const auto* messages = std::get_if<TimelineMessages>(&packet)) {
    if (timeline_.OnMessages(*messages, place)) progress_ = now.watched();
  } else if (const auto* echo = std::get_if<PeriodicSelection>(&packet)) {
    std::erase_if(periodic_, [uids = AsSet(echo->uids)](Uid uid) {
      return !std::ranges::binary_search(uids, uid);
    });
    longest_period_ = std::max<Duration>(longest_period_, echo->period);
    // No walk waits for the samples of so long a period.
    if (echo->period > tolerance::kLongestAwaitedPeriod) periodic_.clear();
    Forgive();
    progress_ = now.watched();
  } else if (const auto* job_echo = std::get_if<JobSelection>(&packet)) {
    job_echoed_ = job_echo->object_id == job_;
    // It leaves out what its sets can't run at once.
    if (job_echoed_)
      std::erase_if(job_uids_,
                    [&](Uid uid) { return std::ranges::count(job_echo->uids, uid) == 0; });
    Forgive();
  } else if (TypeOf(packet) == PacketType::kTimelineDirectory) {
    progress_ = now.watched();
  }
}

void Ledger::OnDirectory(const CounterDirectory& directory, const Place& place) {
  std::map<std::string, std::pair<const CategoryRecord*, const CounterRecord*>> declared;
  for (const CategoryRecord& category : directory.categories) {
    for (const CounterRecord& counter : category.counters)
      declared[category.name + "/" + counter.name] = {&category, &counter};
  }
  const Rule& rule =
      registered_.size() > tolerance::kManyCounters ? kBigDirectory : kValuesDirectory;
  const auto check = [&](const Json& request, const char* what, const std::string& difference) {
    findings_.Exercise(rule);
    if (!difference.empty())
      findings_.Fail(rule, {fmt::format("the {} {} as registered", what, request["name"].dump()),
                            difference, place});
  };
  const auto check_owner = [&](const Json& request, const char* what, const auto& records,
                               const char* field, auto size) {
    const auto found = std::find_if(records.begin(), records.end(), [&](const auto& record) {
      return record.name == request.value("name", "");
    });
    if (found != records.end())
      check(request, what, Difference({{field, request[field]}}, {{field, (*found).*size}}));
  };
  has_directory_ = true;
  std::map<Uid, Account> accounts;
  for (Json fields : registered_) {
    if (fields["op"] == "add_device")
      check_owner(fields, "device", directory.devices, "cores", &DeviceRecord::cores);
    if (fields["op"] == "add_set")
      check_owner(fields, "set", directory.sets, "count", &SetRecord::count);
    if (fields["op"] != "add_counter") continue;
    const auto found = declared.find(KeyOf(fields));
    if (found == declared.end()) {
      if (!late_.contains(KeyOf(fields))) check(fields, "counter", "The directory lacks it.");
      continue;
    }
    const auto [category, counter] = found->second;
    const std::pair span(counter->first_uid, counter->last_uid);
    const auto [earlier, is_new] = uids_.try_emplace(found->first, span);
    // A later directory may give it other uids.
    for (std::uint32_t core = 0; core + span.first <= span.second; ++core) {
      const auto old = accounts_.find(earlier->second.first + core);
      const bool known = !is_new && old != accounts_.end() && old->second.counter == found->first;
      accounts[span.first + core] =
          known ? std::move(old->second)
                : Account{fields["class"] == "delta", span.first != span.second, found->first};
    }
    earlier->second = span;
    fields.erase("op");
    fields.emplace("device", "");
    fields.emplace("set", "");
    // A wrong span is the monitor's to report.
    check(fields, "counter", Difference(fields, DescribeCounter(directory, *category, *counter)));
  }
  accounts_ = std::move(accounts);
}

bool Ledger::Account::Awaits(std::uint32_t value) const {
  if (delta) return arrived + value <= most;
  const auto level = std::ranges::find(levels, value);
  return level != levels.end() && std::cmp_greater_equal(level - levels.begin(), shown);
}

void Ledger::CheckDate(const PeriodicCapture& capture, const Place& place,
                       const ClockCheck& clock) {
  if (!clock.window() || findings_.Failed(kCaptureClock)) return;
  for (const auto& [uid, value] : capture.values) {
    const auto found = accounts_.find(uid);
    if (value == 0 || found == accounts_.end()) continue;
    const Account& account = found->second;
    if (account.counted_ns == 0 || !account.Awaits(value)) continue;
    const Duration early(EarliestTime(clock, account.counted_ns) - capture.timestamp);
    if (early <= longest_period_ + patience_(tolerance::kEarlySample)) continue;
    return findings_.Fail(
        kCaptureClock,
        {"the time at which the sample was taken",
         fmt::format("It is {} before the value of uid {} was counted or set.", Describe(early),
                     uid),
         place, "Its times seem to be worked out from the period, not read from the clock.",
         Symptom::kTiming});
  }
}

void Ledger::OnValues(const std::vector<CounterValue>& values, std::uint64_t time,
                      const Place& place, bool periodic) {
  std::set<Uid> seen;  // The monitor reports a uid that comes twice.
  for (const auto& [uid, value] : values) {
    const auto found = accounts_.find(uid);
    if (found == accounts_.end() || !seen.insert(uid).second) continue;
    Account& account = found->second;
    account.samples += periodic ? 1 : 0;
    account.place = place;
    account.latest = value;
    account.arrived += account.delta ? value : 0;
    if (account.delta || account.levels.empty()) continue;
    // A sample that was taken earlier may arrive later.
    const bool newest = time >= account.latest_time;
    account.latest_time = std::max(account.latest_time, time);
    const auto from =
        account.levels.begin() +
        static_cast<std::ptrdiff_t>(newest && account.shown > 0 ? account.shown - 1 : 0);
    const auto level = std::find(from, account.levels.end(), value);
    if (level != account.levels.end()) {
      account.shown = std::max<std::size_t>(account.shown, level - account.levels.begin() + 1);
      findings_.Exercise(kValuesAbsolute);
    } else if (account.shown > 0 && newest) {
      findings_.Fail(kValuesAbsolute,
                     {fmt::format("the level {} for uid {}", account.levels.back(), uid),
                      fmt::format("The sample is {}.", value), place,
                      value == 0 ? "It seems to be reset like a delta." : ""});
    }
  }
  for (const Uid uid : seen) {
    const Account& account = accounts_[uid];
    if (account.arrived <= account.most || findings_.Failed(kValuesPerCore)) continue;
    std::uint64_t arrived = 0;
    std::uint64_t counted = 0;
    const auto [first, last] = uids_[account.counter];
    for (std::uint32_t core = first; core <= last; ++core) {
      arrived += accounts_[core].arrived;
      counted += accounts_[core].most;
    }
    findings_.Fail(
        arrived <= counted ? kValuesPerCore : kValuesDelta,
        {fmt::format("samples of uid {} that add up to {}, which is what was counted", uid,
                     account.most),
         fmt::format("They add up to {}. The latest is {}.", account.arrived, account.latest),
         place,
         account.latest == account.most ? "It seems to send totals, or to send an amount twice."
                                        : ""});
    return;
  }
}

void Ledger::OnJobCapture(const JobCapture& capture, const Place& place, const ClockCheck& clock) {
  OnValues(capture.values, capture.timestamp, place, false);
  if (earlier_job_ && our_jobs_.contains(*earlier_job_)) {
    return findings_.Fail(kStartsAfresh,
                          {"no per-job capture until a job is selected in this session",
                           "One came, and the last session had selected a job.", place});
  }
  if (!our_jobs_.contains(capture.object_id)) return;
  const char* const phase = capture.phase == JobPhase::kBefore ? "before" : "after";
  const auto is_it = [&](const OwedJob& job) {
    return job.phase == capture.phase && job.object_id == capture.object_id;
  };
  const auto found = std::ranges::find_if(
      owed_jobs_, [&](const OwedJob& job) { return is_it(job) || !job.optional; });
  owed_jobs_.erase(owed_jobs_.begin(), found);
  if (owed_jobs_.empty() || !is_it(owed_jobs_.front())) {
    if (capture.object_id == 0) return;  // The program's own jobs may well have this id.
    return findings_.Fail(
        kValuesJob,
        {"one capture for each start and end of the selected job",
         fmt::format("This one is marked {} job {:#x}, and no such job was waiting for it.", phase,
                     capture.object_id),
         place});
  }
  const Duration early(EarliestTime(clock, owed_jobs_.front().asked_ns) - capture.timestamp);
  if (clock.window() && early > tolerance::kClockSlack && !findings_.Failed(kCaptureClock)) {
    findings_.Fail(kCaptureClock,
                   {"the time at which the job began or ended",
                    "It is " + Describe(early) + " before the job was asked for.", place});
  }
  for (const CounterValue& value : capture.values) {
    const auto account = accounts_.find(value.uid);
    if (owed_jobs_.front().uids.erase(value.uid) == 0) {
      findings_.Fail(kValuesJob, {"each uid of the job's selection once",
                                  fmt::format("The capture has uid {}.", value.uid), place});
    } else if (account != accounts_.end() && !owed_jobs_.front().optional &&
               !periodic_.contains(value.uid) && !account->second.IsUpToDate() &&
               (!account->second.delta || value.value != UINT32_MAX)) {
      const Overdue shortfall = *Shortfall(value.uid, account->second);
      findings_.Fail(*shortfall.rule, shortfall.breach);
    }
  }
  if (!owed_jobs_.front().uids.empty()) return;
  owed_jobs_.pop_front();
  findings_.Exercise(kValuesJob);
}

std::optional<Overdue> Ledger::Shortfall(Uid uid, const Account& account) const {
  if (account.IsUpToDate() || findings_.Failed(kValuesPerCore)) return std::nullopt;
  if (account.delta) {
    return Overdue{&kValuesDelta,
                   {fmt::format("samples of uid {} that add up to at least {}", uid, account.least),
                    fmt::format("They add up to {}.", account.arrived), account.place}};
  }
  return Overdue{&kValuesAbsolute,
                 {fmt::format("the level {} for uid {}", account.levels.back(), uid),
                  fmt::format("The latest sample is {}.", account.latest), account.place}};
}

bool Ledger::Settled(const TargetModel& model, const Moment& now) {
  if (Owes() || FirstOwedJob() != nullptr || !timeline_.Settled(model, now)) return false;
  for (const Uid uid : periodic_) {
    const auto found = accounts_.find(uid);
    if (found == accounts_.end()) continue;
    const Account& account = found->second;
    if (account.samples < tolerance::kSamplesToSettle || Shortfall(uid, account) ||
        (account.delta && account.latest == UINT32_MAX))
      return false;
  }
  for (const Uid uid : periodic_) {
    const auto found = accounts_.find(uid);
    if (found == accounts_.end() || found->second.most == 0) continue;
    Account& account = found->second;
    // What was counted before it was selected comes with its first sample, or never.
    account.most = account.least = std::min(account.arrived, account.most);
    findings_.Exercise(kValuesDelta);
    if (account.shares_counter) findings_.Exercise(kValuesPerCore);
  }
  return true;
}

std::optional<Overdue> Ledger::Check(const TargetModel& model, const Moment& now) {
  const bool bursts = Owes() && unanswered_.front()["op"] == "events";
  const Duration limit = patience_.ForAnswer() + (bursts ? patience_(tolerance::kBurst) : 0s) +
                         model.captures().UntilNextSample();
  if (now.watched() <= std::max(progress_ + limit, next_check_)) return std::nullopt;
  constexpr Duration kCheckInterval = 250ms;
  next_check_ = now.watched() + kCheckInterval;
  if (Owes()) {
    const std::string op = unanswered_.front()["op"];
    const Rule& rule = op == "count"        ? kValuesDelta
                       : op == "set"        ? kValuesAbsolute
                       : op == "job"        ? kValuesJob
                       : op == "add_entity" ? kValuesLabel
                       : bursts             ? kEventsAccounted
                                            : kValuesDirectory;
    return Overdue{&rule,
                   {"the adapter to answer " + op, "It did not.", std::nullopt,
                    "It may hang, or not flush its output.", Symptom::kSilence}};
  }
  if (const OwedJob* const owed = FirstOwedJob()) {
    const OwedJob& job = *owed;
    findings_.Fail(kValuesJob, Symptom::kSilence,
                   {fmt::format("a capture {} job {:#x}, with {}",
                                job.phase == JobPhase::kBefore ? "before" : "after", job.object_id,
                                Describe(std::vector(job.uids.begin(), job.uids.end()))),
                    "That did not happen within " + Describe(limit) + "."});
    // The session can do without these, and to end it could hide a graver fault.
    for (OwedJob& each : owed_jobs_) each.optional = true;
    misses_jobs_ = true;
    return std::nullopt;
  }
  for (const Uid uid : periodic_) {
    const auto found = accounts_.find(uid);
    if (found == accounts_.end() || found->second.samples < tolerance::kSamplesToSettle) continue;
    if (std::optional<Overdue> shortfall = Shortfall(uid, found->second)) return shortfall;
  }
  return timeline_.Lack(model);
}

}  // namespace pipecheck::conformance
