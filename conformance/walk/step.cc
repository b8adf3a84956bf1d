#include "conformance/walk/step.h"

#include <numeric>
#include <utility>

namespace pipecheck::conformance {

void SendStep::Replace(Bytes other) {
  bytes = std::move(other);
  std::erase_if(cuts, [&](std::size_t cut) { return cut >= bytes.size(); });
  unfinished = unfinished && !cuts.empty();
}

const Bytes& Step::bytes() const {
  static const Bytes kNone;
  return Is<SendStep>() ? send().bytes : kNone;
}

const Cuts& Step::cuts() const {
  static const Cuts kNone;
  if (const auto* const serve = As<ServeStep>()) return serve->cuts;
  return Is<SendStep>() ? send().cuts : kNone;
}

bool Step::joined() const {
  if (const auto* const serve = As<ServeStep>()) return serve->joined;
  if (const auto* const probe = As<ProbeStep>()) return probe->joined;
  return Is<SendStep>() && send().joined;
}

void Step::set_joined(bool joined) {
  if (Is<SendStep>()) send().joined = joined;
  if (Is<ServeStep>()) serve().joined = joined;
  if (auto* const probe = As<ProbeStep>()) probe->joined = joined;
}

void Step::set_cuts(Cuts cuts) {
  if (Is<SendStep>()) {
    send().cuts = std::move(cuts);
  } else if (Is<ServeStep>()) {
    serve().cuts = std::move(cuts);
  }
}

Cuts EveryByte(std::size_t from, std::size_t size) {
  Cuts cuts(size - from);
  std::iota(cuts.begin(), cuts.end(), from);
  return cuts;
}

}  // namespace pipecheck::conformance
