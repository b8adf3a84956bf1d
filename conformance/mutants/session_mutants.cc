// Targets that do not last through a session.

#include <algorithm>

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {
namespace {

// Records enough to fill a socket in about a second, and calls `on_full` once that has happened.
// Not while commands come, because a fault then breaks session.replies-kept as well.
void WhenTheHostStalls(TestTarget& t, const std::function<void()>& on_full) {
  t.inference_interval = 1ms;
  t.on_step = [&t, on_full] {
    if (t.Now() - std::max(t.session().last_flushed, t.session().last_read) > 1200ms) on_full();
  };
}

}  // namespace

TestPeers SessionMutants() {
  using namespace rules;
  return {
      {"CrashesAfterAWhile",
       {&kStaysUp},
       [](TestTarget& t) {
         t.After<Acknowledgement>([&t](auto&) { t.Later(2s, [] { throw Crash{}; }); });
       }},
      {"SendsEchoesNewestFirst",
       {&kRepliesInOrder},
       [](TestTarget& t) {
         const auto queue = std::make_shared<std::vector<PeriodicSelection>>();
         t.Ignore<PeriodicSelection>(
             [queue](auto& asked) { return queue->push_back(asked), true; });
         t.on_step = [&t, queue] {
           for (; !queue->empty(); queue->pop_back()) t.Obey(queue->back());
         };
       }},
      {"CrashesWhenItsBuffersRunOut",
       {&kStallSurvived},
       [](TestTarget& t) { WhenTheHostStalls(t, [] { throw Crash{}; }); }},
      {"DropsHalfAPacketWhenItsBuffersRunOut",
       {&kStallSurvived},
       [](TestTarget& t) {
         WhenTheHostStalls(t, [&t] {
           t.session().unsent.resize(t.session().unsent.size() / 2 | 1);
           t.session().last_flushed = t.Now();
         });
       }},
      {"DropsRepliesWhenItsBuffersRunOut",
       {&kRepliesKept},
       [](TestTarget& t) {
         t.Withhold<CounterDirectory>(
             [&t](auto&) { return t.Now() - t.session().last_flushed > 100ms; });
       }},
      {"DropsJobEchoesWhenItsBuffersRunOut",
       {&kRepliesKept},
       [](TestTarget& t) {
         t.Withhold<JobSelection>(
             [&t](auto&) { return t.Now() - t.session().last_flushed > 100ms; });
       }},
      {"KeepsItsSelectionForTheNextHost",
       {&kStartsAfresh},
       [](TestTarget& t) {
         t.reconnects = true;
         const auto last = std::make_shared<PeriodicSelection>();
         t.After<PeriodicSelection>([&t, last](auto&) { *last = t.selection; });
         t.After<Acknowledgement>([&t, last](auto&) { t.selection = *last; });
       }},
      {"KeepsItsJobForTheNextHost",
       {&kStartsAfresh},
       [](TestTarget& t) {
         t.reconnects = true;
         const auto last = std::make_shared<JobSelection>();
         t.After<JobSelection>([&t, last](auto&) { *last = t.job; });
         t.After<Acknowledgement>([&t, last](auto&) { t.job = *last; });
       }},
      {"WaitsBrieflyForALaterHost",
       {&kLateAck},
       [](TestTarget& t) {
         t.reconnects = true;
         const auto left = std::make_shared<std::optional<TimePoint>>();
         t.on_hang_up = [&t, left](bool) { *left = t.Now(); };
         t.Before<Acknowledgement>([&t, left](auto&) {
           if (*left && t.Now() > **left + 3s && !t.session().acknowledged) throw Crash{};
         });
       }},
      {"WaitsForRoomInABurst",
       {&kWorkGoesOn},
       [](TestTarget& t) { t.waits_for_room = true; },
       "answer events"},
      {"BlocksItsOnlyThread",
       {&kWorkGoesOn},
       [](TestTarget& t) {
         t.inference_interval = 1ms;
         t.on_step = [&t] {
           if (t.Now() > t.session().last_flushed + 100ms) t.world().Block();
         };
       },
       "None of its threads ran"},
      {"BlocksItsWorkerBesideAPoller",
       {&kWorkGoesOn},
       [](TestTarget& t) {
         t.on_step = [&t] {
           const bool polls = t.Age() % 200ms < 1ms || !t.selection.Stops();
           if (t.Now() > t.session().last_flushed + 100ms && !polls) t.world().Block();
         };
       },
       "None of its threads ran"},
      {"QueuesWithoutALimit",
       {&kSteadyMemory},
       [](TestTarget& t) {
         t.on_line = [&t](Json& answer) {
           // Only a burst that is too large for any other walk is kept.
           if (answer.value("dropped", 0) <= 40'000) return;
           t.world().Allocate(std::size_t{64} * answer["dropped"].get<std::size_t>());
           answer["dropped"] = 0;
         };
       },
       "its queue to have a limit"},
      {"WaitsForAHostAtItsEnd",
       {&kEndsCleanly},
       [](TestTarget& t) {
         t.on_end = [&t] {
           if (!t.sessions().empty() && t.session().acknowledged) throw Exit{};
         };
       },
       "it to end"},
      {"KeepsTheSocketOfARefusedHost",
       {&kFreesResources},
       [](TestTarget& t) {
         t.reconnects = true;
         t.on_huge = [&t](std::uint32_t) { t.world().LeakDescriptor(); };
       }},
      {"StartsATimerForEachSelection",
       {&kFreesResources},
       [](TestTarget& t) {
         t.After<PeriodicSelection>([&t](auto&) { t.world().LeakDescriptor(); });
       },
       "descriptors grew"},
      {"KeepsAnUnansweredSocket",
       {&kFreesResources},
       [](TestTarget& t) {
         t.reconnects = true;
         t.on_hang_up = [&t](bool) {
           if (!t.session().acknowledged) t.world().LeakDescriptor();
         };
       }},
      {"KeepsEachSessionsThread",
       {&kSteadyMemory},
       [](TestTarget& t) {
         t.reconnects = true;
         t.on_hang_up = [&t](bool) { t.world().Allocate(8 << 20); };
       }},
      {"PollsWhileNothingIsSelected",
       {&kRests},
       [](TestTarget& t) {
         t.on_step = [&t] {
           if (t.selection.Stops()) t.world().Spin();
         };
       }},
      {"ReadsAClosedSocket",
       {&kRests},
       [](TestTarget& t) {
         t.on_turn = [&t] {
           if (t.sessions().empty()) t.world().Spin();
         };
       }},
      {"CrashesAtItsEnd", {&kEndsCleanly}, [](TestTarget& t) { t.on_end = [] { throw Crash{}; }; }},
      {"FlushesForEverAtItsEnd",
       {&kEndsCleanly},
       [](TestTarget& t) {
         t.on_end = [&t] {
           if (t.sessions().empty() || t.session().unsent.empty()) throw Exit{};
         };
       },
       "it to end"},
      {"ExitsWhenTheHostHangsUp",
       {&kHangUpSurvived},
       [](TestTarget& t) { t.on_hang_up = [](bool) { throw Exit{}; }; },
       "exited with status 0"},
      {"DiesWhenTheHostHangsUp",
       {&kHangUpSurvived},
       [](TestTarget& t) { t.on_hang_up = [](bool) { throw Crash{}; }; }},
  };
}

}  // namespace pipecheck::conformance::mutants
