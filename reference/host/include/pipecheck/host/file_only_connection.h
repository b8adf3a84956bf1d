// A connection for a target that has no host: the host is inside it.
#pragma once

#include <memory>

#include "pipecheck/host/host.h"
#include "pipecheck/host/packet_log.h"
#include "pipecheck/transport/connection.h"
#include "pipecheck/transport/recording_connection.h"

namespace pipecheck {

struct FileOnlyOptions {
  CaptureSettings capture{};
  // Either may be null.
  std::shared_ptr<CaptureFile> target_file{};
  std::shared_ptr<CaptureFile> host_file{};
  // The place to add handlers. They run off the thread that writes to the connection.
  SessionAction on_session{};
  LogSink log{};  // Empty for quiet.
};

// It learns the byte order from the metadata, acknowledges, and selects counters. Its destructor
// waits until all that was written has reached the handlers and the file. Throws std::system_error,
// or like CaptureSettings::Validate.
std::unique_ptr<Connection> OpenFileOnlyConnection(FileOnlyOptions options = {});

}  // namespace pipecheck
