#include "reference/timeline/page_pool.h"

#include <sys/mman.h>

namespace pipecheck {

PagePool::Page& PagePool::Take() {
  if (singles_.size() < kSinglePages) return *singles_.emplace_back(std::make_unique<Page>());
  if (taken_ == kPagesInBlock) {
    blocks_.push_back(std::make_unique_for_overwrite<Block>());
    madvise(blocks_.back().get(), kBlockSize, MADV_HUGEPAGE);  // It is only advice.
    taken_ = 0;
  }
  return blocks_.back()->pages[taken_++] = {};
}

}  // namespace pipecheck
