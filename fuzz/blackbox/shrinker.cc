#include "fuzz/blackbox/shrinker.h"

#include <algorithm>
#include <utility>

#include "pipecheck/wire/packet_type.h"

namespace pipecheck::blackbox {
namespace {

// Each is smaller than the session, and the boldest come first.
class Candidates {
 public:
  explicit Candidates(const Session& session) : session_(session) {
    const std::size_t count = session.moves.size();
    for (std::size_t only = 0; only < count; ++only) Keep([&](std::size_t i) { return i == only; });
    for (std::size_t run = count / 2; run > 0; run /= 2) {
      for (std::size_t from = 0; from < count; from += run) {
        Keep([&](std::size_t i) { return i < from || i >= from + run; });
      }
    }
    for (std::size_t i = 0; i < count; ++i) Simplify(i);
  }

  const std::vector<Session>& all() const { return all_; }

 private:
  void Add(Session candidate) {
    if (candidate != session_ && std::ranges::count(all_, candidate) == 0) {
      all_.push_back(std::move(candidate));
    }
  }

  void Keep(const std::function<bool(std::size_t)>& wanted) {
    Session shorter{session_.program, session_.order};
    for (std::size_t i = 0; i < session_.moves.size(); ++i) {
      if (session_.moves[i].handshake || wanted(i)) shorter.moves.push_back(session_.moves[i]);
    }
    Add(std::move(shorter));
  }

  void Simplify(std::size_t index) {
    const auto with = [&](const std::function<void(Move&)>& change) {
      Session simpler = session_;
      change(simpler.moves[index]);
      Add(std::move(simpler));
    };
    const Move& original = session_.moves[index];
    with([](Move& move) { move = {.bytes = move.bytes, .handshake = move.handshake}; });
    with([](Move& move) { move.cuts.clear(); });
    for (const std::size_t cut : original.cuts) with([&](Move& move) { move.cuts = {cut}; });
    with([](Move& move) { move.pause = {}; });
    with([](Move& move) { move.joined = false; });

    constexpr std::size_t kShortEnough = kHeaderSize + 16;
    if (original.handshake || original.bytes.size() <= kShortEnough) return;
    const std::size_t body = original.bytes.size() - kHeaderSize;
    if (Load<std::uint32_t>(&original.bytes[4], session_.order) != body) return;
    for (const std::size_t rest : {std::size_t{8}, body / 4 * 2}) {
      with([&](Move& move) {
        move.bytes.resize(kHeaderSize + rest + body % 2);
        Store(&move.bytes[4], static_cast<std::uint32_t>(rest + body % 2), session_.order);
        std::erase_if(move.cuts, [&](std::size_t cut) { return cut >= move.bytes.size(); });
      });
    }
  }

  const Session& session_;
  std::vector<Session> all_;
};

}  // namespace

Session Shrink(Session session, const FirstFailing& first_failing) {
  for (;;) {
    const std::vector<Session> candidates = Candidates(session).all();
    const std::optional<std::size_t> found = first_failing(candidates);
    if (!found) return session;
    session = candidates.at(*found);
  }
}

}  // namespace pipecheck::blackbox
