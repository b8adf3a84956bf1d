// One target's connection, with pipecheck as its host and all that is said written down.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "pipecheck/host/host_session.h"
#include "pipecheck/transport/socket.h"
#include "recording/record/recording_files.h"

namespace pipecheck::recording {

class RecordedTarget {
 public:
  // `take_number` is called when its first bytes come, so that a silent one leaves no hole among
  // the files' numbers.
  RecordedTarget(std::unique_ptr<SocketConnection> connection, const CaptureSettings& capture,
                 RecordingFiles& files, std::function<std::uint32_t()> take_number);

  // Reads once, and answers. False if nothing came.
  bool Exchange(Bytes& buffer, Duration timeout);

  bool IsOpen() const { return connection_->IsOpen(); }
  void SetCapture(const CaptureSettings& capture) { session_.SetCapture(capture); }
  const SocketConnection& connection() const { return *connection_; }
  const HostSession& session() const { return session_; }
  std::optional<std::uint32_t> number() const { return number_; }

  std::uint64_t size() const { return size_; }
  // Up to the end of its last whole packet, as long as the session has no error.
  std::uint64_t whole_size() const { return packets_->end; }

 private:
  struct PacketEnds final : PacketHandler {
    void OnPacket(const Delivery& delivery, HostSession& /*session*/) override {
      end = delivery.frame().offset + delivery.frame().bytes.size();
    }
    std::uint64_t end = 0;
  };

  std::unique_ptr<SocketConnection> connection_;
  RecordingFiles& files_;
  std::function<std::uint32_t()> take_number_;
  std::optional<std::uint32_t> number_;
  HostSession session_;
  std::shared_ptr<PacketEnds> packets_ = std::make_shared<PacketEnds>();
  std::uint64_t size_ = 0;
  Bytes unsent_;
};

}  // namespace pipecheck::recording
