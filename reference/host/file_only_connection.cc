#include "pipecheck/host/file_only_connection.h"

#include <fcntl.h>
#include <sys/socket.h>

#include <array>
#include <system_error>
#include <utility>

#include "reference/transport/descriptor.h"
#include "reference/transport/stream_socket.h"

namespace pipecheck {
namespace {

HostOptions InnerHost(const FileOnlyOptions& options) {
  const auto setup = [log = options.log, add_handlers = options.on_session](HostSession& session) {
    if (log) session.AddHandler(MakePacketLog(log));
    if (add_handlers) add_handlers(session);
  };
  return {{.capture = options.capture, .handshake_timeout = Duration::max()}, setup};
}

class FileOnlyConnection final : public Connection {
 public:
  explicit FileOnlyConnection(FileOnlyOptions options) : host_(InnerHost(options)) {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
      transport::ThrowLastError("can't create a socket pair");
    }
    target_end_ = transport::AdoptSocket(transport::Descriptor(ends[0]), AF_UNIX);
    if (!host_.Serve(std::make_unique<RecordingConnection>(
            transport::AdoptSocket(transport::Descriptor(ends[1]), AF_UNIX),
            std::move(options.host_file), std::move(options.target_file)))) {
      throw std::system_error(std::make_error_code(std::errc::resource_unavailable_try_again),
                              "can't start a thread");
    }
    ending_ = transport::Descriptor(fcntl(ends[0], F_DUPFD_CLOEXEC, 0));
  }

  ~FileOnlyConnection() override {
    Close();
    host_.AwaitIdle(Duration::max());
  }

  bool IsOpen() const override { return target_end_->IsOpen(); }
  void Close() override {
    // A plain close would go unnoticed while a forked child holds a copy of the descriptor.
    shutdown(ending_.get(), SHUT_RDWR);
    target_end_->Close();
  }
  IoResult Write(ByteView bytes, Duration timeout) override {
    return target_end_->Write(bytes, timeout);
  }
  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override {
    return target_end_->Read(buffer, timeout);
  }

 private:
  Host host_;
  std::unique_ptr<Connection> target_end_;
  transport::Descriptor ending_;
};

}  // namespace

std::unique_ptr<Connection> OpenFileOnlyConnection(FileOnlyOptions options) {
  return std::make_unique<FileOnlyConnection>(std::move(options));
}

}  // namespace pipecheck
