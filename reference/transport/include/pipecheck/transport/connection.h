// A two-way byte stream between a target and a host.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <system_error>

#include "pipecheck/transport/clock.h"
#include "pipecheck/wire/bytes.h"

namespace pipecheck {

enum class IoStatus : std::uint8_t {
  kOk,       // At least one byte was moved, unless none was offered.
  kTimeout,  // Nothing was moved in time.
  kClosed,   // Either end closed the connection, or it failed.
};

struct IoResult {
  IoStatus status = IoStatus::kOk;
  std::size_t size = 0;
  std::error_code error{};  // With kClosed: why, unless it was an orderly close.

  bool operator==(const IoResult&) const = default;
};

// One thread may read while another writes, and any thread may close, which wakes both.
// No call throws or raises SIGPIPE. A timeout of zero polls; Duration::max() waits for ever.
class Connection {
 public:
  virtual ~Connection() = default;

  // False after Close, or once a read has found the connection closed.
  virtual bool IsOpen() const = 0;
  virtual void Close() = 0;

  // May write fewer bytes than it was given.
  virtual IoResult Write(ByteView bytes, Duration timeout) = 0;
  // What the peer wrote before it closed can still be read.
  virtual IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) = 0;

  // Whether the peer has read all that was written, where the transport can tell.
  virtual std::optional<bool> PeerHasRead() const { return std::nullopt; }
};

// Resumes short writes until all is written, which gives kOk. `timeout` limits each wait for room.
// The result's size is what was written, whatever its status.
IoResult WriteAll(Connection& connection, ByteView bytes, Duration timeout);

}  // namespace pipecheck
