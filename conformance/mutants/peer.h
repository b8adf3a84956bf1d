// What the test target and the test host share: connections, adapter lines, and the hooks by which
// a test peer changes their behaviour. Without a hook they keep every rule.

#pragma once

#include <functional>
#include <list>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "conformance/mutants/world.h"
#include "reference/wire/decoder.h"
#include "reference/wire/encoder.h"

namespace pipecheck::conformance::mutants {

using namespace std::chrono_literals;
using Json = nlohmann::json;

struct Session {
  std::unique_ptr<Connection> connection;
  TimePoint opened;
  Framer framer;
  Decoder decoder;
  Encoder encoder;
  Bytes unsent{};
  TimePoint last_read = opened;
  TimePoint last_flushed = opened;  // When nothing was left unsent.
  bool acknowledged = false;
  CounterDirectory directory{};  // The last one received.
};

class Peer {
 public:
  template <class T>
  using Hook = std::function<void(T&)>;
  template <class T>
  using Test = std::function<bool(T&)>;

  Peer(World& world, Side side) : world_(world), side_(side) {}
  virtual ~Peer() = default;
  Peer(const Peer&) = delete;
  Peer& operator=(const Peer&) = delete;

  // Does what is due, without waiting. Call it about once a millisecond.
  void Step();

  World& world() { return world_; }
  TimePoint Now() const { return world_.Now(); }
  std::list<Session>& sessions() { return sessions_; }
  // The one that is being served. These act on it.
  Session& session() { return *session_; }
  Duration Age() { return Now() - session().opened; }
  void Send(Packet packet);
  void HangUp() { session().connection->Close(); }
  // Throws away the part of a packet that has arrived.
  void ForgetPartialPacket();
  // Hands a packet to the correct behaviour, past the hooks.
  virtual void Obey(const Packet& packet) = 0;
  void Later(Duration delay, std::function<void()> action);

  // Hooks on packets that are sent.
  template <class T>
  void Withhold(Test<T> test = Always) {
    withhold_.push_back(ForType(std::move(test)));
  }
  template <class T>
  void Edit(Hook<T> edit) {
    Withhold<T>(AsTest(std::move(edit)));
  }
  void Lay(PacketType type, Layout layout) { layouts_[type] = std::move(layout); }
  void Patch(PacketType type, Hook<Bytes> patch) { patches_[type] = std::move(patch); }

  // Hooks on packets that arrive.
  template <class T>
  void Ignore(Test<T> test = Always) {
    ignore_.push_back(ForType(std::move(test)));
  }
  template <class T>
  void Before(Hook<T> hook) {
    Ignore<T>(AsTest(std::move(hook)));
  }
  template <class T>
  void After(Hook<T> hook) {
    after_.push_back(ForType(AsTest(std::move(hook))));
  }
  template <class T>
  void CrashOn(const Test<T>& test = Always) {
    Before<T>([test](T& packet) { CrashIf(test(packet)); });
  }
  template <class T>
  void HangUpOn(const Test<T>& test = Always) {
    Before<T>([this, test](T& packet) {
      if (test(packet)) HangUp();
    });
  }
  static void CrashIf(bool condition) {
    if (condition) throw Crash{};
  }

  Hook<Packet> on_send;               // After the other hooks on packets that are sent.
  Hook<ByteView> on_read;             // It may cut the bytes short.
  Hook<Frame> on_frame;               // Before it is decoded.
  Hook<const ByteView> on_partial;    // The bytes so far end inside a packet.
  Hook<const std::uint32_t> on_huge;  // A header claims this length. Otherwise it hangs up.
  Hook<const bool> on_hang_up;        // True if the other side left bytes unread.
  std::function<void()> on_step;      // For each session.
  std::function<void()> on_end = [] { throw Exit{}; };  // For as long as it is told to.
  std::function<void()> on_turn;                        // With or without a session.
  Hook<Json> on_request;  // From the adapter. It may change it, or clear it.
  Hook<Json> on_line;     // To the adapter.

  ByteOrder order = ByteOrder::kLittle;
  std::size_t read_size = std::size_t{16} << 10;
  std::size_t write_size = SIZE_MAX;
  TimePoint deaf_until{};

 protected:
  virtual bool WantsAnother() = 0;
  virtual void Work() = 0;  // For each session.
  virtual Json Features() = 0;
  // Gives the answer, or null if it prints that by itself later.
  virtual Json Perform(const Json& request) = 0;
  void Print(Json line);
  // What was wrong with the packet that is being handled.
  Defects defects_;

 private:
  static constexpr auto Always = [](const auto&) { return true; };
  template <class T>
  static Test<Packet> ForType(Test<T> test) {
    return [test = std::move(test)](Packet& packet) {
      return std::holds_alternative<T>(packet) && test(std::get<T>(packet));
    };
  }
  template <class T>
  static Test<T> AsTest(Hook<T> hook) {
    return [hook = std::move(hook)](T& packet) { return hook(packet), false; };
  }

  void Receive();
  void OnFrame(Frame& frame);
  void Flush();
  void ServeAdapter(Connection& streams);

  World& world_;
  Side side_;
  std::list<Session> sessions_;
  Session* session_ = nullptr;
  std::multimap<TimePoint, std::pair<Session*, std::function<void()>>> timers_;
  std::vector<Test<Packet>> withhold_;
  std::vector<Test<Packet>> ignore_;
  std::vector<Test<Packet>> after_;
  std::map<PacketType, Layout> layouts_;
  std::map<PacketType, Hook<Bytes>> patches_;
  Bytes buffer_ = Bytes(read_size);
  bool greeted_ = false;
  std::string requests_;  // Those that wait, since answers come in order.
  bool owes_answer_ = false;
  Bytes unprinted_;
};

// The u32 at `offset` of a little-endian packet.
std::uint32_t WordAt(ByteView bytes, std::size_t offset);
void SetWord(Bytes& bytes, std::size_t offset, std::uint32_t word);
void AddToWord(Bytes& bytes, std::size_t offset, std::int64_t amount);
// Where `text` and its NUL first stand.
std::size_t FindText(const Bytes& bytes, std::string_view text);

}  // namespace pipecheck::conformance::mutants
