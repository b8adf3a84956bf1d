// The mutator for trace files, which are either packets or lines of JSON.
#include <algorithm>
#include <random>

#include "pipecheck/fuzz/mutator.h"

extern "C" {

std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  std::minstd_rand random(seed);
  if (size == 0 || data[0] != '{') {
    const auto bytes = pipecheck::fuzz::Mutate({data, size}, max_size, seed, LLVMFuzzerMutate);
    std::ranges::copy(bytes, data);
    return bytes.size();
  }
  // One broken line refuses the whole file, so a change to a short file gets further.
  if (random() % 2 == 0) {
    const auto lines = static_cast<std::size_t>(std::count(data, data + size, '\n'));
    std::uint8_t* kept = data;
    for (std::uint8_t *line = data, *end; (end = std::find(line, data + size, '\n')) != data + size;
         line = end + 1) {
      if (random() % lines < 2) kept = std::shift_left(kept, end + 1, line - kept);
    }
    if (kept != data) size = kept - data;
  }
  return LLVMFuzzerMutate(data, size, max_size);
}
}
