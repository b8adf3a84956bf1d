#include "reference/timeline/guid_table.h"

#include <utility>

namespace pipecheck {

std::uint32_t GuidTable::Peek(Guid guid) const {
  const auto page = pages_.find(guid / kPageSize);
  return page != pages_.end() ? (*page->second)[guid % kPageSize] : hashed_.Find(guid);
}

std::uint32_t* GuidTable::Search(Guid guid) {
  Page* const page = Recall(guid / kPageSize);
  std::uint32_t* const value = page != nullptr ? &(*page)[guid % kPageSize] : hashed_.ValueOf(guid);
  ShortcutOf(guid) = {guid, value};
  return value;
}

std::uint32_t GuidTable::AddElsewhere(Guid guid, std::uint32_t value) {
  const std::uint64_t number = guid / kPageSize;
  Page* page = Recall(number);
  if (page == nullptr && DeservesPage(number)) page = &AddPage(number);
  if (page != nullptr) {
    newest_number_ = number;
    newest_ = page;
    return AddTo(*page, guid, value);
  }
  has_hashed_[Spread(number, kFilterBits)] = true;
  const auto [slot, earlier, moved] = hashed_.Add(guid, value);
  if (moved) shortcuts_ = {};
  ShortcutOf(guid) = {guid, slot};
  return earlier;
}

inline GuidTable::Page* GuidTable::Recall(std::uint64_t number) {
  if (!has_page_[Spread(number, kFilterBits)]) return nullptr;
  Recent& recent = RecentOf(number);
  if (recent.number == number) return recent.page;
  const auto found = pages_.find(number);
  if (found == pages_.end()) return nullptr;
  recent.number = number;
  return recent.page = found->second;
}

// It continues a run, or starts one. But pages may take only 16 bytes for each GUID in them and 4
// for each other GUID, however sparse they turn out.
inline bool GuidTable::DeservesPage(std::uint64_t number) {
  constexpr std::uint64_t kVotes = 16;
  constexpr std::uint64_t kFreePages = 64;
  Recent& recent = RecentOf(number);
  recent.votes = std::exchange(recent.candidate, number) == number ? recent.votes + 1 : 1;
  return (recent.votes >= kVotes || RecentOf(number - 1).number == number - 1) &&
         pages_.size() < kFreePages + (4 * paged_ + hashed_.size()) / kPageSize;
}

GuidTable::Page& GuidTable::AddPage(std::uint64_t number) {
  Page& page = pool_.Take();
  pages_.emplace(number, &page);
  has_page_[Spread(number, kFilterBits)] = true;
  if (has_hashed_[Spread(number, kFilterBits)]) {
    for (std::size_t i = 0; i < kPageSize; ++i) page[i] = hashed_.Find(number * kPageSize + i);
    shortcuts_ = {};
  }
  return *Recall(number);
}

}  // namespace pipecheck
