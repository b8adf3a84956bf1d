#include "reference/transport/peer_user.h"

#include <sys/auxv.h>
#include <unistd.h>

#include <charconv>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <utility>
#include <vector>

namespace pipecheck::transport {
namespace {

constexpr std::uint32_t kRoot = 0;

std::optional<std::uint32_t> ReadUid(std::string_view text) {
  std::uint32_t number = 0;
  const char* const end = text.data() + text.size();
  const std::from_chars_result read = std::from_chars(text.data(), end, number);
  return read.ec == std::errc{} && read.ptr == end ? std::optional(number) : std::nullopt;
}

// Names and numbers. Not from getpwnam or getpwuid: in a static program they load the modules of
// nsswitch.conf, and systemd's crashes there.
std::vector<std::pair<std::string, std::uint32_t>> LocalUsers() {
  std::vector<std::pair<std::string, std::uint32_t>> users;
  std::ifstream file("/etc/passwd");
  for (std::string line; std::getline(file, line);) {
    std::istringstream fields(line);
    std::string name;
    std::string password;
    std::string uid;
    for (std::string* const field : {&name, &password, &uid}) std::getline(fields, *field, ':');
    if (const std::optional<std::uint32_t> number = ReadUid(uid)) users.emplace_back(name, *number);
  }
  return users;
}

}  // namespace

PeerUser PeerUser::Parse(std::string_view text) {
  PeerUser result;
  if (text.empty()) return result;
  result.named_ = ReadUid(text);
  if (result.named_) return result;
  for (const auto& [name, number] : LocalUsers()) {
    if (name != text) continue;
    result.named_ = number;
    return result;
  }
  throw std::invalid_argument("/etc/passwd has no user \"" + std::string(text) +
                              "\". Give the user's number");
}

PeerUser PeerUser::FromEnvironment() {
  const char* const text = getauxval(AT_SECURE) == 0 ? std::getenv(kPeerUserVariable) : nullptr;
  try {
    return Parse(text != nullptr ? text : "");
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(std::string(kPeerUserVariable) + ": " + error.what());
  }
}

bool PeerUser::Accepts(std::uint32_t user) const {
  return user == kRoot || user == geteuid() || user == named_;
}

bool PeerUser::Accepts(const SocketConnection& connection) const {
  const std::optional<std::uint32_t> user = connection.PeerUid();
  return !user || Accepts(*user);
}

std::string NameOfUser(std::uint32_t user) {
  for (const auto& [name, number] : LocalUsers()) {
    if (number == user) return name;
  }
  return std::to_string(user);
}

}  // namespace pipecheck::transport
