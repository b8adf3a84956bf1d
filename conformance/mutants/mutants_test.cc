// Every rule can fail, for its own defect and no other, and no correct peer is failed.

#include <algorithm>
#include <cstdlib>
#include <set>

#include <gmock/gmock.h>

#include "conformance/cases/case.h"
#include "conformance/directory/directory_case.h"
#include "conformance/generator/session_generator.h"
#include "conformance/monitor/judge_trace.h"
#include "conformance/mutants/simulation.h"
#include "conformance/player/diagnoser.h"

namespace pipecheck::conformance::mutants {

void PrintTo(const TestPeer& test_peer, std::ostream* out) { *out << test_peer.name; }

namespace {

using Ids = std::set<std::string>;

bool IsMust(const Rule* rule) { return rule->level == reports::Level::kMust; }

// ci/checks/mutants sets this. Without it, a peer meets only some of the cases not meant for it.
bool Thorough() { return std::getenv("PIPECHECK_EVERY_CASE") != nullptr; }

// The parts that are run without it, as "one in so many".
constexpr std::size_t kOtherCasesOneIn = 4;
constexpr std::size_t kSecondFaultsOneIn = 37;
constexpr std::size_t kOldFormTargetsOneIn = 4;
// A host's case that takes this long is heavy. In its turn, a correct host gets its first steps.
constexpr Duration kHeavyCase = 3s;
constexpr const char* kFirstSteps = "0-600";

// Picks every n-th of what a peer might meet. Each peer starts one further on than the peer before
// it in the table, so n neighbours together meet all.
class Turns {
 public:
  Turns(const TestPeer& test_peer, std::size_t one_in) : one_in_(one_in) {
    const auto& all = AllTestPeers();
    turn_ = std::ranges::find(all, test_peer.name, &TestPeer::name) - all.begin();
  }

  bool Next() { return turn_++ % one_in_ == 0; }

 private:
  std::size_t one_in_;
  std::size_t turn_ = 0;
};

// Any other case works with an adapter and without. These get one.
bool GetsAnAdapter(const Case& each) {
  static const std::set<std::string_view> kCases{"host-varied-1",
                                                 "crossed",
                                                 "crossed-joined",
                                                 "crossed-stall",
                                                 "crossed-later-1",
                                                 "crossed-later-2",
                                                 "crossed-broken-off-1",
                                                 "crossed-broken-off-3",
                                                 "order-1",
                                                 "hang-up",
                                                 "stall",
                                                 "health-work",
                                                 "health-full-queue",
                                                 "period-huge",
                                                 "malformed-odd",
                                                 "host-sizes",
                                                 "host-great-numbers",
                                                 "host-crowd",
                                                 "host-targets-in-turn",
                                                 "host-malformed-directory",
                                                 "host-malformed-traffic"};
  return each.needs_adapter || kCases.contains(each.id);
}

struct Examination {
  void Add(const reports::Outcome& outcome, const std::vector<const Rule*>& meant_for) {
    EXPECT_EQ(outcome.error, "") << outcome.case_id;
    exercised.insert(outcome.exercised.begin(), outcome.exercised.end());
    for (const reports::Finding& finding : outcome.findings) {
      broken.insert(finding.rule);
      if (std::ranges::count(meant_for, finding.rule, &Rule::id) != 0)
        aimed_at.insert(finding.rule);
      const std::string text = finding.expected + ". " + finding.actual + " " + finding.hint + "\n";
      std::string& log = said[finding.rule];
      if (log.find(text) != std::string::npos) continue;
      log += outcome.case_id + ": " + finding.context + " Expected " + text;
    }
  }

  std::string Log() const {
    std::string log;
    for (const auto& [rule, text] : said) log += rule + "\n" + text;
    return log;
  }

  bool Fails() const {
    return std::ranges::any_of(broken,
                               [](const std::string& rule) { return IsMust(FindRule(rule)); });
  }

