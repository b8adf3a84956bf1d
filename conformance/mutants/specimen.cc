#include "conformance/mutants/specimen.h"

namespace pipecheck::conformance::mutants {

std::unique_ptr<Peer> Specimen::Make(World& world) const {
  return std::visit(
      [&]<class Kind>(void (*apply)(Kind&)) -> std::unique_ptr<Peer> {
        auto peer = std::make_unique<Kind>(world);
        if (also != nullptr) std::get<void (*)(Kind&)>(also->quirk)(*peer);
        apply(*peer);
        return peer;
      },
      quirk);
}

Specimens Joined(std::initializer_list<Specimens> lists) {
  Specimens all;
  for (const Specimens& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

const Specimens& AllSpecimens() {
  static const Specimens kAll =
      Joined({FramingMutants(), HandshakeMutants(), DirectoryMutants(), SelectionMutants(),
              CaptureMutants(), TimelineMutants(), SessionMutants(), ValueMutants(), HostMutants(),
              UnusualTargets(), UnusualHosts()});
  return kAll;
}

}  // namespace pipecheck::conformance::mutants
