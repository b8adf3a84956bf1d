#include "reference/wire/parts.h"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string_view>

namespace pipecheck::wire {

std::string PartName::Text() const {
  std::string text = owner != nullptr ? owner->Text() + "." : "";
  text += word;
  if (index) text += std::to_string(*index);
  return text;
}

void PartLog::Describe(Position body_size, Layout& layout) {
  const auto by_place = [](const Found& a, const Found& b) {
    return std::pair(a.at, a.size != 0) < std::pair(b.at, b.size != 0);
  };
  bool plain = std::ranges::is_sorted(found_, by_place);
  std::ranges::stable_sort(found_, by_place);
  Position end = head_size_;
  for (Found& part : found_) {
    const auto gap = static_cast<std::uint32_t>(part.at > end ? part.at - end : 0);
    plain = plain && gap == 0;
    layout.parts.push_back({std::move(part.name), gap});
    end = std::max(end, part.at + part.size);
  }
  if (plain) layout.parts.clear();
  layout.trailing = static_cast<std::uint32_t>(body_size > end ? body_size - end : 0);
}

PartWriter::PartWriter(ByteOrder order) : order_(order) {
  constexpr std::size_t kUsualParts = 16;
  blocks_.reserve(kUsualParts);
  pointers_.reserve(kUsualParts);
  Add("");
}

PartWriter::Id PartWriter::Add(std::string name) {
  constexpr std::size_t kUsualSize = 40;  // A head, a record or a short string.
  blocks_.push_back({.name = std::move(name)});
  blocks_.back().bytes.reserve(kUsualSize);
  return blocks_.size() - 1;
}

void PartWriter::Point(Id from, Id to, Id base, std::size_t skip) {
  pointers_.push_back({from, bytes(from).size(), to, base, skip});
  Append(bytes(from), std::uint32_t{0}, order_);
}

void PartWriter::Finish(const Layout& layout, Bytes& out) {
  const std::size_t start = out.size();
  const auto place = [&](Block& block, std::size_t gap) {
    if (block.placed) return;
    CheckBodySize(std::uint64_t{out.size() - start} + gap);
    out.resize(out.size() + gap);
    block.placed = true;
    block.at = out.size() - start;
    out.insert(out.end(), block.bytes.begin(), block.bytes.end());
  };
  place(blocks_[kHead], 0);
  if (!layout.parts.empty()) {
    std::map<std::string_view, Block*> by_name;
    for (Block& block : blocks_) by_name[block.name] = &block;
    for (const Part& part : layout.parts) {
      const auto found = by_name.find(part.name);
      if (found != by_name.end()) place(*found->second, part.gap);
    }
  }
  for (Block& block : blocks_) place(block, 0);
  for (const Pointer& p : pointers_) {
    Store(out.data() + start + blocks_[p.from].at + p.at,
          static_cast<std::uint32_t>(blocks_[p.to].at - blocks_[p.base].at - p.skip), order_);
  }
}

void CheckBodySize(std::uint64_t size) {
  if (size > kMaxBodySize) {
    throw std::invalid_argument(
        Phrase("the body would be over the limit of ", kMaxBodySize, " bytes"));
  }
}

}  // namespace pipecheck::wire
