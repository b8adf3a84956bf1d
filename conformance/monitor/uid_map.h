// A value for each of the 65,536 uids, which takes memory only near the uids that are used.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "pipecheck/wire/counter_directory.h"

namespace pipecheck::conformance {

template <typename T>
class UidMap {
 public:
  T& operator[](Uid uid) {
    std::unique_ptr<Page>& page = pages_[uid / kPageSize];
    if (!page) [[unlikely]] {
      page = std::make_unique<Page>();
    }
    return (*page)[uid % kPageSize];
  }

  // T{} for a uid that was never written.
  T Get(Uid uid) const {
    const std::unique_ptr<Page>& page = pages_[uid / kPageSize];
    return page ? (*page)[uid % kPageSize] : T{};
  }

 private:
  static constexpr std::size_t kPageSize = 256;
  using Page = std::array<T, kPageSize>;

  std::array<std::unique_ptr<Page>, 65536 / kPageSize> pages_;
};

}  // namespace pipecheck::conformance
