// Records a connection in Arm NN's capture format: raw packets, one file for each direction.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <system_error>

#include "pipecheck/transport/connection.h"

namespace pipecheck {

// Nothing is buffered, so a crash loses nothing. Safe to use from several threads.
class CaptureFile {
 public:
  enum class IfExists : std::uint8_t { kRefuse, kOverwrite };

  // Throws std::system_error, which names the path.
  explicit CaptureFile(const std::string& path, IfExists if_exists = IfExists::kRefuse);
  ~CaptureFile();

  // Does nothing once a write has failed, so the file is always a whole prefix of the stream.
  void Append(ByteView bytes);
  // Why it stopped growing, such as a full disk.
  std::error_code error() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Passes everything on unchanged, also when a file can't be written.
class RecordingConnection final : public Connection {
 public:
  // Either file may be null. Connections that follow one another may share their files.
  RecordingConnection(std::unique_ptr<Connection> inner, std::shared_ptr<CaptureFile> written,
                      std::shared_ptr<CaptureFile> read);

  bool IsOpen() const override { return inner_->IsOpen(); }
  void Close() override { inner_->Close(); }
  IoResult Write(ByteView bytes, Duration timeout) override;
  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override;
  std::optional<bool> PeerHasRead() const override { return inner_->PeerHasRead(); }

 private:
  std::unique_ptr<Connection> inner_;
  std::shared_ptr<CaptureFile> written_;
  std::shared_ptr<CaptureFile> read_;
};

}  // namespace pipecheck
