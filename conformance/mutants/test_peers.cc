#include "conformance/mutants/test_peers.h"

namespace pipecheck::conformance::mutants {

std::unique_ptr<Peer> TestPeer::Make(World& world) const {
  return std::visit(
      [&]<class Kind>(void (*apply)(Kind&)) -> std::unique_ptr<Peer> {
        auto peer = std::make_unique<Kind>(world);
        if (also != nullptr) std::get<void (*)(Kind&)>(also->quirk)(*peer);
        apply(*peer);
        return peer;
      },
      quirk);
}

TestPeers Joined(std::initializer_list<TestPeers> lists) {
  TestPeers all;
  for (const TestPeers& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

const TestPeers& AllTestPeers() {
  static const TestPeers kAll =
      Joined({FramingMutants(), HandshakeMutants(), DirectoryMutants(), SelectionMutants(),
              CaptureMutants(), TimelineMutants(), SessionMutants(), ValueMutants(), HostMutants(),
              UnusualTargets(), UnusualHosts()});
  return kAll;
}

}  // namespace pipecheck::conformance::mutants
