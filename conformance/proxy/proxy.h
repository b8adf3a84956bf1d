// Sits between real targets and a real host: passes bytes on unchanged, records and judges them.
#pragma once

#include <functional>

#include "conformance/proxy/host_dialer.h"
#include "recording/record/recording_files.h"
#include "recording/record/target_source.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::conformance {

struct ProxyOptions {
  Duration host_timeout{};  // How long a target may have to wait for the host to listen.
  Duration patience{};      // How long a step of the handshake may take.
  Duration duration = Duration::max();
  // Gets each new finding as it arises. Calls never overlap.
  std::function<void(const reports::Finding&)> on_finding{};
};

// Hang-ups are passed on too. The outcome has the case id "trace". Throws NoVerdict.
reports::Outcome RunProxy(recording::TargetSource& source, HostDialer& host,
                          recording::RecordingFiles& files, const ProxyOptions& options);

}  // namespace pipecheck::conformance
