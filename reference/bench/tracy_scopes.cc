// The time that a thread takes to record a scope, beside Tracy's zone. It is a program of its own,
// because Tracy starts its threads and listens on a port as soon as it is loaded.
//
// Each side sends through a socket to a collector that reads and discards.

#include <atomic>
#include <common/TracyProtocol.hpp>
#include <cstdlib>
#include <ctime>
#include <thread>
#include <tracy/Tracy.hpp>

#include "pipecheck/transport/socket.h"
#include "reference/bench/table.h"
#include "reference/bench/workloads.h"
#include "reference/wire/encoder.h"

namespace pipecheck::bench {
namespace {

using namespace std::chrono_literals;

constexpr int kRounds = 41;
constexpr std::size_t kScopesPerRound = 16'000;

class Collector {
 public:
  Collector(std::unique_ptr<Connection> connection, const Bytes& greeting)
      : connection_(std::move(connection)) {
    Require(connection_ != nullptr, "the collector is connected");
    WriteAll(*connection_, greeting, kPatience);
    reader_ = std::jthread([this] {
      Bytes buffer(std::size_t{256} << 10);
      while (const std::size_t size = connection_->Read(buffer, Duration::max()).size)
        bytes_ += size;
    });
  }
  ~Collector() { connection_->Close(); }

  std::size_t bytes() const { return bytes_; }

 private:
  std::unique_ptr<Connection> connection_;
  std::atomic<std::size_t> bytes_ = 0;
  std::jthread reader_;
};

double ThreadNanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e9 * static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec);
}

// The processor time of the recording threads, for each scope. Their pauses let the collector catch
// up.
template <typename Record>
double TimeScopes(std::size_t thread_count, Record record) {
  const std::size_t each = kScopesPerRound / thread_count;
  std::vector<double> means(thread_count * kRounds);
  std::vector<std::jthread> threads;
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < kRounds; ++round) {
        const double before = ThreadNanoseconds();
        for (std::size_t done = 0; done < each; ++done) record();
        means[thread * kRounds + round] =
            (ThreadNanoseconds() - before) / static_cast<double>(each);
        std::this_thread::sleep_for(20ms);
      }
    });
  }
  threads.clear();
  return Median(means);
}

std::unique_ptr<Connection> ConnectToTracy() {
  const char* const port = std::getenv("TRACY_PORT");
  Require(port != nullptr, "TRACY_PORT is set");
  std::unique_ptr<Connection> connection;
  for (int tries = 0; !connection && tries < 100; ++tries, std::this_thread::sleep_for(50ms))
    connection = Connect(Endpoint::Parse(std::string("tcp:127.0.0.1:") + port), 1s);
  return connection;
}

Table Measure() {
  Bytes hello(tracy::HandshakeShibboleth,
              tracy::HandshakeShibboleth + tracy::HandshakeShibbolethSize);
  hello.resize(hello.size() + 4);
  Store(&hello[hello.size() - 4], std::uint32_t{tracy::ProtocolVersion}, ByteOrder::kLittle);
  const Collector of_tracy(ConnectToTracy(), hello);

  Listener listener(Endpoint{.name = "pipecheck-bench-scopes"});
  Profiler profiler(
      {.endpoint = listener.endpoint().ToString(), .when_full = target::WhenFull::kBlock});
  const Collector ours(listener.Accept(kPatience), Encoder().Encode(Acknowledgement{}));
  Require(profiler.WaitForHost(kPatience), "the collector acknowledges");
  target::Timeline& timeline = profiler.timeline();
  const target::LabelRef type = timeline.AddLabel("work");

  Table table;
  for (const std::size_t threads : {1, 16}) {
    const double clock = TimeScopes(threads, [] {
      timespec time{};
      clock_gettime(CLOCK_MONOTONIC_RAW, &time);
      clock_gettime(CLOCK_MONOTONIC_RAW, &time);
    });
    const double zone = TimeScopes(threads, [] { ZoneScopedN("work"); });
    const double scope = TimeScopes(threads, [&] { const auto work = timeline.Begin(type); });
    Require(TracyIsConnected && of_tracy.bytes() > kScopesPerRound, "Tracy sends to its collector");
    Require(profiler.losses().records == 0 && ours.bytes() > kScopesPerRound, "no scope is lost");
    table.Add({.work = fmt::format("Record a scope, {} thread{}", threads, threads == 1 ? "" : "s"),
               .measured = fmt::format("{:.0f} ns", scope),
               .beside = fmt::format("Tracy: {:.0f} ns; ratio {:.2f}. Two clock reads: {:.0f} ns",
                                     zone, scope / zone, clock),
               .goal = "ratio at most 1",
               .met = scope <= zone});
  }
  return table;
}

}  // namespace
}  // namespace pipecheck::bench

int main() try {
  return pipecheck::bench::Measure().all_met() ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "pipecheck-bench-tracy: %s\n", error.what());
  return 2;
}
