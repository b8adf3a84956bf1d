// A test peer is the test target or the test host with one quirk. A mutant's quirk breaks a rule;
// an unusual peer's uses a freedom of the protocol.

#pragma once

#include <string_view>
#include <variant>
#include <vector>

#include "conformance/mutants/test_host.h"
#include "conformance/mutants/test_target.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance::mutants {

struct TestPeer {
  std::string_view name;
  // The rule that it breaks, and then any that must follow from that. None if it is correct.
  std::vector<const Rule*> breaks;
  std::variant<void (*)(TestTarget&), void (*)(TestHost&)> quirk;
  std::string_view advice{};       // A finding of its rule must say this.
  const TestPeer* also = nullptr;  // It has this one's quirk too, as far as its own allows.

  Side side() const { return quirk.index() == 0 ? Side::kTarget : Side::kHost; }
  std::unique_ptr<Peer> Make(World& world) const;
};

using TestPeers = std::vector<TestPeer>;

const TestPeers& AllTestPeers();

TestPeers Joined(std::initializer_list<TestPeers> lists);

// One list for each file.
TestPeers FramingMutants();
TestPeers HandshakeMutants();
TestPeers DirectoryMutants();
TestPeers SelectionMutants();
TestPeers CaptureMutants();
TestPeers TimelineMutants();
TestPeers SessionMutants();
TestPeers ValueMutants();
TestPeers HostMutants();
TestPeers UnusualTargets();
TestPeers UnusualHosts();

// Calls `edit` for each timeline message of type T that the target sends.
template <class T>
void EditMessages(TestTarget& target, const Peer::Hook<T>& edit) {
  target.Edit<TimelineMessages>([edit](TimelineMessages& packet) {
    for (TimelineMessage& message : packet.messages) {
      if (auto* typed = std::get_if<T>(&message)) edit(*typed);
    }
  });
}

}  // namespace pipecheck::conformance::mutants
