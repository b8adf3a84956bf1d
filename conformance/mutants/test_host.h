// A small correct host, with its insides open to the test peers that change it.

#pragma once

#include "conformance/mutants/peer.h"

namespace pipecheck::conformance::mutants {

class TestHost final : public Peer {
 public:
  explicit TestHost(World& world)
      : Peer(world, Side::kHost), capturing(world.adapter() == nullptr) {}

  void Obey(const Packet& packet) override;
  // Tells the target to capture or to stop, whichever the host is doing.
  void Command();
  bool Met(DefectKind kind) const;
  bool Malformed() const;

  bool capturing;
  std::function<bool()> accepts = [] { return true; };

 private:
  bool WantsAnother() override { return accepts(); }
  void Work() override;
  Json Features() override { return {"values", "uids", "directory", "timeline"}; }
  Json Perform(const Json& request) override;

  void Report(const Packet& packet);
  void ReportValues(std::uint64_t time, const std::vector<CounterValue>& values);

  std::chrono::microseconds period_{20'000};
  bool told_ = false;  // It has an order from the adapter to pass on.
};

}  // namespace pipecheck::conformance::mutants
