// The functions by which libFuzzer finds the mutator. pipecheck_add_fuzzer has them linked in.
#include <algorithm>

#include "pipecheck/fuzz/mutator.h"

extern "C" {

// Weak, because engines other than libFuzzer may lack it. Those do not call the hooks either.
[[gnu::weak]] std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size,
                                           std::size_t max_size);

std::size_t LLVMFuzzerCustomMutator(std::uint8_t* data, std::size_t size, std::size_t max_size,
                                    unsigned seed) {
  const auto bytes = pipecheck::fuzz::Mutate({data, size}, max_size, seed, LLVMFuzzerMutate);
  std::ranges::copy(bytes, data);
  return bytes.size();
}

std::size_t LLVMFuzzerCustomCrossOver(const std::uint8_t* first, std::size_t first_size,
                                      const std::uint8_t* second, std::size_t second_size,
                                      std::uint8_t* out, std::size_t max_size, unsigned seed) {
  const auto bytes =
      pipecheck::fuzz::CrossOver({first, first_size}, {second, second_size}, max_size, seed);
  std::ranges::copy(bytes, out);
  return bytes.size();
}
}
