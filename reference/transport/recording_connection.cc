#include "pipecheck/transport/recording_connection.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <mutex>
#include <utility>

#include "reference/transport/descriptor.h"

namespace pipecheck {

struct CaptureFile::State {
  transport::Descriptor file;
  std::mutex mutex;
  std::error_code error;
};

CaptureFile::CaptureFile(const std::string& path, IfExists if_exists)
    : state_(std::make_unique<State>()) {
  const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | O_LARGEFILE |
                    (if_exists == IfExists::kOverwrite ? O_TRUNC : O_EXCL);
  state_->file = transport::Descriptor(open(path.c_str(), flags, 0666));
  if (!state_->file) transport::ThrowLastError("can't create " + path);
}

CaptureFile::~CaptureFile() = default;

void CaptureFile::Append(ByteView bytes) {
  const std::lock_guard lock(state_->mutex);
  while (!bytes.empty() && !state_->error) {
    const ssize_t written = write(state_->file.get(), bytes.data(), bytes.size());
    if (written >= 0) {
      bytes = bytes.subspan(written);
    } else if (errno != EINTR) {
      state_->error = transport::LastError();
    }
  }
}

std::error_code CaptureFile::error() const {
  const std::lock_guard lock(state_->mutex);
  return state_->error;
}

RecordingConnection::RecordingConnection(std::unique_ptr<Connection> inner,
                                         std::shared_ptr<CaptureFile> written,
                                         std::shared_ptr<CaptureFile> read)
    : inner_(std::move(inner)), written_(std::move(written)), read_(std::move(read)) {}

IoResult RecordingConnection::Write(ByteView bytes, Duration timeout) {
  const IoResult result = inner_->Write(bytes, timeout);
  if (written_) written_->Append(bytes.first(result.size));
  return result;
}

IoResult RecordingConnection::Read(std::span<std::uint8_t> buffer, Duration timeout) {
  const IoResult result = inner_->Read(buffer, timeout);
  if (read_) read_->Append(buffer.first(result.size));
  return result;
}

}  // namespace pipecheck
