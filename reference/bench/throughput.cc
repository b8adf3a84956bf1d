// How fast the timeline moves, beside memcpy and a bare socket.

#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <thread>

#include "reference/bench/table.h"
#include "reference/bench/tally.h"
#include "reference/bench/workloads.h"

namespace pipecheck::bench {
namespace {

constexpr int kRepeats = 7;
constexpr std::size_t kSocketEvents = std::size_t{1} << 23;
constexpr std::size_t kBlockSize = std::size_t{64} << 10;

double TimeBareSocket() {
  std::array<int, 2> ends{};
  Require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0, "there is a socket pair");
  std::size_t received = 0;
  const double time = Nanoseconds([&] {
    const std::jthread writer([&] {
      const Bytes block(kBlockSize);
      for (std::size_t sent = 0; sent < kSocketEvents * kEventBytes; sent += kBlockSize) {
        if (send(ends[0], block.data(), block.size(), MSG_NOSIGNAL) < 0) break;
      }
      close(ends[0]);
    });
    Bytes block(kBlockSize);
    for (ssize_t size = 0; (size = read(ends[1], block.data(), block.size())) > 0;) {
      received += static_cast<std::size_t>(size);
    }
  });
  close(ends[1]);
  Require(received == kSocketEvents * kEventBytes, "the bare socket carries it all");
  return time;
}

double TimeOurSocket() {
  TallyHost host(PrivateEndpoint(), {.counters = false});
  Profiler profiler(
      {.endpoint = PrivateEndpoint().ToString(), .when_full = target::WhenFull::kBlock});
  Require(profiler.WaitForHost(kPatience), "the host acknowledges");
  return Nanoseconds([&] {
    RecordEvents(profiler.timeline(), kSocketEvents);
    profiler.timeline().Commit();
    host.Await([](const Tally& tally) { return tally.events == kSocketEvents; });
  });
}

}  // namespace

void TimeMemory(Table& table) {
  const Bytes stream = RecordInferences(20'000);
  const std::size_t events = stream.size() / kEventBytes;
  const auto profiler = MakeSinkProfiler();
  Bytes copy(stream.size());
  std::vector<double> copying, writing, decoding;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    copying.push_back(Nanoseconds([&] { std::memcpy(copy.data(), stream.data(), stream.size()); }));
    writing.push_back(Nanoseconds([&] {
      RecordEvents(profiler->timeline(), events);
      Require(profiler->WaitUntilSent(kPatience), "all is sent");
    }));
    MessageCounter counter;
    decoding.push_back(Nanoseconds([&] { DecodeStream(copy, counter); }));
  }
  const auto add = [&](const char* work, const std::vector<double>& times) {
    const auto size = static_cast<double>(stream.size());
    table.Add({.work = work,
               .measured = fmt::format("{:.1f} GB/s", size / Median(times)),
               .beside = fmt::format("`memcpy`: {:.1f} GB/s; ratio {:.2f}", size / Median(copying),
                                     Median(copying) / Median(times))});
  };
  add("Write events", writing);
  add("Decode timeline messages", decoding);
}

void TimeSocket(Table& table) {
  std::vector<double> bare, ours;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    bare.push_back(1000 * kSocketEvents / TimeBareSocket());
    ours.push_back(1000 * kSocketEvents / TimeOurSocket());
  }
  const double ratio = Median(ours) / Median(bare);
  table.Add(
      {.work = "Events through a socket to a host that decodes them",
       .measured = fmt::format("{:.0f} million a second, none lost", Median(ours)),
       .beside = fmt::format("bare socket: {:.0f} million; ratio {:.2f}", Median(bare), ratio),
       .goal = "ratio at least 0.25",
       .met = ratio >= 0.25});
}

}  // namespace pipecheck::bench
