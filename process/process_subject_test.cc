#include "process/process_subject.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <string>
#include <utility>
#include <vector>

#include <gmock/gmock.h>

#include "process/followed_process.h"
#include "process/isolation.h"
#include "process/process_table.h"
#include "process/testing/helpers.h"

namespace pipecheck::process {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

SubjectOptions Program(Side side, std::vector<std::string> command) {
  return {.side = side,
          .process = {std::move(command)},
          .shared_endpoint = UniqueEndpoint(),
          .startup_timeout = kAges};
}

SubjectOptions Target(std::vector<std::string> command) {
  return Program(Side::kTarget, std::move(command));
}

std::string WhyNoVerdict(const SubjectOptions& options) {
  try {
    ProcessSubject(options).Start();
  } catch (const NoVerdict& error) {
    return error.what();
  }
  return "It started.";
}

TEST(ProcessSubject, GivesTheSignalAndTheEndOfStderr) {
  ProcessSubject subject(
      Target(Shell("seq 100000 >&2; echo last words >&2; exec \"$0\" honour connect await abort")));
  const auto connection = subject.Start();
  EXPECT_FALSE(subject.AwaitEnding(0s));
  Nudge(*connection);
  const Ending ending = subject.AwaitEnding(kAges).value();
  EXPECT_FALSE(ending.normal);
  EXPECT_EQ(ending.description, "died of SIGABRT");
  subject.Stop();
  EXPECT_THAT(subject.stderr_tail(), EndsWith("100000\nlast words\n"));
  EXPECT_THAT(subject.stderr_tail(), testing::StartsWith("99321\n99322\n"));  // Whole lines.
}

TEST(ProcessSubject, BeingStoppedIsNoEnding) {
  ProcessSubject subject(Target(Tiny("honour connect pid")));
  const auto connection = subject.Start();
  const int pid = std::stoi(ReadLine(*connection));
  subject.Stop();
  subject.Stop();
  EXPECT_FALSE(Exists(pid));
  EXPECT_FALSE(subject.AwaitEnding(0s));
}

// Older kernels forget how a process ended once its parent has been told.
bool KernelKeepsStatuses() {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  const FollowedProcess followed(child);
  waitpid(child, nullptr, 0);
  return followed.Status().has_value();
}

TEST(ProcessSubject, TakesAProgramThatConnectsAndEndsAtOnce) {
  ProcessSubject subject(Target(Shell("\"$0\" honour connect exit; true")));
  EXPECT_NE(subject.Start(), nullptr);
  const Ending ending = subject.AwaitEnding(kAges).value();
  EXPECT_TRUE(ending.normal || (!ending.known && !KernelKeepsStatuses())) << ending.description;
  EXPECT_EQ(subject.Connect(kAges), nullptr);
}

TEST(ProcessSubject, SeesThroughWrappersAndDaemons) {
  const std::pair<const char*, const char*> endings[] = {
      // Only a recent kernel tells how the shell's child ended.
      {"\"$0\" honour connect await abort; exit $?",
       "died of SIGABRT|exited with status 134, which is how a shell reports SIGABRT"},
      {"\"$0\" honour daemonise connect await abort", "died of SIGABRT"},
      {"\"$0\" & exec \"$0\" honour daemonise connect await abort", "died of SIGABRT"},
      {"\"$0\" & \"$0\" honour connect await exit", "exited with status 0"}};
  for (const auto& [script, description] : endings) {
    ProcessSubject subject(Target(Shell(script)));
    const auto connection = subject.Start();
    EXPECT_FALSE(subject.AwaitEnding(0s)) << script;
    Nudge(*connection);
    EXPECT_THAT(subject.AwaitEnding(kAges).value().description, testing::MatchesRegex(description))
        << script;
  }
}

TEST(ProcessSubject, LeavesNoChildOrDaemonBehind) {
  ProcessSubject subject(
      Target(Shell("\"$0\" honour daemonise connect pid; \"$0\" honour connect pid & wait")));
  const int first = std::stoi(ReadLine(*subject.Start()));
  const int second = std::stoi(ReadLine(*subject.Connect(kAges)));
  ASSERT_TRUE(Exists(first) && Exists(second));
  subject.Stop();
  EXPECT_FALSE(Exists(first));
  EXPECT_FALSE(Exists(second));
}

TEST(ProcessSubject, TheProgramInheritsNoneOfOurSignalHandling) {
  sigset_t term;
  sigemptyset(&term);
  sigaddset(&term, SIGTERM);
  sigprocmask(SIG_BLOCK, &term, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  rlimit core{};
  getrlimit(RLIMIT_CORE, &core);
  core.rlim_cur = core.rlim_max;
  setrlimit(RLIMIT_CORE, &core);

  ProcessSubject subject(Target({TINY_PROGRAM, "honour", "connect", "inheritance"}));
  EXPECT_EQ(ReadLine(*subject.Start()), "clean");
  sigprocmask(SIG_UNBLOCK, &term, nullptr);
}

TEST(ProcessSubject, AHostsFirstConnectionIsTheOneReturned) {
  for (const std::string& where :
       {UniqueEndpoint().ToString(), std::string("tcp:0"), "/tmp/" + UniqueEndpoint().name}) {
    SubjectOptions options =
        Program(Side::kHost, Tiny("honour listen daemonise accept pid accept pid"));
    options.shared_endpoint = Endpoint::Parse(where);
    {
      ProcessSubject subject(options);
      const auto first = subject.Start();
      const std::string pid = ReadLine(*first);
      EXPECT_TRUE(subject.process()->Owns(std::stoi(pid)));
      EXPECT_EQ(ReadLine(*subject.Connect(kAges)), pid);
      EXPECT_FALSE(subject.AwaitEnding(0s));
    }
    EXPECT_NE(access(where.c_str(), F_OK), 0);
  }
}

TEST(ProcessSubject, CountsTheMemoryOfTheWholeFamily) {
  ProcessSubject subject(
      Program(Side::kHost, Shell("\"$0\" honour listen accept await grow pid; :")));
  const auto connection = subject.Start();
  const Subject::Memory before = subject.PeakMemory().value();
  Nudge(*connection);
  ReadLine(*connection);
  const Subject::Memory after = subject.PeakMemory().value();
  EXPECT_GE(after.resident - before.resident, 60 << 20);
  EXPECT_GE(after.reserved - before.reserved, 60 << 20);
}

TEST(ProcessSubject, KnowsTheToolsThatKeepFreedMemory) {
  const auto under_tool = [](const std::vector<std::string>& command) {
    ProcessSubject subject(Target(command));
    const auto connection = subject.Start();
    return subject.CurrentUsage().value().under_tool;
  };
  const std::filesystem::path folder = testing::TempDir() + "tools-" + std::to_string(getpid());
  std::filesystem::create_directories(folder / "valgrind");
  for (const char* tool : {"qemu-arm", "valgrind/memcheck-arm64-linux"}) {
    std::filesystem::copy_file(TINY_PROGRAM, folder / tool);
    EXPECT_TRUE(under_tool({folder / tool, "honour", "connect", "await"})) << tool;
  }
  EXPECT_TRUE(under_tool({TINY_PROGRAM, "shadow", "honour", "connect", "await"}));
#if !TINY_IS_SANITIZED
  std::filesystem::copy_file(TINY_PROGRAM, folder / "valgrind/driver");
  EXPECT_FALSE(under_tool({folder / "valgrind/driver", "grow", "honour", "connect", "await"}));
#endif
  std::filesystem::remove_all(folder);
}

TEST(ProcessSubject, PipedStreamsAreTheAdapter) {
  SubjectOptions options = Target(Shell("\"$0\" honour connect >&- & echo hello; cat /dev/stdin"));
  options.process.streams = Streams::kPiped;
  ProcessSubject subject(options);
  const auto connection = subject.Start();
  Connection& adapter = *subject.adapter();
  EXPECT_EQ(ReadLine(adapter), "hello");
  Bytes buffer(1);
  EXPECT_EQ(adapter.Read(buffer, 1ms).status, IoStatus::kTimeout);
  adapter.Write(Bytes{'a', '\n'}, kAges);
  subject.process()->streams()->EndInput();
  EXPECT_EQ(ReadLine(adapter), "a");
  EXPECT_EQ(adapter.Read(buffer, kAges).status, IoStatus::kClosed);
  EXPECT_EQ(adapter.Write(buffer, kAges).status, IoStatus::kClosed);
}

TEST(ProcessSubject, IgnoresATargetThatItDidNotStart) {
  const SubjectOptions options = Target(Tiny("honour connect await connect pid"));
  ProcessSubject subject(options);
  const auto first = subject.Start();
  const auto stranger = Connect(*options.shared_endpoint, kAges);
  Nudge(*stranger);
  Nudge(*first);
  EXPECT_TRUE(subject.process()->Owns(std::stoi(ReadLine(*subject.Connect(kAges)))));
  Bytes buffer(1);
  EXPECT_EQ(stranger->Read(buffer, 0s).status, IoStatus::kTimeout);
}

TEST(ProcessSubject, NamesWhyAProgramCannotStart) {
  EXPECT_THAT(WhyNoVerdict(Target({"/no/such/program"})),
              EndsWith("\"/no/such/program\": No such file or directory."));
  EXPECT_THAT(WhyNoVerdict(Target({"my-app --fast"})), HasSubstr("separate words"));
  EXPECT_THAT(WhyNoVerdict(Target({"A=1", "true"})), HasSubstr("with env"));
  EXPECT_THAT(WhyNoVerdict(Target({"/tmp"})), HasSubstr("a folder"));

  const std::string script = "/tmp/" + UniqueEndpoint().name;
  std::ofstream(script) << "#!/bin/sh\r\ntrue\r\n";
  EXPECT_THAT(WhyNoVerdict(Target({script})), HasSubstr("chmod +x"));
  chmod(script.c_str(), 0700);
  EXPECT_THAT(WhyNoVerdict(Target({script})), HasSubstr("CRLF"));
  unlink(script.c_str());
}

TEST(ProcessSubject, NamesWhyNoConnectionCame) {
  EXPECT_THAT(WhyNoVerdict(Target({"true"})),
              AllOf(HasSubstr("status 0 before it connected"), HasSubstr("m_EnableProfiling")));
  EXPECT_THAT(WhyNoVerdict(Target(Tiny("abort"))),
              AllOf(HasSubstr("died of SIGABRT before"), Not(HasSubstr("m_EnableProfiling"))));
  SubjectOptions idle = Program(Side::kHost, Tiny(""));
  idle.startup_timeout = 20ms;
  EXPECT_THAT(WhyNoVerdict(idle),
              AllOf(HasSubstr("never listened"), HasSubstr("--startup-timeout")));
}

TEST(ProcessSubject, RecognisesTheUnpaddedNameOnEitherSide) {
  EXPECT_THAT(WhyNoVerdict(Target(Tiny("honour unpadded connect exit"))),
              HasSubstr("connected to the unpadded"));
  EXPECT_THAT(WhyNoVerdict(Program(Side::kHost, Tiny("honour unpadded sizeof listen"))),
              HasSubstr("listens on the unpadded"));
}

TEST(ProcessSubject, TakesATargetThatTriesBothNames) {
  ProcessSubject subject(Target(Tiny("honour unpadded connect padded else-connect pid")));
  EXPECT_NE(ReadLine(*subject.Start()), "");
}

TEST(ProcessSubject, RefusesAnEndpointThatIsTakenAndLeavesItsHolderAlone) {
  const SubjectOptions options = Program(Side::kHost, Tiny("honour listen"));
  Listener holder(*options.shared_endpoint);
  EXPECT_THAT(WhyNoVerdict(options), HasSubstr("is taken"));
  EXPECT_EQ(holder.Accept(0s), nullptr);
}

}  // namespace
}  // namespace pipecheck::process
