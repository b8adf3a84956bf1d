#include "recording/record/preload_watch.h"

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include <fmt/format.h>

namespace pipecheck::recording {

PreloadWatch::PreloadWatch()
    : file_(memfd_create("pipecheck-preload", MFD_CLOEXEC | MFD_ALLOW_SEALING)) {
  constexpr const char* kWhat = "can't share memory with the preload library";
  if (!file_) transport::ThrowLastError(kWhat);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlim_t size = std::min<rlim_t>(sizeof *table_, limit.rlim_cur);
  rows_ = preload::StatusTable::RowsIn(size);
  if (ftruncate(file_.get(), static_cast<off_t>(size)) != 0) transport::ThrowLastError(kWhat);
  if (fcntl(file_.get(), F_ADD_SEALS, preload::kStatusSeals) != 0) transport::ThrowLastError(kWhat);
  void* const memory = mmap(nullptr, sizeof *table_, PROT_READ, MAP_SHARED, file_.get(), 0);
  if (memory == MAP_FAILED) transport::ThrowLastError(kWhat);
  table_ = static_cast<preload::StatusTable*>(memory);
}

PreloadWatch::~PreloadWatch() { munmap(table_, sizeof *table_); }

std::string PreloadWatch::path() const {
  return fmt::format("/proc/{}/fd/{}", getpid(), file_.get());
}

std::span<const preload::Status> PreloadWatch::Rows() const {
  if (rows_ == 0) return {};
  return std::span(table_->rows).first(std::min(table_->used.load(), rows_));
}

std::set<std::uint32_t> PreloadWatch::With(preload::Fact fact) const {
  std::set<std::uint32_t> pids;
  for (const preload::Status& status : Rows()) {
    if (status.Has(fact)) pids.insert(status.pid);
  }
  return pids;
}

std::vector<std::string> PreloadWatch::MissingHooks(bool wants_relay) const {
  using enum preload::Fact;
  std::vector<std::string> sentences;
  for (const preload::MissingHook& hook : preload::kMissingHooks) {
    const auto lacks_it = [&](const preload::Status& status) { return status.Lacks(hook.fact); };
    if ((hook.fact != kRelayed || wants_relay) && std::ranges::any_of(Rows(), lacks_it))
      sentences.emplace_back(hook.meaning);
  }
  return sentences;
}

}  // namespace pipecheck::recording
