#include "reference/trace/reader/line_splitter.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace pipecheck::trace {

bool LineSplitter::Feed(std::string_view block) {
  // Each of the two is sought again only once it has been passed, as a file may have none.
  std::size_t next_feed = block.find('\n');
  std::size_t next_return = block.find('\r');
  for (std::size_t at = 0; at < block.size();) {
    if (next_feed < at) next_feed = block.find('\n', at);
    if (next_return < at) next_return = block.find('\r', at);
    const std::size_t end = std::min({next_feed, next_return, block.size()});
    const std::string_view text = block.substr(at, end - at);
    if (text.size() > max_size_ - begun_.size()) return false;
    at = end + 1;
    const bool ends_pair =
        std::exchange(after_return_, end == next_return) && text.empty() && end == next_feed;
    if (ends_pair) continue;
    if (end == block.size() || !begun_.empty()) Keep(text);
    if (end == block.size()) break;
    sink_(begun_.empty() ? text : begun_);
    begun_.clear();
    ++number_;
  }
  return true;
}

// In powers of 2, so that the capacity does not pass such a limit.
void LineSplitter::Keep(std::string_view text) {
  constexpr std::size_t kLeast = 4096;
  const std::size_t size = begun_.size() + text.size();
  if (size > begun_.capacity()) begun_.reserve(std::bit_ceil(std::max(size, kLeast)));
  begun_ += text;
}

}  // namespace pipecheck::trace
