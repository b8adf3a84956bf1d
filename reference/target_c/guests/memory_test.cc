// The library when memory runs out, and how much it keeps.

#include <malloc.h>

#include <charconv>
#include <cstdlib>
#include <new>

#include "pipecheck/c/target.h"
#include "reference/target_c/guests/counting_host.h"

namespace {

// The allocations from number `first_failing` to `last_failing` fail.
std::atomic<std::int64_t> allocations = 0;
std::atomic<std::int64_t> first_failing = -1;
std::atomic<std::int64_t> last_failing = -1;
std::atomic<std::int64_t> bytes_in_use = 0;
// All allocations of this thread fail.
thread_local bool thread_starves = false;

void* Allocate(std::size_t size, std::size_t alignment) {
  if (thread_starves) throw std::bad_alloc();
  if (!pipecheck::target::is_test_thread) {
    const std::int64_t number = allocations.fetch_add(1, std::memory_order_relaxed);
    if (number >= first_failing && number <= last_failing) throw std::bad_alloc();
  }
  void* block = nullptr;
  if (posix_memalign(&block, alignment, std::max<std::size_t>(size, 1)) != 0)
    throw std::bad_alloc();
  bytes_in_use.fetch_add(static_cast<std::int64_t>(malloc_usable_size(block)),
                         std::memory_order_relaxed);
  return block;
}

void Free(void* block) {
  bytes_in_use.fetch_sub(static_cast<std::int64_t>(malloc_usable_size(block)),
                         std::memory_order_relaxed);
  std::free(block);
}

}  // namespace

void* operator new(std::size_t size) { return Allocate(size, alignof(std::max_align_t)); }
void* operator new(std::size_t size, std::align_val_t to) {
  return Allocate(size, static_cast<std::size_t>(to));
}
void* operator new(std::size_t size, const std::nothrow_t& /*tag*/) noexcept try {
  return operator new(size);
} catch (const std::bad_alloc&) {
  return nullptr;
}
void operator delete(void* block) noexcept { Free(block); }
void operator delete(void* block, std::size_t /*size*/) noexcept { Free(block); }
void operator delete(void* block, std::align_val_t /*to*/) noexcept { Free(block); }
void operator delete(void* block, std::size_t /*size*/, std::align_val_t /*to*/) noexcept {
  Free(block);
}

