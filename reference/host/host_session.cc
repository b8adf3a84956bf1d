#include "pipecheck/host/host_session.h"

#include <algorithm>
#include <exception>
#include <limits>
#include <stdexcept>
#include <utility>

#include "pipecheck/wire/framer.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck {
namespace {

std::string Complaint(const Defect& defect) {
  std::string text = "Expected " + defect.expected + ". " + defect.actual;
  return defect.hint.empty() ? text : text + ' ' + defect.hint;
}

}  // namespace

void CaptureSettings::Validate() const {
  if (period.count() < 1 || period.count() > std::numeric_limits<std::uint32_t>::max()) {
    throw std::invalid_argument("a capture period must be from 1 microsecond to 71 minutes");
  }
}

struct HostSession::Data {
  struct Subscription {
    std::shared_ptr<PacketHandler> handler;
    std::vector<PacketType> types;
  };

  SessionOptions options;
  SessionId id;
  TimePoint handshake_deadline;
  Framer framer;
  Decoder decoder{Side::kTarget};
  State state = State::kAwaitingMetadata;
  std::string error{};
  std::vector<Subscription> subscriptions{};
  Bytes output{};

  std::optional<Metadata> metadata{};
  CounterDirectory directory{};
  std::vector<CounterInfo> counters{};  // The first uid of each record, in ascending order.
  std::optional<bool> timeline_on{};    // As last commanded.
  bool selected = false;
  bool selected_for_job = false;
};

HostSession::HostSession(SessionOptions options, TimePoint now, SessionId id) {
  options.capture.Validate();
  const TimePoint deadline = DeadlineAfter(now, options.handshake_timeout);
  const Framer framer(std::nullopt, options.max_body_size);
  data_ = std::make_unique<Data>(Data{std::move(options), id, deadline, framer});
}

HostSession::~HostSession() = default;

void HostSession::AddHandler(std::shared_ptr<PacketHandler> handler,
                             std::vector<PacketType> types) {
  if (!handler) throw std::invalid_argument("a packet handler is null");
  data_->subscriptions.push_back({std::move(handler), std::move(types)});
}

void HostSession::Receive(ByteView bytes, TimePoint now) {
  if (state() == State::kEnded) return;
  data_->framer.Feed(bytes);
  while (const std::optional<Frame> frame = data_->framer.Next()) {
    Handle(*frame, now);
    if (state() == State::kEnded) return;
  }
  if (const std::optional<Defect>& refusal = data_->framer.refusal()) End(Complaint(*refusal));
  Tick(now);
}

void HostSession::Handle(const Frame& frame, TimePoint now) {
  const Delivery delivery(frame, now, data_->decoder);
  if (frame.type != PacketType::kTimelineMessages) delivery.packet();
  if (state() == State::kAwaitingMetadata && !TakeMetadata(delivery)) return;
  if (frame.type == PacketType::kCounterDirectory && !TakeDirectory(delivery)) return;

  // By index, since a handler may add another.
  for (std::size_t i = 0; i < data_->subscriptions.size() && state() == State::kActive; ++i) {
    const auto& [handler, types] = data_->subscriptions[i];
    if (types.empty() || std::ranges::count(types, frame.type) != 0) {
      handler->OnPacket(delivery, *this);
    }
  }
  if (!delivery.defects_) return;
  for (const Defect& defect : *delivery.defects_) Report(defect);
}

// All that follows depends on the metadata and the counter directory, so neither may be guessed at.
bool HostSession::RefuseAmbiguous(const Delivery& delivery) {
  for (const Defect& defect : delivery.defects_.value_or(Defects{})) {
    if (!IsTolerable(defect.kind))
      End("Bad " + NameOf(delivery.frame().type) + ". " + Complaint(defect));
  }
  if (std::holds_alternative<RawPacket>(delivery.packet())) {
    End("Unreadable " + NameOf(delivery.frame().type) + ".");
  }
  return state() == State::kEnded;
}

bool HostSession::TakeMetadata(const Delivery& delivery) {
  const Frame& frame = delivery.frame();
  if (frame.type != PacketType::kMetadata) {
    End("Expected stream metadata first. It is " + NameOf(frame.type) + ".");
  }
  if (RefuseAmbiguous(delivery)) return false;
  data_->metadata = std::get<Metadata>(delivery.packet());
  data_->framer.set_order(frame.order);
  data_->state = State::kActive;
  Send(Acknowledgement{});
  SwitchTimeline();
  return true;
}

