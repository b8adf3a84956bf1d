#include <chrono>
#include <cstdio>

#include "pipecheck/transport/endpoint.h"
#include "reference/target_c/boundary.h"
#include "reference/transport/peer_user.h"

using namespace pipecheck;
using namespace pipecheck::target;
using namespace pipecheck::target_c;

namespace {

void PassOn(const Error& error, const pipecheck_options& options) {
  // The call that met these returns them.
  if (error.kind == ErrorKind::kUsage || error.kind == ErrorKind::kResources) return;
  const bool of_host = error.kind == ErrorKind::kHost;
  if (options.on_error != nullptr) {
    options.on_error(of_host ? PIPECHECK_HOST_ERROR : PIPECHECK_CONNECTION_ERROR,
                     error.message.c_str(), options.context);
  } else if (of_host) {
    std::fprintf(stderr, "pipecheck: %s\n", error.message.c_str());
  }
}

ProfilerOptions ToOptions(const pipecheck_options& given) {
  const std::string_view endpoint = Text(given.endpoint);
  ProfilerOptions options{
      .endpoint =
          (endpoint.empty() ? Endpoint::FromEnvironment() : Endpoint::Parse(endpoint)).ToString(),
      .start = false,
      .timeline = ToTwin(given.timeline, TimelineMode::kNone, "timeline"),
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
  if (given.buffer_size != 0) options.buffer_size = given.buffer_size;
  if (given.buffer_count != 0) options.buffer_count = given.buffer_count;
  if (given.min_period_us != 0) options.min_period = std::chrono::microseconds(given.min_period_us);
  return options;
}

}  // namespace

pipecheck_status pipecheck_create_sized(size_t options_size, const pipecheck_options* options,
                                        pipecheck_profiler** profiler) {
  return Guard([&] {
    Need(profiler, "profiler") = nullptr;
    *profiler = new pipecheck_profiler(
        ToOptions(options ? Widen(*options, options_size, "options") : pipecheck_options{}));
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
    const pipecheck_losses ours{.records = lost.records, .captures = lost.captures};
    std::memcpy(losses, &ours, std::min(losses_size, sizeof ours));
    return PIPECHECK_OK;
  });
}
