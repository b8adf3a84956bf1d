#include "pipecheck/mocks/decode_all.h"

#include "pipecheck/wire/framer.h"
#include "reference/wire/decoder.h"

namespace pipecheck::mocks::internal {

std::vector<Packet> DecodeAll(Side sender, ByteView bytes, Defects& defects) {
  Framer framer;
  Decoder decoder(sender);
  std::vector<Packet> decoded;
  framer.Feed(bytes);
  while (const auto frame = framer.Next()) decoded.push_back(decoder.Decode(*frame, defects));
  for (const auto& defect : {framer.refusal(), framer.Unfinished()}) {
    if (defect) defects.push_back(*defect);
  }
  return decoded;
}

}  // namespace pipecheck::mocks::internal
