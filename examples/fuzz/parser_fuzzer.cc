#include "command_parser.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  CommandParser parser;
  parser.Receive(data, size / 2);
  parser.Receive(data + size / 2, size - size / 2);
  return 0;
}
