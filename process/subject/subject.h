// The implementation under test, as a case sees it: a process, or an object inside GoogleTest.
#pragma once

#include <cstdint>
#include <ctime>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

#include "pipecheck/transport/clock.h"
#include "pipecheck/transport/connection.h"
#include "reference/trace/chunk.h"

namespace pipecheck::process {

// The implementation could not be judged at all. The message names the likely cause.
class NoVerdict : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Ending {
  bool normal = false;        // It finished its work: exit status 0.
  std::string description{};  // Follows "The program ": "died of SIGABRT", "exited with status 3".
  bool known = true;          // Otherwise its exit status could not be seen.
  int signal = 0;             // The one that killed it, also if a shell has passed that on.
};

// What can be observed of a subject besides its connections. All of it, if pipecheck started it.
struct Observable {
  bool fresh = true;        // It has had no connection before the one that Start gave.
  bool end = true;          // That it has ended. Its memory can be seen too.
  bool exit_status = true;  // Without it, no ending is normal.
  bool clock = true;        // Its timestamps can be compared with this machine's clock.
  std::optional<TimePoint> running_since{};  // If that may be before the call of Start.
  // It has served other cases. A walk is then played once, and what looks wrong is left to a run on
  // a new process. This is valid before Start.
  bool used = false;
};

// What a thread has done since it started.
struct ThreadActivity {
  Duration running{};
  Duration ready{};  // That, and the time in which it has waited for a processor.
  std::uint64_t sleeps = 0;

  bool operator==(const ThreadActivity&) const = default;
};

// What a program holds at one moment. A process counts as a thread.
struct Usage {
  std::int64_t descriptors = 0;
  std::int64_t threads = 0;
  std::int64_t resident = 0;
  std::int64_t reserved = 0;  // Address space.
  std::int64_t data = 0;      // The part of it that may be written to.
  // An emulator, valgrind or a sanitizer, all of which hold on to memory that the program has
  // freed.
  bool under_tool = false;
  std::map<int, ThreadActivity> activity{};  // By thread id.
};

// CLOCK_MONOTONIC_RAW minus CLOCK_MONOTONIC on this machine.
inline Duration MeasureRawClockOffset() {
  const auto read = [](clockid_t id) {
    timespec time{};
    clock_gettime(id, &time);
    return std::chrono::seconds(time.tv_sec) + Duration(time.tv_nsec);
  };
  // A pause between the two reads would spoil the result.
  for (;;) {
    const Duration before = read(CLOCK_MONOTONIC);
    const Duration offset = read(CLOCK_MONOTONIC_RAW) - before;
    if (read(CLOCK_MONOTONIC) - before < std::chrono::milliseconds(1)) return offset;
  }
}

// Keeps what each start of a subject says, for its author to read.
class RunLog {
 public:
  virtual ~RunLog() = default;

  // The subject is about to start. Gives the path that the names of this start's files begin with.
  virtual std::string Begin() = 0;
  virtual void Add(const trace::Chunk& chunk) = 0;
};

class Subject {
 public:
  virtual ~Subject() = default;

  RunLog* log = nullptr;

  // Starts it afresh and gives the first connection: the one that a target makes, or one made to a
  // host once it listens. Throws NoVerdict if there is none within the start-up timeout.
  virtual std::unique_ptr<Connection> Start() = 0;

  // A further connection, or null if none can be had in time.
  virtual std::unique_ptr<Connection> Connect(Duration timeout) = 0;

  // A target's attempts to connect are refused until the next Start, if that can be done from here.
  virtual void StopListening() {}

  // How it ended by itself, waiting up to `timeout` for that. Nothing while it is alive.
  virtual std::optional<Ending> AwaitEnding(Duration timeout) = 0;

  // The process that made the first connection has ended. From now on, it is the next that counts.
  virtual void FollowAnother() {}

  // A process has begun to serve a connection, or may have handed it on. If it is a child that
  // crashes later, that is the subject's ending.
  virtual void FindChildren() {}
  // Whether such a child has ended, and its status was lost. Valid after Stop.
  virtual bool MissedAnEnding() const { return false; }

  // How long it and this thread have been ready to run, and have had no processor. It only grows.
  virtual Duration TimeWithoutProcessor() { return {}; }
  // How long a thread of it has lately had to wait for a processor on waking, as of that call.
  virtual Duration WakeUpDelay() const { return {}; }

  virtual Duration RawClockOffset() const { return MeasureRawClockOffset(); }

  // Ends it at once. Connections stay open until afterwards. Safe to repeat.
  virtual void Stop() = 0;

  // Valid after Start.
  virtual Observable observable() const { return {}; }

  // Of the process at the other end, for a scenario's commands. Nothing if that is unknown.
  virtual std::optional<int> pid() const { return std::nullopt; }

  // Its memory in bytes, where that can be seen.
  struct Memory {
    std::uint64_t resident = 0;  // The most that it has used so far.
    std::uint64_t reserved = 0;  // What it has allocated, used or not.
  };
  virtual std::optional<Memory> PeakMemory() { return std::nullopt; }

  // Nothing where that can't be seen.
  virtual std::optional<Usage> CurrentUsage() { return std::nullopt; }

  // Tells it to end, as its user would: by closing its adapter's input, or else with SIGTERM. False
  // if that can't be done from here.
  virtual bool AskToEnd() { return false; }

  // From now on it can open only so many more descriptors. False if that can't be done from here.
  virtual bool LimitDescriptors(std::uint64_t /*more*/) { return false; }

  // The end of what it has written to standard error since it was last started.
  virtual std::string stderr_tail() const { return {}; }

  // The first lines of the first report that a sanitizer has written there. Valid after Stop.
  virtual std::string sanitizer_report() const { return {}; }

  // Its standard input and output, if it speaks the adapter protocol. Valid after Start.
  virtual Connection* adapter() { return nullptr; }
};

}  // namespace pipecheck::process
