// What the host's tests share.
#pragma once

#include <fstream>
#include <functional>
#include <iterator>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "pipecheck/host/host_session.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::hosting {

using Packets = std::vector<Packet>;

inline Metadata SomeMetadata() { return {.info = "test", .versions = FullVersionTable()}; }

inline CounterDirectory SomeDirectory() {
  return {.devices = {{1, 2, "npu"}},
          .categories = {{"NPU",
                          {{.first_uid = 4, .last_uid = 5, .device = 1, .name = "Cycles"},
                           {.name = "Jobs"},
                           {.first_uid = 0xffff, .last_uid = 0xffff, .name = "Last"}}}}};
}

inline Bytes Encoded(const Packets& packets, ByteOrder order = kNativeOrder) {
  Bytes bytes;
  Encoder encoder(order);
  for (const Packet& packet : packets) encoder.Append(packet, bytes);
  return bytes;
}

// A host's commands.
inline Packets Decoded(const Bytes& bytes, ByteOrder order = kNativeOrder) {
  Packets packets;
  Framer framer(order);
  Defects defects;
  framer.Feed(bytes);
  while (const auto frame = framer.Next()) {
    packets.push_back(Decoder(Side::kHost).Decode(*frame, defects));
  }
  return packets;
}

inline Bytes FileBytes(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline Bytes Recording(const std::string& name) {
  return FileBytes(PIPECHECK_SOURCE_DIR "/conformance/golden/real/" + name + ".target.bin");
}

inline std::shared_ptr<PacketHandler> Handler(
    std::function<void(const Delivery&, HostSession&)> use) {
  struct FunctionHandler : PacketHandler {
    void OnPacket(const Delivery& delivery, HostSession& session) override {
      call(delivery, session);
    }
    std::function<void(const Delivery&, HostSession&)> call;
  };
  auto handler = std::make_shared<FunctionHandler>();
  handler->call = std::move(use);
  return handler;
}

}  // namespace pipecheck::hosting
