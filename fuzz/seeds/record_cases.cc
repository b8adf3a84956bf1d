// Runs every case of one side against a program, and records each one's first connection, for
// ci/checks/update-seeds. FOLDER gets what the case wrote, as case-ID.SENDER.bin, and the dialogue
// with a target as case-ID.both.bin.
#include <iostream>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "conformance/runner/run_cases.h"
#include "pipecheck/transport/recording_connection.h"
#include "pipecheck/wire/framer.h"

namespace pipecheck::fuzz {
namespace {

using conformance::Case;
using process::Subject;

// Records the whole packets of both directions in one file. A seed is short, so it leaves out the
// timeline, and all but the first few captures after each command.
class DialogueRecorder : public Connection {
 public:
  DialogueRecorder(std::unique_ptr<Connection> inner, const std::string& path)
      : inner_(std::move(inner)), file_(path) {}

  bool IsOpen() const override { return inner_->IsOpen(); }
  void Close() override { inner_->Close(); }
  std::optional<bool> PeerHasRead() const override { return inner_->PeerHasRead(); }

  IoResult Write(ByteView bytes, Duration timeout) override {
    const IoResult result = inner_->Write(bytes, timeout);
    written_.Feed(bytes.first(result.size));
    while (const auto frame = written_.Next()) {
      file_.Append(frame->bytes);
      captures_ = 0;
    }
    return result;
  }

  IoResult Read(std::span<std::uint8_t> buffer, Duration timeout) override {
    const IoResult result = inner_->Read(buffer, timeout);
    read_.Feed(buffer.first(result.size));
    while (const auto frame = read_.Next()) {
      const std::uint32_t family = FamilyOf(frame->type);
      if (family == 0 || (family == 3 && ++captures_ <= kCaptures)) file_.Append(frame->bytes);
    }
    return result;
  }

 private:
  static constexpr int kCaptures = 6;

  std::unique_ptr<Connection> inner_;
  CaptureFile file_;
  Framer written_;
  Framer read_;
  int captures_ = 0;
};

class RecordingSubject : public Subject {
 public:
  RecordingSubject(Subject& inner, std::string stem, Side side)
      : inner_(inner), stem_(std::move(stem)), side_(side) {}

  std::unique_ptr<Connection> Start() override {
    std::unique_ptr<Connection> connection = inner_.Start();
    if (std::exchange(started_, true)) return connection;
    const bool target = side_ == Side::kTarget;
    if (target) {
      connection = std::make_unique<DialogueRecorder>(std::move(connection), stem_ + ".both.bin");
    }
    auto file = std::make_shared<CaptureFile>(stem_ + (target ? ".host.bin" : ".target.bin"));
    return std::make_unique<RecordingConnection>(std::move(connection), std::move(file), nullptr);
  }
  std::unique_ptr<Connection> Connect(Duration timeout) override { return inner_.Connect(timeout); }
  std::optional<process::Ending> AwaitEnding(Duration timeout) override {
    return inner_.AwaitEnding(timeout);
  }
  void Stop() override { inner_.Stop(); }
  Connection* adapter() override { return inner_.adapter(); }

 private:
  Subject& inner_;
  std::string stem_;
  Side side_;
  bool started_ = false;
};

int Record(const std::string& folder, const process::RunOptions& options) {
  std::vector<const Case*> cases;
  for (const Case& each : conformance::CasesFor(options.side)) cases.push_back(&each);
  const auto run = [&](const Case& test_case, Subject& subject) {
    RecordingSubject recording(subject, folder + "/case-" + std::string(test_case.id),
                               options.side);
    return RunCase(test_case, recording, SystemClock()).outcome;
  };
  process::Progress progress;
  const conformance::Launcher launcher(options, cases.size(), progress);
  for (const auto& outcome :
       RunCases(launcher, cases, run, conformance::tolerance::kCase.usual, progress)) {
    if (outcome.error.empty()) continue;
    std::cerr << outcome.error << '\n';
    return 1;
  }
  return 0;
}

}  // namespace
}  // namespace pipecheck::fuzz

int main(int argc, char** argv) {
  using pipecheck::Side;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() < 3 || (words[1] != "target" && words[1] != "host")) {
    std::cerr << "Usage: record-cases FOLDER target|host ADAPTER_COMMAND...\n";
    return 2;
  }
  return pipecheck::fuzz::Record(words[0],
                                 {.side = words[1] == "target" ? Side::kTarget : Side::kHost,
                                  .command = {words.begin() + 2, words.end()},
                                  .adapter = true});
}
