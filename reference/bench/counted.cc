// The figures that are counted, not timed.

#include <array>
#include <thread>

#include "reference/bench/callgrind.h"
#include "reference/bench/table.h"
#include "reference/bench/workloads.h"
#include "reference/target/outbox.h"
#include "reference/wire/encoder.h"

namespace pipecheck::bench {
namespace {

// On both threads: 100, and one for each byte that the sender writes.
constexpr int kMostForAnEvent = 100 + kEventBytes;

Row InstructionRow(std::string work, const Cost& cost, int most) {
  return {.work = std::move(work),
          .measured = fmt::format("{:.0f} instructions", cost.instructions),
          .goal = fmt::format("at most {}", most),
          .met = cost.instructions <= most};
}

Row CountEvents(Callgrind& callgrind, std::size_t thread_count) {
  constexpr std::size_t kEvents = 2'000'000;
  const auto profiler = MakeSinkProfiler();
  const auto work = [&] {
    std::vector<std::jthread> threads(thread_count);
    for (auto& thread : threads) {
      thread = std::jthread([&] { RecordEvents(profiler->timeline(), kEvents / thread_count); });
    }
    threads.clear();
    Require(profiler->WaitUntilSent(kPatience), "all is sent");
  };
  work();  // The buffers are allocated on first use.
  const Cost cost = callgrind.Measure(kEvents, work);
  Row row = InstructionRow(
      fmt::format("Write an event, {} thread{}", thread_count, thread_count == 1 ? "" : "s"), cost,
      kMostForAnEvent);
  row.beside =
      fmt::format("per 1,000 events: {:.2f} allocations, {:.0f} atomics, {:.1f} system calls",
                  1000 * cost.allocations, 1000 * cost.atomics, 1000 * cost.system_calls);
  return row;
}

Row CountSwitchedOff(Callgrind& callgrind) {
  constexpr std::size_t kCalls = 1'000'000;
  Profiler profiler({.start = false});
  target::Timeline& timeline = profiler.timeline();
  const target::EntityRef entity = timeline.AddEntity();
  const auto repeat = [&](auto call) {
    return callgrind.Measure(kCalls, [&] {
      for (std::size_t done = 0; done < kCalls; ++done) {
        call();
        asm volatile("" ::: "memory");
      }
    });
  };
  const Cost loop = repeat([] {});
  const Cost cost = repeat([&] { const auto scope = timeline.Begin("inference", entity); });
  const double branches = cost.branches - loop.branches;
  return {.work = "Begin and end a scope, profiling off",
          .measured = fmt::format("{:.0f} instructions, {:.0f} of them a branch",
                                  cost.instructions - loop.instructions, branches),
          .goal = "one branch",
          .met = branches < 1.01};
}

void CountCaptures(Table& table, Callgrind& callgrind) {
  constexpr std::size_t kCaptures = 1000;
  constexpr std::size_t kCounters = 600;
  PeriodicCapture capture{.timestamp = 1};
  for (Uid uid = 0; uid < kCounters; ++uid) capture.values.push_back({uid, 7U * uid});

  target::Outbox outbox({});
  const Cost in_target = callgrind.Measure(kCaptures, [&] {
    for (std::size_t done = 0; done < kCaptures; ++done) {
      outbox.Clear();
      outbox.AddCapture(PacketType::kPeriodicCapture, std::array{capture.timestamp},
                        capture.values);
    }
  });

  const Packet packet = capture;
  Encoder encoder;
  Bytes bytes;
  const Cost in_encoder = callgrind.Measure(kCaptures, [&] {
    for (std::size_t done = 0; done < kCaptures; ++done) {
      bytes.clear();
      encoder.Append(packet, bytes);
    }
  });
  Require(std::ranges::equal(bytes, outbox.bytes()), "both give the same bytes");
  table.Add(InstructionRow("Encode a capture of 600 counters in the target", in_target, 5000));
  table.Add(InstructionRow("The same with `Encoder`", in_encoder, 5000));
}

Row CountDecoding(Callgrind& callgrind) {
  const Bytes stream = RecordInferences(2000);
  MessageCounter counter;
  DecodeStream(stream, counter);
  return InstructionRow("Decode a timeline message",
                        callgrind.Measure(counter.messages, [&] { DecodeStream(stream, counter); }),
                        65);
}

}  // namespace

void CountInstructions(Table& table, const std::string& dump_path) {
  Callgrind callgrind(dump_path);
  table.Add(CountEvents(callgrind, 1));
  table.Add(CountEvents(callgrind, 16));
  table.Add(CountSwitchedOff(callgrind));
  CountCaptures(table, callgrind);
  table.Add(CountDecoding(callgrind));
}

}  // namespace pipecheck::bench
