#include "reference/bench/workloads.h"

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <string>
#include <utility>

#include "reference/wire/encoder.h"

namespace pipecheck::bench {
namespace {

class SinkConnection final : public Connection {
 public:
  explicit SinkConnection(Bytes* sent) : sent_(sent) {}

  bool IsOpen() const override { return !closed_; }
  void Close() override {
    closed_ = true;
    closed_.notify_all();
  }

  IoResult Write(ByteView bytes, Duration /*timeout*/) override {
    if (sent_ != nullptr) sent_->insert(sent_->end(), bytes.begin(), bytes.end());
    return {.size = bytes.size()};
  }

  IoResult Read(std::span<std::uint8_t> buffer, Duration /*timeout*/) override {
    if (!std::exchange(acknowledged_, true)) {
      const Bytes acknowledgement = Encoder().Encode(Acknowledgement{});
      std::copy(acknowledgement.begin(), acknowledgement.end(), buffer.begin());
      return {.size = acknowledgement.size()};
    }
    closed_.wait(false);
    return {.status = IoStatus::kClosed};
  }

 private:
  Bytes* sent_;
  bool acknowledged_ = false;
  std::atomic<bool> closed_ = false;
};

}  // namespace

void Require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(std::string("expected that ") + what);
}

std::unique_ptr<Profiler> MakeSinkProfiler(Bytes* sent) {
  auto profiler = std::make_unique<Profiler>(
      ProfilerOptions{.connect = [sent] { return std::make_unique<SinkConnection>(sent); },
                      .when_full = target::WhenFull::kBlock});
  Require(profiler->WaitForHost(kPatience), "the sink acknowledges");
  return profiler;
}

void RecordEvents(target::Timeline& timeline, std::size_t count) {
  const target::EntityRef entity = timeline.AddEntity();
  const target::EventClassRef tick = timeline.AddEventClass("tick");
  const TimePoint start = SystemClock().Now();
  for (std::size_t done = 0; done < count; ++done) {
    if (!timeline.Record(entity, tick, start + Duration(done))) {
      Require(false, "no event is left out");
    }
  }
}

Network::Network(target::Timeline& timeline)
    : timeline_(timeline), network_(timeline.AddEntity({.type = "network"})) {
  for (std::size_t index = 0; index < kLayers + 2; ++index) {
    const auto layer = timeline.AddEntity({.type = "layer", .parent = network_});
    workloads_.push_back(timeline.AddEntity({.type = "workload", .parent = layer}));
  }
}

void Network::RunInference(std::size_t properties) const {
  const auto inference = timeline_.Begin("inference", network_);
  for (const target::EntityRef& workload : workloads_) {
    const auto execution = timeline_.Begin("workload_execution", workload, inference.entity());
  }
  for (std::size_t done = 0; done < properties; ++done) {
    timeline_.AddProperty(inference.entity(), "backendId", "CpuRef");
  }
}

Bytes RecordInferences(std::size_t count) {
  Bytes stream;
  const auto profiler = MakeSinkProfiler(&stream);
  const Network network(profiler->timeline());
  for (std::size_t done = 0; done < count; ++done) network.RunInference();
  Require(profiler->WaitUntilSent(kPatience), "all is sent");
  profiler->Stop();
  return stream;
}

void DecodeStream(ByteView stream, MessageVisitor& visitor,
                  const std::function<void()>& after_packet) {
  Framer framer;
  Decoder decoder(Side::kTarget);
  Defects defects;
  framer.Feed(stream);
  while (const auto frame = framer.Next()) {
    if (frame->type == PacketType::kTimelineMessages) {
      decoder.VisitMessages(*frame, visitor, defects);
    } else {
      decoder.Decode(*frame, defects);
    }
    after_packet();
  }
  Require(defects.empty(), "the stream is sound");
}

}  // namespace pipecheck::bench
