// A program as the subject of a case, for either side.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "pipecheck/transport/endpoint.h"
#include "process/process.h"
#include "process/rendezvous.h"
#include "process/subject/processor_wait.h"
#include "process/subject/subject.h"
#include "reports/verdict/outcome.h"

namespace pipecheck::process {

// At least one endpoint is set. PIPECHECK_ENDPOINT tells the program the private one, if there is
// one, and otherwise the shared one.
struct SubjectOptions {
  Side side = Side::kTarget;  // What the program is.
  ProcessOptions process{};   // Piped streams are the adapter.
  // Nobody else knows or can reach this one.
  std::optional<Endpoint> private_endpoint{};
  // Others may use this one too, so only peers that the program started are taken.
  std::optional<Endpoint> shared_endpoint{};
  Duration startup_timeout = std::chrono::seconds(10);
  // At the shared endpoint, also take a peer that has ended, and so can't be traced.
  bool takes_ended_peers = false;
  // It holds the shared endpoint, and this is one of its workers.
  Switchboard* switchboard = nullptr;
};

// The first connection made to a host is the one that Start returns: there is no probe.
class ProcessSubject final : public Subject {
 public:
  explicit ProcessSubject(SubjectOptions options) : options_(std::move(options)) {}
  ~ProcessSubject() override { Stop(); }

  std::unique_ptr<Connection> Start() override;
  std::unique_ptr<Connection> Connect(Duration timeout) override;
  std::optional<Ending> AwaitEnding(Duration timeout) override;
  void FollowAnother() override;
  void FindChildren() override;
  bool MissedAnEnding() const override {
    return process_ && process_->children().missed_an_ending();
  }
  Duration TimeWithoutProcessor() override;
  Duration WakeUpDelay() const override { return processor_wait_.wake_up_delay(); }
  void Stop() override;
  std::optional<Memory> PeakMemory() override;
  std::optional<Usage> CurrentUsage() override {
    return process_ ? process_->CurrentUsage() : std::nullopt;
  }
  std::optional<int> pid() const override { return peer_; }
  // Throws NoVerdict on a switchboard, where others need the name.
  void StopListening() override;
  bool AskToEnd() override;
  bool LimitDescriptors(std::uint64_t more) override {
    return process_ && process_->LimitDescriptors(more);
  }
  Connection* adapter() override { return process_ ? process_->streams() : nullptr; }

  // Null before Start.
  Process* process() { return process_.get(); }
  // Valid after Stop.
  std::string stderr_tail() const override { return process_ ? process_->stderr_tail() : ""; }
  std::string sanitizer_report() const override {
    return process_ ? process_->sanitizer_report() : "";
  }
  // Those of the process that connected, in all starts. Valid after Stop.
  const std::vector<reports::ProgramFile>& files() const { return files_; }
  // Whether Start met the program, and whether that was at the shared endpoint.
  bool met() const { return met_at_ != nullptr; }
  bool lacked_the_name() const { return lacked_the_name_; }
  bool used_shared_endpoint() const { return met_at_ != nullptr && met_at_->shared; }

 private:
  struct ClaimedEndpoint {
    std::unique_ptr<Rendezvous> rendezvous;
    bool shared = false;
    bool unpadded = false;  // Only watched, to recognise a newcomer's mistake.
  };

  void Launch(bool watch_unpadded);
  void ClaimEndpoints(const Endpoint& endpoint, bool shared, bool watch_unpadded);
  std::unique_ptr<SocketConnection> Meet(Duration timeout);
  void Follow(const SocketConnection& connection);
  bool IsOurs(const SocketConnection& connection);
  [[noreturn]] void GiveUp(const std::optional<Endpoint>& unpadded);

  SubjectOptions options_;
  std::vector<ClaimedEndpoint> endpoints_;
  const ClaimedEndpoint* met_at_ = nullptr;
  // Left unanswered but open, because a hang-up kills some programs.
  std::vector<std::unique_ptr<SocketConnection>> strangers_;
  std::string stranger_name_;
  std::string log_stem_;
  std::optional<pid_t> peer_;
  bool lacked_the_name_ = false;
  bool forks_ = false;  // A host that has started a child for each connection so far.
  ProcessorWait processor_wait_;
  std::vector<reports::ProgramFile> files_;
  std::unique_ptr<Process> process_;
};

}  // namespace pipecheck::process
