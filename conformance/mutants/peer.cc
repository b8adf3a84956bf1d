#include "conformance/mutants/peer.h"

#include <algorithm>

namespace pipecheck::conformance::mutants {
namespace {

void WriteSome(Connection& connection, Bytes& bytes, std::size_t most) {
  if (bytes.empty()) return;
  const IoResult result = connection.Write(ByteView(bytes).first(std::min(most, bytes.size())), {});
  bytes.erase(bytes.begin(), bytes.begin() + static_cast<std::ptrdiff_t>(result.size));
}

}  // namespace

void Peer::Step() {
  if (world_.ToldToEnd()) on_end();
  if (on_turn) on_turn();
  if (Connection* streams = world_.adapter()) ServeAdapter(*streams);
  if (auto connection = WantsAnother() ? world_.Meet() : nullptr) {
    const bool target = side_ == Side::kTarget;
    sessions_.push_back({std::move(connection), Now(), target ? Framer(order) : Framer(),
                         Decoder(target ? Side::kHost : Side::kTarget), Encoder(order)});
  }
  while (!timers_.empty() && timers_.begin()->first <= Now()) {
    const auto timer = timers_.extract(timers_.begin());
    session_ = timer.mapped().first;
    timer.mapped().second();
  }
  for (auto each = sessions_.begin(); each != sessions_.end();) {
    session_ = &*each;
    if (Now() >= deaf_until) Receive();
    if (on_step) on_step();
    Work();
    Flush();
    if (each->connection->IsOpen()) {
      ++each;
    } else {
      std::erase_if(timers_, [&](const auto& timer) { return timer.second.first == session_; });
      each = sessions_.erase(each);
    }
  }
  session_ = sessions_.empty() ? nullptr : &sessions_.front();
}

void Peer::Receive() {
  Connection& connection = *session().connection;
  buffer_.resize(std::max(buffer_.size(), read_size));
  const IoResult result = connection.Read(std::span(buffer_).first(read_size), {});
  if (result.status == IoStatus::kClosed && on_hang_up) {
    on_hang_up(result.error || connection.PeerHasRead() == false);
  }
  if (result.size == 0) return;
  session().last_read = Now();
  ByteView bytes = ByteView(buffer_).first(result.size);
  if (on_read) on_read(bytes);

  Framer& framer = session().framer;
  framer.Feed(bytes);
  while (auto frame = framer.Next()) {
    if (connection.IsOpen()) OnFrame(*frame);
  }
  if (framer.refusal()) {
    if (on_huge) on_huge(Load<std::uint32_t>(&framer.partial()[4], framer.order().value_or(order)));
    HangUp();
  } else if (!framer.partial().empty() && on_partial) {
    on_partial(framer.partial());
  }
}

void Peer::OnFrame(Frame& frame) {
  if (side_ == Side::kHost && !session().acknowledged) session().encoder = Encoder(frame.order);
  if (on_frame) on_frame(frame);
  defects_.clear();
  Packet packet = session().decoder.Decode(frame, defects_);
  for (const Test<Packet>& test : ignore_) {
    if (test(packet)) return;
  }
  Obey(packet);
  for (const Test<Packet>& hook : after_) hook(packet);
}

void Peer::ForgetPartialPacket() {
  session().framer = Framer(side_ == Side::kTarget ? std::optional(order) : std::nullopt);
}

void Peer::Later(Duration delay, std::function<void()> action) {
  timers_.emplace(Now() + delay, std::pair(session_, std::move(action)));
}

void Peer::Send(Packet packet) {
  for (const Test<Packet>& test : withhold_) {
    if (test(packet)) return;
  }
  if (on_send) on_send(packet);
  Bytes bytes = session().encoder.Encode(packet, layouts_[TypeOf(packet)]);
  if (const Hook<Bytes>& patch = patches_[TypeOf(packet)]) patch(bytes);
  session().unsent.insert(session().unsent.end(), bytes.begin(), bytes.end());
}

void Peer::Flush() {
  WriteSome(*session().connection, session().unsent, write_size);
  if (session().unsent.empty()) session().last_flushed = Now();
}

void Peer::ServeAdapter(Connection& streams) {
  if (!std::exchange(greeted_, true)) Print({{"adapter", 1}, {"supports", Features()}});
  const std::size_t size = streams.Read(buffer_, {}).size;
  requests_.append(buffer_.begin(), buffer_.begin() + static_cast<std::ptrdiff_t>(size));
  std::size_t done = 0;
  for (std::size_t end = requests_.find('\n'); end != std::string::npos && !owes_answer_;
       end = requests_.find('\n', done)) {
    Json request = Json::parse(requests_.substr(done, end - done));
    done = end + 1;
    if (on_request) on_request(request);
    if (request.empty()) continue;
    owes_answer_ = true;
    if (Json answer = Perform(request); !answer.is_null()) Print(std::move(answer));
  }
  requests_.erase(0, done);
  WriteSome(streams, unprinted_, SIZE_MAX);
}

void Peer::Print(Json line) {
  if (world_.adapter() == nullptr) return;
  if (line.contains("ok")) owes_answer_ = false;
  if (on_line) on_line(line);
  const std::string text = line.dump() + "\n";
  unprinted_.insert(unprinted_.end(), text.begin(), text.end());
}

std::uint32_t WordAt(ByteView bytes, std::size_t offset) {
  return Load<std::uint32_t>(&bytes[offset], ByteOrder::kLittle);
}

void SetWord(Bytes& bytes, std::size_t offset, std::uint32_t word) {
  Store(&bytes.at(offset), word, ByteOrder::kLittle);
}

void AddToWord(Bytes& bytes, std::size_t offset, std::int64_t amount) {
  SetWord(bytes, offset, static_cast<std::uint32_t>(WordAt(bytes, offset) + amount));
}

std::size_t FindText(const Bytes& bytes, std::string_view text) {
  const std::string ended = std::string(text) + '\0';
  return std::search(bytes.begin(), bytes.end(), ended.begin(), ended.end()) - bytes.begin();
}

}  // namespace pipecheck::conformance::mutants
