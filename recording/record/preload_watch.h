// Reads what the preload library reports from inside the program: see recording/preload/status.h.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "recording/preload/status.h"
#include "reference/transport/descriptor.h"

namespace pipecheck::recording {

class PreloadWatch {
 public:
  // Throws std::system_error.
  PreloadWatch();
  ~PreloadWatch();
  PreloadWatch(const PreloadWatch&) = delete;
  PreloadWatch& operator=(const PreloadWatch&) = delete;

  // For preload::kStatusVariable.
  std::string path() const;

  // The processes with a runtime of which that holds.
  std::set<std::uint32_t> With(preload::Fact fact) const;
  // A sentence for each hook that did not take effect in some runtime.
  std::vector<std::string> MissingHooks(bool wants_relay) const;

 private:
  std::span<const preload::Status> Rows() const;

  transport::Descriptor file_;
  preload::StatusTable* table_ = nullptr;
  std::uint32_t rows_ = 0;
};

}  // namespace pipecheck::recording
