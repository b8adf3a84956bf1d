#include "process/workers.h"

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

#include "process/isolation.h"
#include "process/process.h"
#include "process/process_table.h"
#include "process/testing/helpers.h"

namespace pipecheck::process {
namespace {

using testing::FieldsAre;
using testing::HasSubstr;

std::string Hang() {
  for (;;) pause();
}

TEST(Workers, GiveWhatTheFunctionReturnedOrWhyItDidNot) {
  const std::string big(1 << 20, 'T');
  EXPECT_TRUE(RunInWorker({[&] { return std::string(big); }}).text == big);
  EXPECT_THAT(RunInWorker({[] { return std::string(); }}), FieldsAre(0, true, "", false));
  EXPECT_THAT(RunInWorker({[]() -> std::string { throw std::runtime_error("oops"); }}),
              FieldsAre(0, false, "oops", false));
  EXPECT_THAT(RunInWorker({[] { return std::to_string(raise(SIGKILL)); }}),
              FieldsAre(0, false, HasSubstr("died of SIGKILL"), false));
  EXPECT_THAT(RunInWorker({.work = Hang, .limit = std::chrono::milliseconds(1)}),
              FieldsAre(0, false, HasSubstr("time limit"), false));
}

TEST(Workers, ASlowJobDoesNotHoldUpAQuickOne) {
  Workers workers;
  workers.Start(1, {Hang});
  workers.Start(2, {[] { return std::string("quick"); }});
  EXPECT_THAT(workers.Next(kAges).value(), FieldsAre(2, true, "quick", false));
  EXPECT_FALSE(workers.Next({}));
  EXPECT_EQ(workers.running(), 1);
}

class KilledRun : public testing::TestWithParam<int> {};

TEST_P(KilledRun, LeavesNoProgramBehind) {
  Listener listener(UniqueEndpoint());
  const pid_t run = fork();
  if (run == 0) {
    setpgid(0, 0);
    std::signal(GetParam(), SIG_DFL);
    RunInWorker({[&] {
      const Process program(
          {Shell("\"$0\" honour daemonise connect pid; \"$0\" honour connect pid; :"),
           {{kEndpointVariable, listener.endpoint().ToString()}}});
      return Hang();
    }});
    _exit(0);
  }
  const int first = std::stoi(ReadLine(*listener.Accept(kAges)));
  const int second = std::stoi(ReadLine(*listener.Accept(kAges)));
  const auto both_gone = [&] { return !Exists(first) && !Exists(second); };

  kill(-run, GetParam());
  int status = 0;
  waitpid(run, &status, 0);
  EXPECT_EQ(WTERMSIG(status), GetParam());
  // Only SIGKILL leaves the run no chance to wait for its programs.
  EXPECT_TRUE(GetParam() == SIGKILL ? Eventually(both_gone) : both_gone());
}

INSTANTIATE_TEST_SUITE_P(Signals, KilledRun, testing::Values(SIGINT, SIGTERM, SIGHUP, SIGKILL));

TEST(Workers, PartsComeInOrderBeforeTheEnd) {
  const std::string large(200'000, 'x');
  const auto work = [&] {
    SendPart("one");
    SendPart(large);
    return std::string("end");
  };
  Workers workers;
  workers.Start(7, {.work = work, .has_parts = true});
  EXPECT_THAT(workers.Next(kAges).value(), FieldsAre(7, true, "one", true));
  EXPECT_THAT(workers.Next(kAges).value(), FieldsAre(7, true, large, true));
  EXPECT_THAT(workers.Next(kAges).value(), FieldsAre(7, true, "end", false));
}

}  // namespace
}  // namespace pipecheck::process
