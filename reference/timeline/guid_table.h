// Remembers 32 bits for each GUID.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>

#include "reference/timeline/page_pool.h"
#include "reference/timeline/scattered_guids.h"

namespace pipecheck {

// GUIDs that count up, from anywhere and in several runs at once, go into pages of neighbours and
// cost 4 bytes each. Others are hashed. A page holds all that is known of its GUIDs.
class GuidTable {
 public:
  GuidTable() = default;
  GuidTable(const GuidTable&) = delete;
  GuidTable& operator=(const GuidTable&) = delete;

  // 0 if the GUID is unknown.
  [[gnu::always_inline]] std::uint32_t Find(Guid guid) {
    const std::uint32_t* const value = Slot(guid);
    return value != nullptr ? *value : 0;
  }

  // The same. It is slower because it changes nothing, so several threads may call it at once.
  std::uint32_t Peek(Guid guid) const;

  // Where the value of a known GUID is kept. The next Add may move it.
  [[gnu::always_inline]] std::uint32_t* Slot(Guid guid) {
    if (guid / kPageSize == newest_number_) return &(*newest_)[guid % kPageSize];
    const Shortcut& shortcut = ShortcutOf(guid);
    return shortcut.guid == guid && shortcut.value != nullptr ? shortcut.value : Search(guid);
  }

  // Gives what Find would, and stores `value`, which is not 0, only if that is 0.
  [[gnu::always_inline]] std::uint32_t Add(Guid guid, std::uint32_t value) {
    return guid / kPageSize == newest_number_ ? AddTo(*newest_, guid, value)
                                              : AddElsewhere(guid, value);
  }

  const ScatteredGuids& hashed() const { return hashed_; }

 private:
  using Page = PagePool::Page;

  static constexpr std::size_t kPageSize = std::tuple_size_v<Page>;
  static constexpr unsigned kRecentBits = 8;
  static constexpr unsigned kShortcutBits = 9;
  static constexpr unsigned kFilterBits = 16;

  struct Recent {
    std::uint64_t number = ~std::uint64_t{0};
    Page* page = nullptr;
    std::uint64_t candidate = 0;  // A page that is not there yet,
    std::uint64_t votes = 0;      // and how many of its GUIDs have come.
  };

  struct Shortcut {
    Guid guid = 0;
    std::uint32_t* value = nullptr;
  };

  static std::size_t Spread(std::uint64_t number, unsigned bits) {
    return number * 0x9e3779b97f4a7c15 >> (64 - bits);
  }
  Recent& RecentOf(std::uint64_t number) { return recent_[Spread(number, kRecentBits)]; }
  Shortcut& ShortcutOf(Guid guid) { return shortcuts_[Spread(guid, kShortcutBits)]; }

  std::uint32_t AddTo(Page& page, Guid guid, std::uint32_t value) {
    std::uint32_t& slot = page[guid % kPageSize];
    if (slot != 0) return slot;
    slot = value;
    ++paged_;
    return 0;
  }
  std::uint32_t* Search(Guid guid);
  std::uint32_t AddElsewhere(Guid guid, std::uint32_t value);
  // Null if there is none.
  Page* Recall(std::uint64_t number);
  bool DeservesPage(std::uint64_t number);
  Page& AddPage(std::uint64_t number);

  // A message names the newest GUIDs, and again and again a few old ones, such as labels.
  std::uint64_t newest_number_ = ~std::uint64_t{0};
  Page* newest_ = nullptr;  // The page that was last added to.
  std::array<Shortcut, 1 << kShortcutBits> shortcuts_{};

  std::array<Recent, 1 << kRecentBits> recent_{};
  std::map<std::uint64_t, Page*> pages_;
  PagePool pool_;
  std::uint64_t paged_ = 0;
  ScatteredGuids hashed_;
  // These say "perhaps" or "no" of a page's number, and so save look-ups.
  std::bitset<1 << kFilterBits> has_page_;
  std::bitset<1 << kFilterBits> has_hashed_;
};

}  // namespace pipecheck
