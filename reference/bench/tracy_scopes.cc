// The time that a thread takes to record a scope, beside Tracy's zone. It is a program of its own,
// because Tracy starts its threads and listens on a port as soon as it is loaded.
//
// Each side sends through a socket to a collector that reads and discards.

#include <algorithm>
#include <atomic>
#include <barrier>
#include <common/TracyProtocol.hpp>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <thread>
#include <tracy/Tracy.hpp>

#include "pipecheck/transport/socket.h"
#include "reference/bench/c_scopes.h"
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

// Records that many scopes.
using Record = std::function<void(std::size_t count)>;

// The processor time of the recording threads, for each scope of each kind. The kinds take turns,
// so that they meet the same machine, and the pauses let the collectors catch up.
std::vector<double> TimeScopes(std::size_t thread_count, const std::vector<Record>& kinds) {
  const std::size_t each = kScopesPerRound / thread_count;
  std::vector<std::vector<double>> means(kinds.size(), std::vector<double>(thread_count * kRounds));
  std::barrier together(static_cast<std::ptrdiff_t>(thread_count));
  std::vector<std::jthread> threads;
  for (std::size_t thread = 0; thread < thread_count; ++thread) {
    threads.emplace_back([&, thread] {
      for (int round = 0; round < kRounds; ++round) {
        for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
          together.arrive_and_wait();
          const double before = ThreadNanoseconds();
          kinds[kind](each);
          means[kind][thread * kRounds + round] =
              (ThreadNanoseconds() - before) / static_cast<double>(each);
          std::this_thread::sleep_for(20ms);
        }
      }
    });
  }
  threads.clear();
  std::vector<double> medians(kinds.size());
  std::ranges::transform(means, medians.begin(), Median);
  return medians;
}

void RecordZones(std::size_t count) {
  for (std::size_t done = 0; done < count; ++done) {
    ZoneScopedN("work");
    asm volatile("" ::: "memory");
  }
}

void RecordScopes(target::Timeline& timeline, std::size_t count) {
  for (std::size_t done = 0; done < count; ++done) {
    const auto work = timeline.Begin("work");
    asm volatile("" ::: "memory");
  }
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
  const std::string endpoint = listener.endpoint().ToString();
  const Bytes acknowledgement = Encoder().Encode(Acknowledgement{});
  Profiler profiler({.endpoint = endpoint});
  const Collector of_cxx(listener.Accept(kPatience), acknowledgement);
  const pipecheck_options options{.endpoint = endpoint.c_str()};
  pipecheck_profiler* in_c = nullptr;
  pipecheck_create(&options, &in_c);
  Require(pipecheck_start(in_c) == PIPECHECK_OK, "the C profiler starts");
  const Collector of_c(listener.Accept(kPatience), acknowledgement);
  Require(profiler.WaitForHost(kPatience) && pipecheck_wait_for_host(in_c, 60'000) == PIPECHECK_OK,
          "the collectors acknowledge");

  Table table;
  for (const std::size_t threads : {1, 16}) {
    const std::vector<double> times = TimeScopes(
        threads, {RecordZones, std::bind_front(RecordScopes, std::ref(profiler.timeline())),
                  std::bind_front(RecordScopesInC, in_c)});
    Require(TracyIsConnected && of_tracy.bytes() > kScopesPerRound, "Tracy sends to its collector");
    pipecheck_losses losses;
    pipecheck_get_losses(in_c, &losses);
    Require(
        profiler.losses().records + losses.records == 0 &&
            std::min(of_cxx.bytes(), of_c.bytes()) > kRounds * kScopesPerRound * 2 * kEventBytes,
        "no scope is lost");
    const double zone = times[0];
    for (const auto& [language, scope] : {std::pair("C++", times[1]), std::pair("C", times[2])}) {
      table.Add({.work = fmt::format("Record a scope from {}, {} thread{}", language, threads,
                                     threads == 1 ? "" : "s"),
                 .measured = fmt::format("{:.1f} ns", scope),
                 .beside = fmt::format("Tracy: {:.1f} ns; ratio {:.2f}", zone, scope / zone),
                 .goal = "ratio at most 1",
                 .met = scope <= zone});
    }
  }
  pipecheck_destroy(in_c);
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
