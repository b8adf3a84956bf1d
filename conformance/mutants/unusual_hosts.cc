// Correct hosts, one for each freedom that the protocol leaves them.

#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {
namespace {

void ReadOnlyEvery(TestHost& h, Duration time) {
  h.on_step = [&h, time] {
    if (h.Now() >= h.deaf_until && &h.session() == &h.sessions().back())
      h.deaf_until = h.Now() + time;
  };
}

}  // namespace

TestPeers UnusualHosts() {
  return {
      {"PlainHost", {}, [](TestHost&) {}},
      {"SelectsNothing", {}, [](TestHost& h) { h.capturing = false; }},
      {"IdlesLikeGator",
       {},
       [](TestHost& h) {
         h.capturing = false;
         h.After<Metadata>([&h](auto&) {
           if (h.capturing || !h.session().acknowledged) return;
           h.Command();
           h.Send(JobSelection{.empty = true});
         });
       }},
      {"SelectsOneCounterLate",
       {},
       [](TestHost& h) {
         if (!std::exchange(h.capturing, false)) return;
         h.After<CounterDirectory>([&h](auto&) {
           h.Later(700ms, [&h] {
             std::vector<Uid> uids = h.session().directory.Uids();
             if (!uids.empty()) h.Send(PeriodicSelection{1ms, {uids.back()}});
           });
         });
       }},
      {"StopsRightAfterItSelects",
       {},
       [](TestHost& h) {
         if (h.capturing)
           h.After<CounterDirectory>([&h](auto&) {
             if (h.session().acknowledged) h.Send(PeriodicSelection{});
           });
       }},
      {"AsksForTheDirectory",
       {},
       [](TestHost& h) {
         h.After<Metadata>([&h](auto&) {
           if (h.session().acknowledged) h.Send(DirectoryRequest{});
         });
       }},
      {"SelectsForAJob",
       {},
       [](TestHost& h) {
         h.After<CounterDirectory>([&h](auto& directory) {
           if (h.session().acknowledged) h.Send(JobSelection{9, directory.Uids()});
         });
       }},
      {"AcknowledgesEachMetadata",
       {},
       [](TestHost& h) {
         h.Before<Metadata>([&h](auto&) {
           if (h.session().acknowledged) h.Send(Acknowledgement{});
         });
       }},
      {"HangsUpOnAnythingMalformed",
       {},
       [](TestHost& h) {
         h.HangUpOn<RawPacket>();
         h.HangUpOn<CounterDirectory>([&h](auto&) { return h.Malformed(); });
         h.HangUpOn<PeriodicCapture>([&h](auto&) { return h.Malformed(); });
         h.HangUpOn<Acknowledgement>();
       }},
      {"HangsUpOnASilentTarget",
       {},
       [](TestHost& h) {
         h.on_step = [&h] {
           if (!h.session().acknowledged && h.Age() > 2s) h.HangUp();
         };
       }},
      {"WritesByteByByte", {}, [](TestHost& h) { h.write_size = 1; }},
      {"ReadsInSmallPieces", {}, [](TestHost& h) { h.read_size = 61; }},
      {"ReadsTenTimesASecond", {}, [](TestHost& h) { ReadOnlyEvery(h, 100ms); }},
      {"ReadsTwiceASecond", {}, [](TestHost& h) { ReadOnlyEvery(h, 500ms); }},
      {"ReadsAsLittleAsItMay",
       {},
       [](TestHost& h) {
         h.read_size = 4104;
         ReadOnlyEvery(h, 4s);
       }},
      {"LeavesTheThirtyThirdTargetWaiting",
       {},
       [](TestHost& h) { h.accepts = [&h] { return h.sessions().size() < 32; }; }},
      {"SelectsForOneTargetAtATime",
       {},
       [](TestHost& h) {
         h.Withhold<PeriodicSelection>([&h](auto&) {
           return h.world().adapter() == nullptr && &h.session() != &h.sessions().front();
         });
       }},
  };
}

}  // namespace pipecheck::conformance::mutants