  const Case* deadly = nullptr;  // The first that it failed.
  Duration longest{};            // Of a case.
  Ids exercised;
  Ids broken;
  Ids aimed_at;  // Broken in a case that lists the rule, so that --filter RULE repeats it.
  std::map<std::string, std::string> said;
};

// Lints what a target sends in its first second.
reports::Outcome LintARecording(const TestPeer& test_peer) {
  Simulation simulation(test_peer, false);
  const std::unique_ptr<Connection> connection = simulation.Start();
  WriteAll(*connection, Encoder(ByteOrder::kLittle).Encode(Acknowledgement{}), {});
  simulation.SleepFor(1s);
  Bytes bytes(std::size_t{1} << 20);
  bytes.resize(connection->Read(bytes, {}).size);
  TraceJudge judge(TraceJudge::Order::kInterleaved);
  judge.Feed(Side::kTarget, bytes);
  return judge.Finish();
}

void Run(const TestPeer& test_peer, const Case& each, Examination& examination,
         const std::string& steps = "") {
  Simulation simulation(test_peer, GetsAnAdapter(each));
  const TimePoint began = simulation.Now();
  examination.Add(
      RunCase(each, simulation, simulation, {.steps = steps, .shrinks = Thorough()}).outcome,
      each.rules);
  examination.longest = std::max(examination.longest, simulation.Now() - began);
  if (examination.deadly == nullptr && examination.Fails()) examination.deadly = &each;
}

std::vector<const Case*> CasesOf(const TestPeer& test_peer) {
  static const Case kDirectory = DirectoryCase(ListCounters(TestTarget::UsualDirectory()), nullptr);
  std::vector<const Case*> cases;
  for (const Case& each : CasesFor(test_peer.side())) cases.push_back(&each);
  if (test_peer.breaks == std::vector{&rules::kDirectoryAsExpected}) cases.push_back(&kDirectory);
  std::stable_partition(cases.begin(), cases.end(),
                        [](const Case* each) { return !each->generated; });
  return cases;
}

Examination Examine(const TestPeer& test_peer, bool whole = Thorough()) {
  Examination examination;
  if (test_peer.breaks == std::vector{&rules::kWholeRecording}) {
    examination.Add(LintARecording(test_peer), test_peer.breaks);
    return examination;
  }
  const auto caught = [&] {
    return examination.aimed_at.contains(std::string(test_peer.breaks.front()->id)) &&
           examination.broken.size() >= test_peer.breaks.size();
  };
  std::vector<const Case*> left;
  for (Turns turns(test_peer, kOtherCasesOneIn); const Case* each : CasesOf(test_peer)) {
    const bool its_turn = turns.Next();
    const bool heavy = each->side == Side::kHost && each->usual_length >= kHeavyCase;
    if (test_peer.breaks.empty()) {
      if (whole || !heavy || its_turn)
        Run(test_peer, *each, examination, whole || !heavy ? "" : kFirstSteps);
      continue;
    }
    const bool meant = std::ranges::count(each->rules, test_peer.breaks.front()) != 0;
    // The generated walks are long. A mutant gets them only until it is caught.
    if (each->generated ? meant && !caught() : meant || whole || (its_turn && !heavy)) {
      Run(test_peer, *each, examination);
    } else {
      left.push_back(each);
    }
  }
  for (const Case* each : left) {
    if (!caught()) Run(test_peer, *each, examination);
  }
  return examination;
}

// Breaking one more rule never improves a verdict.
void ExpectToFailWithOtherFaults(const TestPeer& test_peer, const Case& deadly) {
  // Here the second fault keeps the first from ever showing.
  static const std::set<std::pair<std::string_view, std::string_view>> kHidden{
      {"BlocksInAWrite", "SelectsOnlyOnce"},
      {"BlocksItsWorkerBesideAPoller", "QueuesWithoutALimit"},
      {"CrashesAtItsLimitOfTargets", "ServesEightTargets"},
      {"DatesAJobByItsSelection", "CapturesJobsWithoutTheirId"},  // No job can be told by it.
      {"DatesAJobByItsSelection", "ListsJobsAndIgnoresThem"},
      {"DropsADeclarationWhenItIsFull", "QueuesWithoutALimit"},
      {"DropsJobEchoesWhenItsBuffersRunOut", "ListsJobsAndIgnoresThem"},
      {"KeepsItsJobForTheNextHost", "ListsJobsAndIgnoresThem"},
      {"KeepsOneSelectionForBothKinds", "ListsJobsAndIgnoresThem"},
      {"StopsAcceptingAtItsLimit", "ServesEightTargets"}};
  const bool host = test_peer.side() == Side::kHost;
  for (Turns turns(test_peer, kSecondFaultsOneIn); const TestPeer& other : AllTestPeers()) {
    if (other.side() != test_peer.side() || other.breaks.empty() || &other == &test_peer) continue;
    const bool warns = std::ranges::none_of(other.breaks, IsMust);
    const bool every = warns && (Thorough() || (host && deadly.usual_length < kHeavyCase));
    const bool its_turn = turns.Next();
    if ((!its_turn && !every) || kHidden.contains({test_peer.name, other.name})) continue;
    TestPeer pair = test_peer;
    pair.also = &other;
    Examination examination;
    Run(pair, deadly, examination);
    for (const Case* each : CasesOf(pair)) {
      if (!examination.Fails()) Run(pair, *each, examination);
    }
    EXPECT_TRUE(examination.Fails()) << test_peer.name << " passes if it also " << other.name;
  }
}

// Each freedom of a target is there in the older form of the timeline too.
void ExpectToPassInTheOldForm(TestPeer target) {
  target.also = &*std::ranges::find(AllTestPeers(), "SendsTheOldTimeline", &TestPeer::name);
  const Examination examination = Examine(target);
  EXPECT_THAT(examination.broken, testing::IsSubsetOf({"timeline.current-form"}))
      << examination.Log();
}

class EachTestPeer : public testing::TestWithParam<TestPeer> {};

TEST_P(EachTestPeer, BreaksItsRulesAndNoOthers) {
  const TestPeer& test_peer = GetParam();
  Examination examination = Examine(test_peer);

  Ids expected;
  for (const Rule* rule : test_peer.breaks) expected.emplace(rule->id);
  ASSERT_EQ(examination.broken, expected) << examination.Log();
  if (test_peer.breaks.empty()) {
    // However lazy the host is. The long cases run side by side.
    if (test_peer.side() == Side::kHost) {
      EXPECT_LT(examination.longest, 55s);
    } else if (Thorough() || Turns(test_peer, kOldFormTargetsOneIn).Next()) {
      ExpectToPassInTheOldForm(test_peer);
    }
    return;
  }
  if (examination.deadly != nullptr) ExpectToFailWithOtherFaults(test_peer, *examination.deadly);
  const std::string own(test_peer.breaks.front()->id);
  EXPECT_THAT(examination.aimed_at, testing::Contains(own)) << examination.Log();
  EXPECT_THAT(examination.said[own], testing::HasSubstr(test_peer.advice));
}

INSTANTIATE_TEST_SUITE_P(All, EachTestPeer, testing::ValuesIn(AllTestPeers()),
                         testing::PrintToStringParamName());

TEST(Rules, EachHasAMutant) {
  for (const Rule* rule : Catalogue()) {
    const auto is_its_mutant = [&](const TestPeer& test_peer) {
      return !test_peer.breaks.empty() && test_peer.breaks.front() == rule;
    };
    // decoders/ has the mutants of the decoder rules.
    // cli/tests/hidden_failure_test.py has the programs that break the sanitizers' rules.
    EXPECT_EQ(std::ranges::any_of(AllTestPeers(), is_its_mutant),
              rule->needs != Needs::kDecoder && rule->needs != Needs::kSanitizer)
        << rule->id;
  }
}

// Otherwise a peer could pass by being skipped.
TEST(PlainPeers, ExerciseAllRules) {
  for (const char* name : {"Reconnects", "PlainHost"}) {
    const TestPeer& test_peer = *std::ranges::find(AllTestPeers(), name, &TestPeer::name);
    const Ids exercised = Examine(test_peer, /*whole=*/true).exercised;
    for (const Rule* rule : RulesFor(test_peer.side())) {
      EXPECT_TRUE(exercised.contains(std::string(rule->id))) << rule->id;
    }
  }
}

// What pipecheck sends as valid keeps every rule for targets, whatever the host asks.
TEST(GeneratedTargets, PassTheMonitor) {
  const std::array hosts{"PlainHost", "IdlesLikeGator", "AsksForTheDirectory", "SelectsForAJob"};
  for (std::uint64_t seed = 0; seed < (Thorough() ? 4000 : 160); ++seed) {
    Simulation simulation(
        *std::ranges::find(AllTestPeers(), hosts[seed % hosts.size()], &TestPeer::name), false);
    Dice dice(seed, 1);
    const Script script = HostWalkBuilder::ScriptOf([&](HostWalkBuilder& walk) {
      AddSession(walk, dice, seed % 5 == 0 ? SessionSize::kBrief : SessionSize::kUsual);
    });
    const reports::Outcome played =
        Diagnoser(Side::kHost, simulation, simulation, {}, {.keeps_conversation = true})
            .RunOnce(script)
            .outcome;
    TraceJudge judge(TraceJudge::Order::kInterleaved);
    for (const trace::Chunk& chunk : played.conversation) {
      if (chunk.connection == 0) judge.Feed(chunk.sender, chunk.bytes);
    }
    Examination examination;
    examination.Add(played, {});
    if (!played.conversation_cut) examination.Add(judge.Finish(), {});
    examination.broken.erase("timeline.directory-whole");  // Hosts must take Arm NN's.
    ASSERT_THAT(examination.broken, testing::IsEmpty()) << "seed " << seed << "\n"
                                                        << examination.Log();
  }
}

}  // namespace
}  // namespace pipecheck::conformance::mutants
