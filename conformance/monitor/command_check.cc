#include "conformance/monitor/command_check.h"

#include <utility>

#include <fmt/format.h>

#include "conformance/monitor/describe.h"
#include "conformance/rules/rules.h"

namespace pipecheck::conformance {

void CommandCheck::OnCommand(const Packet& command, const Place& place) {
  if (place.packet == 0 && IsSentBy(TypeOf(command), Side::kHost)) {
    findings_.Exercise(rules::kHostAcknowledgesFirst);
    if (TypeOf(command) != PacketType::kAcknowledgement) {
      findings_.Fail(rules::kHostAcknowledgesFirst,
                     {"an acknowledgement (0/1)",
                      "The first command is " + NameOf(TypeOf(command)) + ".", place});
    }
  }
  if (const auto* periodic = std::get_if<PeriodicSelection>(&command))
    OnUids(periodic->uids, place);
  if (const auto* job = std::get_if<JobSelection>(&command)) OnUids(job->uids, place);
}

void CommandCheck::OnUids(const std::vector<Uid>& uids, const Place& place) {
  if (uids.empty()) return;
  findings_.Exercise(rules::kHostUniqueUids);
  if (AsSet(uids).size() != uids.size()) {
    findings_.Fail(rules::kHostUniqueUids,
                   {"each uid once", "The selection has " + Describe(uids) + ".", place});
  }
  for (const Uid uid : uids) selected_.emplace(uid, place);
}

void CommandCheck::OnDirectory(const CounterDirectory& directory) { declared_.Replace(directory); }

void CommandCheck::CheckUids() {
  if (selected_.empty()) return;
  findings_.Exercise(rules::kHostDeclaredUids);
  for (bool first = true; const auto& [uid, place] : selected_) {
    if (declared_.EverHad(uid)) continue;
    if (!std::exchange(first, false)) {
      findings_.Fail(rules::kHostDeclaredUids, {});  // A repeat is only counted.
      continue;
    }
    findings_.Fail(rules::kHostDeclaredUids,
                   {"only declared uids", fmt::format("The selection has uid {}.", uid), place});
  }
  selected_.clear();
}

}  // namespace pipecheck::conformance
