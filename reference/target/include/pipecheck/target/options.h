// How a profiler reaches its host, what it tells it, and how much memory it may use.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "pipecheck/transport/clock.h"
#include "pipecheck/transport/connection.h"
#include "pipecheck/wire/bytes.h"
#include "pipecheck/wire/timeline.h"

namespace pipecheck::target {

// Whether the timeline is reported from the acknowledgement on, from the host's request, or never.
enum class TimelineMode : std::uint8_t { kStartsOn, kStartsOff, kNone };

// What a recording thread does when the host is too slow and the buffers run out.
enum class WhenFull : std::uint8_t {
  kDrop,   // Drops the whole record, counts it and tells the host.
  kBlock,  // Waits until there is room, the timeline is switched off or the host leaves.
};

enum class ErrorKind : std::uint8_t {
  kUsage,       // The program's mistake: a refused registration, an endpoint that can't be parsed.
  kHost,        // The host's: a malformed command, or it runs as another user.
  kConnection,  // Connecting, reading or writing failed. The profiler goes on trying to connect.
  kBackend,     // A backend or callback threw, a running total went back, a clock had no pair.
  kResources,   // Memory ran out for a registration, or a new profiler could not start its threads.
};

struct Error {
  ErrorKind kind = ErrorKind::kUsage;
  std::string message{};
};

// A number outside its range is moved to the nearest end of it.
struct ProfilerOptions {
  // "@name", a socket path or "tcp:HOST:PORT". If empty, PIPECHECK_ENDPOINT or else
  // @gatord_namespace.
  std::string endpoint{};
  // Replaces the endpoint. Called on the profiler's thread; returns null while there is no host.
  std::function<std::unique_ptr<Connection>()> connect{};
  // False leaves connecting to Start, so that the first directory holds all the counters.
  bool start = true;

  ByteOrder order = kNativeOrder;
  TimelineMode timeline = TimelineMode::kStartsOn;
  TimelineForm timeline_form = TimelineForm::kCurrent;

  // For the metadata, cut at 255 characters. An empty process name means the program's own.
  std::string info = "pipecheck";
  std::string hardware_version{};
  std::string software_version{};
  std::string process_name{};

  Duration retry_interval = std::chrono::milliseconds(100);  // Between attempts to connect.
  Duration metadata_interval = std::chrono::seconds(1);      // Zero sends it only once.
  Duration flush_interval = std::chrono::milliseconds(10);   // The longest that a record waits.
  Duration stop_timeout = std::chrono::seconds(1);           // How long a host may stall Stop.
  std::chrono::microseconds min_period = std::chrono::milliseconds(1);

  // No packet is longer, header included: 4 KiB to 16 MiB. It limits the directory and a label.
  std::uint32_t max_data_length = std::uint32_t{4} << 20;
  std::size_t buffer_size = std::size_t{16} << 10;  // 512 to max_data_length.
  std::size_t buffer_count = 640;                   // Besides one for each thread that records.
  WhenFull when_full = WhenFull::kDrop;

  // The source of timestamps, which must outlive the profiler. Null means SystemClock().
  Clock* clock = nullptr;
  // Called on the thread that met the error, with no lock held. It must not throw, nor start, stop
  // or wait for the profiler. Without one, all errors but kConnection go to standard error.
  std::function<void(const Error&)> on_error{};

  // On a Unix socket, the host must run as this program's user, as root, or as this user: a name or
  // a number. If empty, PIPECHECK_PEER_USER.
  std::string peer_user{};

  // Called when the host has changed which counters are selected, or has left, and before any of
  // them is read. Ask Counter::selected. It has the limits of CounterSpec::read.
  std::function<void()> on_selection{};
  // Like `connect`, but gives a connected stream socket, which the profiler then owns, or -1.
  std::function<int()> connect_socket{};
};

}  // namespace pipecheck::target
