#include <chrono>
#include <cstdio>
#include <thread>

#include "pipecheck/transport/endpoint.h"
#include "reference/target/cancellation.h"
#include "reference/target_c/boundary.h"
#include "reference/transport/peer_user.h"

using namespace pipecheck;
using namespace pipecheck::target;
using namespace pipecheck::target_c;

namespace {

void PassOn(const Error& error, const pipecheck_options& options) {
  // The call that met these returns them.
  if (error.kind == ErrorKind::kUsage || error.kind == ErrorKind::kResources) return;
  const pipecheck_status status = error.kind == ErrorKind::kHost ? PIPECHECK_HOST_ERROR
                                  : error.kind == ErrorKind::kConnection
                                      ? PIPECHECK_CONNECTION_ERROR
                                      : PIPECHECK_INVALID_ARGUMENT;
  if (options.on_error != nullptr) {
    options.on_error(status, error.message.c_str(), options.context);
  } else if (status != PIPECHECK_CONNECTION_ERROR) {
    std::fprintf(stderr, "pipecheck: %s\n", error.message.c_str());
  }
}

class CallbackClock final : public Clock {
 public:
  CallbackClock(uint64_t (*read)(void*), void* context) : read_(read), context_(context) {}

  TimePoint Now() const override {
    return TimePoint(Duration(static_cast<Duration::rep>(read_(context_))));
  }
  void SleepUntil(TimePoint deadline) override { std::this_thread::sleep_for(deadline - Now()); }

 private:
  uint64_t (*read_)(void*);
  void* context_;
};

void SetNumbers(const pipecheck_options& given, ProfilerOptions& options) {
  const auto set = [](Duration& option, uint32_t milliseconds) {
    if (milliseconds != 0) option = std::chrono::milliseconds(milliseconds);
  };
  set(options.retry_interval, given.retry_interval_ms);
  set(options.metadata_interval, given.metadata_interval_ms);
  if (given.metadata_interval_ms == PIPECHECK_NEVER) options.metadata_interval = {};
  set(options.flush_interval, given.flush_interval_ms);
  set(options.stop_timeout, given.stop_timeout_ms);
  if (given.min_period_us != 0) options.min_period = std::chrono::microseconds(given.min_period_us);
  if (given.max_data_length != 0)
    options.max_data_length =
        static_cast<uint32_t>(std::min<size_t>(given.max_data_length, UINT32_MAX));
  if (given.buffer_size != 0) options.buffer_size = given.buffer_size;
  if (given.buffer_count != 0) options.buffer_count = given.buffer_count;
}

ProfilerOptions ToOptions(const pipecheck_options& given) {
  const std::string_view endpoint = Text(given.endpoint);
  ProfilerOptions options{
      .endpoint =
          (endpoint.empty() ? Endpoint::FromEnvironment() : Endpoint::Parse(endpoint)).ToString(),
      .start = false,
      .timeline = ToTwin(given.timeline, TimelineMode::kNone, "timeline"),
      .timeline_form = ToTwin(given.timeline_form, TimelineForm::kOld, "timeline_form"),
      .hardware_version = Text(given.hardware_version),
      .software_version = Text(given.software_version),
      .process_name = Text(given.process_name),
      .when_full = ToTwin(given.when_full, WhenFull::kBlock, "when_full"),
      .on_error = [given](const Error& error) { PassOn(error, given); }};
  const std::string_view user = Text(given.peer_user);
  const auto peer =
      user.empty() ? transport::PeerUser::FromEnvironment() : transport::PeerUser::Parse(user);
  if (const auto number = peer.named()) options.peer_user = std::to_string(*number);
  if (given.info != nullptr) options.info = given.info;
  if (const auto order = ToTwin(given.order, PIPECHECK_BIG_ENDIAN, "order");
      order != PIPECHECK_NATIVE_ORDER)
    options.order = order == PIPECHECK_BIG_ENDIAN ? ByteOrder::kBig : ByteOrder::kLittle;
  if (given.on_selection != nullptr)
    options.on_selection = [given] { given.on_selection(given.context); };
  if (given.connect_socket != nullptr)
    options.connect_socket = [given] { return given.connect_socket(given.context); };
  SetNumbers(given, options);
  return options;
}

}  // namespace

pipecheck_status pipecheck_create_sized(size_t options_size, const pipecheck_options* options,
                                        pipecheck_profiler** profiler) {
  return Guard([&] {
    Need(profiler, "profiler") = nullptr;
    const NoCancel no_cancel;  // A user's name is looked up in a file.
    const auto given = options ? Widen(*options, options_size, "options") : pipecheck_options{};
    ProfilerOptions twin = ToOptions(given);
    std::unique_ptr<Clock> clock;
    if (given.clock != nullptr) clock = std::make_unique<CallbackClock>(given.clock, given.context);
    twin.clock = clock.get();
    auto made = std::make_unique<Profiler>(std::move(twin));
    *profiler = new pipecheck_profiler(*made);
    (*profiler)->own_clock = std::move(clock);
    (*profiler)->own_profiler = std::move(made);
    return PIPECHECK_OK;
  });
}

void pipecheck_destroy(pipecheck_profiler* profiler) { delete profiler; }

pipecheck_status pipecheck_start(pipecheck_profiler* profiler) {
  return Guard([&] {
    Need(profiler, "profiler").profiler.Start();
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_stop(pipecheck_profiler* profiler) {
  return Guard([&] {
    Need(profiler, "profiler").profiler.Stop();
    return PIPECHECK_OK;
  });
}

pipecheck_status pipecheck_wait_for_host(pipecheck_profiler* profiler, uint32_t timeout_ms) {
  return Guard([&] {
    return Need(profiler, "profiler").profiler.WaitForHost(std::chrono::milliseconds(timeout_ms))
               ? PIPECHECK_OK
               : Fail(PIPECHECK_TIMEOUT, "no host acknowledged in time");
  });
}

pipecheck_status pipecheck_wait_until_sent(pipecheck_profiler* profiler, uint32_t timeout_ms) {
  return Guard([&] {
    Profiler& self = Need(profiler, "profiler").profiler;
    if (self.WaitUntilSent(std::chrono::milliseconds(timeout_ms))) return PIPECHECK_OK;
    return self.state() == State::kActive
               ? Fail(PIPECHECK_TIMEOUT, "the host did not take everything in time")
               : Fail(PIPECHECK_NO_HOST, "no host is connected");
  });
}

pipecheck_status pipecheck_get_losses_sized(size_t losses_size, pipecheck_profiler* profiler,
                                            pipecheck_losses* losses) {
  return Guard([&] {
    std::memset(&Need(losses, "losses"), 0, losses_size);
    const Losses lost = Need(profiler, "profiler").profiler.losses();
    const pipecheck_losses ours{
        .records = lost.records, .captures = lost.captures, .totals = lost.totals};
    std::memcpy(losses, &ours, std::min(losses_size, sizeof ours));
    return PIPECHECK_OK;
  });
}
