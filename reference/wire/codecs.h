// The body of each packet type. A decoder gives nothing when the body can't be read whole.
#pragma once

#include <optional>

#include "pipecheck/wire/packet.h"
#include "reference/wire/body_reader.h"
#include "reference/wire/layout.h"

namespace pipecheck::wire {

std::optional<Metadata> DecodeMetadata(BodyReader& in, Layout* layout);
std::optional<CounterDirectory> DecodeCounterDirectory(const Frame& frame, Defects& defects,
                                                       Layout* layout);
std::optional<PeriodicSelection> DecodePeriodicSelection(BodyReader& in);
std::optional<JobSelection> DecodeJobSelection(BodyReader& in);
std::optional<PeriodicCapture> DecodePeriodicCapture(BodyReader& in);
std::optional<JobCapture> DecodeJobCapture(BodyReader& in, JobPhase phase);
std::optional<TimelineDirectory> DecodeTimelineDirectory(BodyReader& in, Layout* layout);

void EncodeBody(const Metadata& packet, const Layout& layout, ByteOrder order, Bytes& out);
void EncodeBody(const CounterDirectory& packet, const Layout& layout, ByteOrder order, Bytes& out);
void EncodeBody(const TimelineDirectory& packet, const Layout& layout, ByteOrder order, Bytes& out);
void EncodeBody(const PeriodicSelection& packet, const Layout& layout, ByteOrder order, Bytes& out);
void EncodeBody(const JobSelection& packet, const Layout& layout, ByteOrder order, Bytes& out);
void EncodeBody(const PeriodicCapture& packet, const Layout& layout, ByteOrder order, Bytes& out);
void EncodeBody(const JobCapture& packet, const Layout& layout, ByteOrder order, Bytes& out);

// Where each record of a decoded directory begins, in the directory's own order.
struct RecordPlaces {
  std::vector<Position> devices{};
  std::vector<Position> sets{};
  std::vector<Position> counters{};
};
// Reports records that contradict each other.
void CheckCounterDirectory(const CounterDirectory& directory, const RecordPlaces& places,
                           BodyReader& in);

}  // namespace pipecheck::wire
