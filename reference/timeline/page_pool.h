// Pages of zeros for GuidTable. A large table gets them in blocks that Linux can map as one huge
// page, because a fault for each small one takes longer than filling it does.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace pipecheck {

class PagePool {
 public:
  using Page = std::array<std::uint32_t, 1024>;

  // It lives as long as the pool.
  Page& Take();

 private:
  static constexpr std::size_t kSinglePages = 128;
  static constexpr std::size_t kBlockSize = std::size_t{2} << 20;
  static constexpr std::size_t kPagesInBlock = kBlockSize / sizeof(Page);

  struct alignas(kBlockSize) Block {
    std::array<Page, kPagesInBlock> pages;
  };

  std::vector<std::unique_ptr<Page>> singles_;
  std::vector<std::unique_ptr<Block>> blocks_;
  std::size_t taken_ = kPagesInBlock;  // Of the last block.
};

}  // namespace pipecheck
