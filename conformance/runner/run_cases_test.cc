#include "conformance/runner/run_cases.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <functional>
#include <iterator>
#include <new>
#include <sstream>
#include <string>

#include <gmock/gmock.h>

#include "process/isolation.h"
#include "process/testing/helpers.h"

namespace pipecheck::conformance {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

using Check = std::function<const char*(process::Subject&)>;  // Gives an error, or "".

// Runs three cases that each meet the program, then wait until `together` of them have done so.
// Gives the log, the notes and the errors as one text.
std::string RunThree(const process::RunOptions& options, int together, unsigned columns = 0,
                     const Check& check = {}) {
  const Case one{.id = "one"}, two{.id = "two"}, three{.id = "three"};
  const Case* const cases[] = {&one, &two, &three};
  auto* met = new (mmap(nullptr, sizeof(std::atomic<int>), PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0)) std::atomic<int>;
  const auto run = [&](const Case&, process::Subject& subject) {
    const auto connection = subject.Start();
    ++*met;
    if (!process::Eventually([&] { return *met >= together; }))
      return reports::Outcome{.error = "alone"};
    return reports::Outcome{.error = check ? check(subject) : ""};
  };
  std::ostringstream text;
  process::Progress progress(text, columns);
  const Launcher launcher(options, std::size(cases), progress);
  for (const std::string& note : launcher.notes()) text << note << '\n';
  for (const reports::Outcome& outcome :
       RunCases(launcher, cases, run, 2 * process::kAges, progress)) {
    if (!outcome.error.empty()) text << "error: " << outcome.error << outcome.stderr_tail;
  }
  return text.str();
}

// As Docker's default profile does.
void ForbidNamespaces() {
  sock_filter steps[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                         BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_unshare, 0, 1),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
                         BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
  const sock_fprog filter{std::size(steps), steps};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter);
}

bool NamespacesWork() {
  return process::RunInWorker({[] { return std::string(); }, true}).done;
}

// Keeps the test off the machine's own gatord_namespace, where that is possible.
std::string WithoutNamespaces(const std::function<std::string()>& work) {
  const auto confined = [&] {
    ForbidNamespaces();
    return work();
  };
  return process::RunInWorker({confined, NamespacesWork()}).text;
}

auto RanAll(const char* how) {
  return AllOf(HasSubstr(how), HasSubstr("[3/3] "), Not(HasSubstr("error")));
}

TEST(RunCases, CopiesOnArmsNameRunSideBySideInNamespaces) {
  if (!NamespacesWork()) GTEST_SKIP() << "This machine forbids network namespaces.";
  EXPECT_THAT(RunThree({Side::kTarget, process::Tiny("connect")}, 3), RanAll("3 at a time"));
  EXPECT_THAT(RunThree({Side::kHost, process::Tiny("listen")}, 3), RanAll("3 at a time"));
  EXPECT_THAT(
      RunThree({Side::kHost, process::Tiny("honour listen"), 3, Endpoint::Parse("tcp:4000")}, 3),
      RanAll("3 at a time"));
}

TEST(RunCases, WithoutNamespacesHostsRunOneAtATimeAndSayWhy) {
  const process::RunOptions options{Side::kHost, process::Tiny("listen")};
  EXPECT_THAT(WithoutNamespaces([&] { return RunThree(options, 1); }),
              AllOf(RanAll("1 at a time"), HasSubstr("forbids network namespaces")));
}

TEST(RunCases, WithoutNamespacesTargetsShareArmsNameAndEachCaseGetsItsOwn) {
  const Check check = [](process::Subject& subject) {
    const auto second = subject.Connect(process::kAges);
    return process::ReadLine(*second) == std::to_string(subject.pid().value()) ? "" : "another's";
  };
  const process::RunOptions options{Side::kTarget, process::Tiny("connect connect pid")};
  EXPECT_THAT(WithoutNamespaces([&] { return RunThree(options, 3, 0, check); }),
              RanAll("3 at a time"));
}

TEST(RunCases, ACaseThatStopsListeningGetsTheNameToItself) {
  const Check check = [](process::Subject& subject) {
    subject.StopListening();
    return Connect(Endpoint{}, {}) == nullptr ? "" : "still listening";
  };
  const process::RunOptions options{Side::kTarget, process::Tiny("connect")};
  EXPECT_THAT(WithoutNamespaces([&] { return RunThree(options, 1, 0, check); }),
              RanAll("3 at a time"));
}

TEST(RunCases, AProgramThatHonoursTheVariableRunsSideBySideAnywhere) {
  for (const Side side : {Side::kTarget, Side::kHost}) {
    const process::RunOptions options{
        side, process::Tiny(side == Side::kTarget ? "honour connect" : "honour listen")};
    EXPECT_THAT(WithoutNamespaces([&] { return RunThree(options, 3); }), RanAll("3 at a time"));
  }
}

TEST(RunCases, ASocketPathIsUsedByOneCopyAtATime) {
  const Endpoint path = Endpoint::Parse("/tmp/" + process::UniqueEndpoint().name);
  EXPECT_THAT(RunThree({Side::kHost, process::Tiny("honour listen"), 3, path}, 1),
              RanAll("1 at a time"));
}

TEST(RunCases, ANameThatGatordHoldsIsNamed) {
  const std::string text = WithoutNamespaces([] {
    const auto lock = process::LockEndpoint({}, [] {});
    const Listener gatord{Endpoint{}};
    process::ProcessSubject({.process = {process::Tiny("connect")}, .shared_endpoint = Endpoint{}})
        .Start();
    return std::string("It started.");
  });
  EXPECT_THAT(text, HasSubstr("most likely by gatord"));
}

TEST(RunCases, AProgramThatNeverConnectsIsStartedOnce) {
  const process::RunOptions options{.command = process::Shell("echo no licence >&2; exit 3"),
                                    .endpoint = process::UniqueEndpoint()};
  const std::string text = RunThree(options, 1);
  EXPECT_THAT(text, AllOf(HasSubstr("exited with status 3 before"), HasSubstr("no licence")));
  EXPECT_EQ(text.find("error"), text.rfind("error"));
}

TEST(RunCases, AProgramThatCannotRunTwiceGoesOnWithOneJob) {
  const std::string lock = "/tmp/" + process::UniqueEndpoint().name;
  const std::string refused = lock + ".refused";
  const process::RunOptions options{
      .command = process::Shell("flock -n " + lock + " \"$0\" honour connect || touch " + refused)};
  const Check hold_the_lock = [&](process::Subject&) {
    return process::Eventually([&] { return access(refused.c_str(), F_OK) == 0; }) ? "" : "alone";
  };
  EXPECT_THAT(WithoutNamespaces([&] { return RunThree(options, 1, 0, hold_the_lock); }),
              RanAll("can't run at once"));
  unlink(lock.c_str());
  unlink(refused.c_str());
}

TEST(RunCases, ATerminalGetsOneChangingLineThatIsClearedAtTheEnd) {
  const std::string text = RunThree(
      {Side::kTarget, process::Tiny("honour connect"), 1, process::UniqueEndpoint()}, 1, 10);
  EXPECT_EQ(text, "\r\x1b[K[0/3] one\r\x1b[K[1/3] two\r\x1b[K[2/3] thr\r\x1b[K");
}

}  // namespace
}  // namespace pipecheck::conformance