namespace pipecheck::target {
namespace {

// Uses every part of the library, and ignores each failure. Then memory comes back, and all has to
// work.
void RunDriver(const char* endpoint) {
  const pipecheck_options options{.endpoint = endpoint, .buffer_size = 512, .retry_interval_ms = 1};
  pipecheck_profiler* profiler = nullptr;
  pipecheck_device* device = nullptr;
  pipecheck_set* set = nullptr;
  pipecheck_counter* jobs = nullptr;
  pipecheck_entity network{};
  pipecheck_entity layer{};
  pipecheck_entity run{};
  pipecheck_event_class tick{};
  const auto starved = [] { return allocations > first_failing; };
  pipecheck_create(&options, &profiler);
  pipecheck_add_device(profiler, "a device with a long name", 2, &device);
  pipecheck_add_set(profiler, "a_set_with_a_long_name", 1, &set);
  const pipecheck_counter_spec spec{.category = "A_category_with_a_long_name",
                                    .name = "Jobs that have been run",
                                    .device = device};
  pipecheck_add_counter(profiler, &spec, &jobs);
  pipecheck_add_entity(profiler, "a network with a long name", "network", nullptr, &network);
  const pipecheck_counter_spec polled{.category = "NPU",
                                      .name = "A register with a long name",
                                      .bits = 32,
                                      .read = [](void*, uint32_t) { return uint64_t{7}; }};
  pipecheck_counter* cycles = nullptr;
  pipecheck_add_counter(profiler, &polled, &cycles);
  pipecheck_clock* clock = nullptr;
  pipecheck_add_clock(profiler, 1e9, 32, &clock);
  pipecheck_clock_sync(clock, 0, PIPECHECK_NOW);
  pipecheck_track core{};
  pipecheck_add_track(profiler, "a track with a long name", &core);
  pipecheck_start(profiler);
  while (!starved() && pipecheck_wait_for_host(profiler, 1) != PIPECHECK_OK) {
  }
  pipecheck_add_entity(profiler, "conv", "layer", &network, &layer);
  pipecheck_add_event_class(profiler, "a class with a long name", &tick);
  pipecheck_add_property(profiler, &layer, "a key with a long name", "value");
  pipecheck_link(profiler, &network, &layer, PIPECHECK_DATA);
  for (int runs = 0; runs < 3; ++runs) {
    pipecheck_begin(profiler, "a type with a long name", &layer, nullptr, PIPECHECK_NOW, &run);
    pipecheck_add_property(profiler, &run, "cl\xc3\xa9 with a long name",
                           "caf\xc3\xa9 with a long name");
    pipecheck_record(profiler, &run, tick, PIPECHECK_NOW);
    pipecheck_end(profiler, &run, PIPECHECK_NOW);
    pipecheck_job job;
    pipecheck_job_queue(profiler, &core, "a job with a long name", &layer, nullptr, PIPECHECK_NOW,
                        &job);
    pipecheck_job_start(profiler, &job, &core, pipecheck_clock_time(clock, 0));
    pipecheck_job_end(profiler, &job, PIPECHECK_NOW);
    pipecheck_counter_add(jobs, 1, 0);
    while (!starved() && pipecheck_wait_until_sent(profiler, 1) != PIPECHECK_OK) {
    }
  }
  pipecheck_remove_entity(profiler, &network);

  last_failing = -1;
  is_test_thread = true;
  if (profiler == nullptr) return;
  const pipecheck_counter_spec later{.category = spec.category, .name = "Later"};
  EXPECT_EQ(pipecheck_add_counter(profiler, &later, &jobs), PIPECHECK_OK);
  EXPECT_EQ(pipecheck_start(profiler), PIPECHECK_OK);
  // A session that met the lack of memory may still be ending.
  while (pipecheck_wait_for_host(profiler, 60000) == PIPECHECK_OK &&
         pipecheck_wait_until_sent(profiler, 60000) != PIPECHECK_OK) {
  }
  EXPECT_EQ(pipecheck_wait_for_host(profiler, 60000), PIPECHECK_OK);
  pipecheck_destroy(profiler);
}

class EachAllocation : public testing::TestWithParam<std::int64_t> {};

TEST_P(EachAllocation, MayFailAndTheHostGetsNothingBroken) {
  is_test_thread = true;
  std::int64_t failing = 0;
  for (bool reached = true; reached; ++failing) {
    CountingHost host;
    const std::string endpoint = host.endpoint();
    allocations = 0;
    first_failing = failing;
    last_failing = failing + GetParam();
    is_test_thread = false;
    RunDriver(endpoint.c_str());
    reached = allocations > failing;
    for (std::size_t i = 0; i < host.sessions().size(); ++i)
      ASSERT_EQ(host.AwaitEnd(i).faults, 0) << failing;
  }
  EXPECT_GT(failing, 100);
}

INSTANTIATE_TEST_SUITE_P(OnceOrFromThenOn, EachAllocation, testing::Values(0, INT32_MAX));

TEST(Memory, ARecordWithoutMemoryIsCounted) {
  CountingHost host;
  Profiler profiler({.endpoint = host.endpoint()});
  ASSERT_TRUE(profiler.WaitForHost(kAges) && profiler.WaitUntilSent(kAges));
  thread_starves = true;  // If the reading thread did too, the session could end meanwhile.
  profiler.timeline().Begin("inference").End();
  const Guid entity = profiler.timeline().AddEntity().guid();
  const Counter counter = profiler.AddCounter({.category = "NPU", .name = "Jobs"});
  thread_starves = false;
  EXPECT_EQ(entity, 0);
  EXPECT_EQ(counter.error(), "out of memory");
  EXPECT_EQ(profiler.losses().records, 3);  // The begin, its end and the entity.
}

// Acknowledges, and throws away what it is sent.
class Sink final : public Connection {
 public:
  bool IsOpen() const override { return true; }
  void Close() override {
    closed_ = true;
    closed_.notify_all();
  }
  IoResult Write(ByteView bytes, Duration /*timeout*/) override { return {.size = bytes.size()}; }
  IoResult Read(std::span<std::uint8_t> buffer, Duration /*timeout*/) override {
    if (std::exchange(acknowledged_, true)) {
      closed_.wait(false);
      return {.status = IoStatus::kClosed};
    }
    std::ranges::copy(Encoder().Encode(Acknowledgement{}), buffer.begin());
    return {.size = kHeaderSize};
  }

 private:
  bool acknowledged_ = false;
  std::atomic<bool> closed_ = false;
};

TEST(Memory, StaysFlatOverTenMillionPropertiesThatAllDiffer) {
  Profiler profiler({.connect = [] { return std::make_unique<Sink>(); },
                     .buffer_count = 16,
                     .when_full = WhenFull::kBlock});
  ASSERT_TRUE(profiler.WaitForHost(kAges));
  Timeline& timeline = profiler.timeline();
  const Scope scope = timeline.Begin("inference");
  const std::int64_t before = bytes_in_use;
  std::array<char, 20000> text{'\xc3', '\xa9'};
  std::fill(text.begin() + 2, text.end(), 'x');
  for (std::uint32_t number = 0; number < 10'000'000; ++number) {
    char* const digits = text.data() + 2;
    std::to_chars(digits, digits + 8, number);
    const std::string_view key = number % 16 == 0 ? std::string_view(digits, 8) : "key";
    timeline.AddProperty(scope.entity(), key, {text.data(), number % 5000 == 0 ? text.size() : 10});
  }
  EXPECT_LT(bytes_in_use - before, 4 << 20);
  EXPECT_EQ(profiler.losses().records, 0);
}

TEST(Memory, StaysFlatOverThreadsThatComeAndGo) {
  Profiler profiler({.connect = [] { return std::make_unique<Sink>(); },
                     .buffer_count = 16,
                     .when_full = WhenFull::kBlock});
  ASSERT_TRUE(profiler.WaitForHost(kAges));
  const std::int64_t before = bytes_in_use;
  for (int threads = 0; threads < 2000; ++threads)
    std::thread([&] { profiler.timeline().Begin("inference").End(); }).join();
  EXPECT_LT(bytes_in_use - before, 2 << 20);
}

}  // namespace
}  // namespace pipecheck::target
