// Pipes to and from other processes.
#pragma once

#include <atomic>
#include <string_view>

#include "pipecheck/transport/connection.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::process {

struct Pipe {
  transport::Descriptor read;
  transport::Descriptor write;
};

// Neither end is inherited across exec. Throws std::system_error.
Pipe MakePipe();

// As much as the file takes. Does nothing if `fd` is negative.
void WriteToLog(int fd, std::string_view text);

// Opens /dev/null for each standard stream that is closed, so that nothing else gets its number.
void OccupyStandardStreams();

// A program's standard input and output. They are pipes, since a socket can't be opened as
// /dev/stdin. Creating one makes this process ignore SIGPIPE.
class PipeConnection final : public Connection {
 public:
  PipeConnection(transport::Descriptor from_program, transport::Descriptor to_program,
                 transport::Descriptor log = {});

  bool IsOpen() const override { return !closed_ && !ended_; }
  void Close() override;
  IoResult Write(ByteView bytes, Duration timeout) override;
  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override;

  std::optional<bool> PeerHasRead() const override;

  // The program sees the end of its input, and its output can still be read.
  void EndInput();

 private:
  template <typename Call>
  IoResult Transfer(int fd, short event, Duration timeout, Call call);

  transport::Descriptor from_program_;
  transport::Descriptor to_program_;
  transport::Descriptor log_;  // Gets all that is read.
  std::atomic<bool> closed_ = false;
  std::atomic<bool> ended_ = false;
};

}  // namespace pipecheck::process
