#include "recording/preload/status_row.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "reference/transport/descriptor.h"

namespace pipecheck::preload {
namespace {

struct Mapping {
  StatusTable* table = nullptr;
  std::uint32_t rows = 0;
};

Mapping MapTable() {
  const char* const path = secure_getenv(kStatusVariable);
  if (path == nullptr) return {};
  // The path may have outlived its pipecheck. No ordinary file has seals.
  const transport::Descriptor file(open(path, O_RDWR | O_CLOEXEC | O_NOCTTY | O_NONBLOCK));
  if (!file || fcntl(file.get(), F_GET_SEALS) != kStatusSeals) return {};
  const off_t size = lseek(file.get(), 0, SEEK_END);
  void* const memory =
      mmap(nullptr, sizeof(StatusTable), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (size < 0 || memory == MAP_FAILED) return {};
  return {static_cast<StatusTable*>(memory), StatusTable::RowsIn(size)};
}

const Mapping& Shared() {
  static const Mapping kMapping = MapTable();
  return kMapping;
}

}  // namespace

bool IsWatched() { return Shared().rows > 0; }

Status& NewStatus() {
  static Status unread;
  const auto [table, rows] = Shared();
  const std::uint32_t row = IsWatched() ? table->used++ : 0;
  Status& status = row < rows ? table->rows[row] : unread;
  status.pid = static_cast<std::uint32_t>(getpid());
  return status;
}

void Say(std::string_view sentence) {
  std::fprintf(stderr, "pipecheck: %.*s\n", static_cast<int>(sentence.size()), sentence.data());
}

}  // namespace pipecheck::preload