bool HostSession::TakeDirectory(const Delivery& delivery) {
  if (RefuseAmbiguous(delivery)) return false;
  data_->directory = std::get<CounterDirectory>(delivery.packet());
  data_->counters.clear();
  for (const CategoryRecord& category : data_->directory.categories) {
    for (const CounterRecord& record : category.counters) {
      data_->counters.push_back({&category, &record, record.first_uid});
    }
  }
  // The 20.02 form repeats a counter for each of its cores.
  const auto by_uid = [](const CounterInfo& a, const CounterInfo& b) { return a.uid < b.uid; };
  std::stable_sort(data_->counters.begin(), data_->counters.end(), by_uid);
  std::uint32_t next_free = 0;
  std::erase_if(data_->counters, [&](const CounterInfo& counter) {
    if (counter.uid < next_free) return true;
    next_free = counter.record->last_uid + 1U;
    return false;
  });
  Select();
  return true;
}

void HostSession::Report(const Defect& defect) {
  for (std::size_t i = 0; i < data_->subscriptions.size() && state() == State::kActive; ++i) {
    data_->subscriptions[i].handler->OnDefect(defect, *this);
  }
}

// A target may start with its timeline on or off, so the first command is always sent.
void HostSession::SwitchTimeline() {
  const bool on = data_->options.capture.timeline;
  if (std::exchange(data_->timeline_on, on) == on) return;
  on ? Send(ActivateTimeline{}) : Send(DeactivateTimeline{});
}

void HostSession::Select() {
  const CaptureSettings& capture = data_->options.capture;
  PeriodicSelection selection{.period = capture.period};
  for (CounterInfo counter : data_->counters) {
    for (std::uint32_t uid = counter.uid; capture.counters && uid <= counter.record->last_uid;
         ++uid) {
      counter.uid = static_cast<Uid>(uid);
      counter.core = static_cast<std::uint16_t>(uid - counter.record->first_uid);
      if (!capture.wanted || capture.wanted(counter)) selection.uids.push_back(counter.uid);
    }
  }
  const bool for_job = capture.job && !selection.uids.empty();
  const bool periodic = !capture.job && !selection.uids.empty();
  if (std::exchange(data_->selected, periodic) && !periodic) Send(PeriodicSelection{.empty = true});
  if (std::exchange(data_->selected_for_job, for_job) && !for_job)
    Send(JobSelection{.empty = true});
  if (periodic) Send(selection);
  if (for_job) Send(JobSelection{*capture.job, selection.uids});
}

void HostSession::SetCapture(CaptureSettings capture) {
  capture.Validate();
  data_->options.capture = std::move(capture);
  if (state() != State::kActive) return;
  SwitchTimeline();
  Select();
}

bool HostSession::Send(const Packet& command) {
  if (state() != State::kActive) return false;
  if (data_->output.size() > data_->options.max_backlog) {
    End("The target does not read its commands.");
    return false;
  }
  Encoder(order().value_or(kNativeOrder)).Append(command, data_->output);
  return true;
}

void HostSession::Tick(TimePoint now) {
  if (now >= deadline()) End("The target sent no metadata in time.");
}

void HostSession::OnHangUp() {
  if (state() == State::kEnded) return;
  const std::optional<Defect> cut = data_->framer.Unfinished();
  End(cut ? Complaint(*cut) : "");
}

void HostSession::End(std::string error) {
  if (std::exchange(data_->state, State::kEnded) == State::kEnded) return;
  data_->error = std::move(error);
  data_->output.clear();
  // One that throws must not keep the others from hearing of the end.
  std::exception_ptr thrown;
  for (const Data::Subscription& subscription : std::vector(data_->subscriptions)) {
    try {
      subscription.handler->OnEnd(*this);
    } catch (...) {
      thrown = std::current_exception();
    }
  }
  if (thrown) std::rethrow_exception(thrown);
}

TimePoint HostSession::deadline() const {
  return state() == State::kAwaitingMetadata ? data_->handshake_deadline : TimePoint::max();
}

std::optional<CounterInfo> HostSession::FindCounter(Uid uid) const {
  const auto after = std::ranges::upper_bound(data_->counters, uid, {}, &CounterInfo::uid);
  if (after == data_->counters.begin() || uid > after[-1].record->last_uid) return std::nullopt;
  const CounterInfo& first = after[-1];
  return CounterInfo{first.category, first.record, uid,
                     static_cast<std::uint16_t>(uid - first.uid)};
}

std::optional<ByteOrder> HostSession::order() const {
  return data_->metadata ? data_->framer.order() : std::nullopt;
}

Bytes HostSession::TakeOutput() { return std::exchange(data_->output, {}); }
bool HostSession::has_output() const { return !data_->output.empty(); }
SessionId HostSession::id() const { return data_->id; }
HostSession::State HostSession::state() const { return data_->state; }
const std::string& HostSession::error() const { return data_->error; }
const std::optional<Metadata>& HostSession::metadata() const { return data_->metadata; }
const CounterDirectory& HostSession::directory() const { return data_->directory; }

}  // namespace pipecheck
