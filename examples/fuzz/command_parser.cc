#include "command_parser.h"

#include <cstring>

namespace {

constexpr std::size_t kHeaderSize = 8;
constexpr std::uint32_t kPeriodicSelection = 4 << 16;

template <typename T>
T Read(const std::vector<std::uint8_t>& bytes, std::size_t offset) {
  T value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

}  // namespace

void CommandParser::Receive(const std::uint8_t* data, std::size_t size) {
  pending_.insert(pending_.end(), data, data + size);
  while (pending_.size() >= kHeaderSize) {
    const auto length = Read<std::uint32_t>(pending_, 4);
    if (length > pending_.size() - kHeaderSize) return;
    const auto body = pending_.begin() + kHeaderSize;
    if (Read<std::uint32_t>(pending_, 0) == kPeriodicSelection) Select({body, body + length});
    pending_.erase(pending_.begin(), body + length);
  }
}

void CommandParser::Select(const std::vector<std::uint8_t>& body) {
  selected_ = {};
  period_us_ = body.size() < 4 ? 0 : Read<std::uint32_t>(body, 0);
#ifdef CARELESS
  const std::size_t end = body.size();  // Half a uid is read as a whole one.
#else
  const std::size_t end = body.size() - body.size() % 2;
#endif
  for (std::size_t offset = 4; offset < end; offset += 2) {
    const auto uid = Read<std::uint16_t>(body, offset);
    if (uid < selected_.size()) selected_[uid] = true;
  }
}
