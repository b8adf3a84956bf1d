#include "recording/record/peer_check.h"

#include <utility>

#include <fmt/format.h>

namespace pipecheck::recording {

std::unique_ptr<SocketConnection> PeerCheck::Admit(std::unique_ptr<SocketConnection> target) {
  constexpr std::size_t kMostHeld = 4;  // So that a stranger can't use up the descriptors.
  if (!target || allowed_.Accepts(*target)) return target;
  const std::uint32_t user = target->PeerUid().value_or(0);
  const bool is_new = named_.insert(user).second;
  if (is_new) progress_.Say(Refusal("a target", user));
  if (refused_.size() == kMostHeld) refused_.pop_front();
  refused_.push_back(std::move(target));
  return nullptr;
}

std::string PeerCheck::Refusal(std::string_view peer, std::uint32_t user) {
  return fmt::format(
      "Refused {0}, because it runs as user {1}. To allow that, give --peer-user {1}.", peer,
      transport::NameOfUser(user));
}

}  // namespace pipecheck::recording
