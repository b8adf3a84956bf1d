#include "recording/record/recorded_target.h"

#include <utility>

namespace pipecheck::recording {

RecordedTarget::RecordedTarget(std::unique_ptr<SocketConnection> connection,
                               const CaptureSettings& capture, RecordingFiles& files,
                               std::function<std::uint32_t()> take_number)
    : connection_(std::move(connection)),
      files_(files),
      take_number_(std::move(take_number)),
      session_({.capture = capture, .handshake_timeout = Duration::max()}, {}) {
  session_.AddHandler(packets_);
}

bool RecordedTarget::Exchange(Bytes& buffer, Duration timeout) {
  if (!IsOpen()) return false;
  const IoResult read = connection_->Read(buffer, timeout);
  if (read.size > 0 && !number_) number_ = take_number_();
  if (!number_) return false;
  if (read.size > 0) {
    const ByteView bytes = ByteView(buffer).first(read.size);
    files_.Write({Side::kTarget, {}, {bytes.begin(), bytes.end()}, *number_});
    size_ += bytes.size();
    session_.Receive(bytes, {});
  }
  if (unsent_.empty()) unsent_ = session_.TakeOutput();
  if (!unsent_.empty()) {
    const auto end =
        unsent_.begin() + static_cast<std::ptrdiff_t>(connection_->Write(unsent_, {}).size);
    files_.Write({Side::kHost, {}, {unsent_.begin(), end}, *number_});
    unsent_.erase(unsent_.begin(), end);
  }
  return read.size > 0;
}

}  // namespace pipecheck::recording
