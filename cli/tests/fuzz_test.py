"""pipecheck fuzz. ci/checks/fuzz-programs makes the long runs."""

import contextlib
import re
import shlex
import socket

from programs import ARMNN, HOST, TARGET, ProgramTest, finding, needs_armnn_that_aborts, tiny
from support import Json, long_test, with_status


@long_test
class Fuzz(ProgramTest):
    def steps_that_repeat(self, report: Json, rule: str) -> int:
        found = finding(report, rule)
        again = self.report(*shlex.split(found["repeat"])[1:])
        self.assertEqual(with_status(again, "fail"), [rule])
        self.assertEqual(finding(again, rule)["actual"], found["actual"])
        return int(re.findall(r"Steps after the handshake: (\d+)", found["context"])[0])

    @needs_armnn_that_aborts
    def test_finds_and_shrinks_an_abort_of_arm_nn(self) -> None:
        report = self.report("fuzz", "target", "--sessions=6", "--", ARMNN)
        aborts = [rule for rule in with_status(report, "fail")
                  if "SIGABRT" in finding(report, rule)["actual"] and rule.startswith("framing.")]
        self.assertTrue(aborts)
        for rule in aborts:
            self.assertLessEqual(self.steps_that_repeat(report, rule), 3)

    def test_finds_nothing_in_correct_programs(self) -> None:
        for side, command in (("target", [str(TARGET)]), ("target", [str(TARGET), "--big-endian"]),
                              ("target", tiny("target")), ("host", [str(HOST)]),
                              ("host", tiny("host"))):
            with self.subTest(command):
                report = self.report("fuzz", side, "--strict", "--sessions=32", "--", *command)
                self.assertEqual(report["exit_code"], 0, with_status(report, "fail"))
                self.assertEqual(report["outcomes"][0]["measurements"][0]["value"], 33)
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_shrinks_to_the_two_commands_that_kill_a_target(self) -> None:
        report = self.report("fuzz", "target", "--sessions=16", "-o", "found", "--",
                             *tiny("target", "dies-on-restart"))
        self.assertEqual(with_status(report, "fail"), ["session.stays-up"])
        self.assertEqual(self.steps_that_repeat(report, "session.stays-up"), 2)
        self.assertEqual([each["type"] for each in self.packets("found/session.stays-up.jsonl")],
                         ["acknowledgement", "deactivate_timeline", "activate_timeline"])

    def test_finds_what_kills_a_host(self) -> None:
        report = self.report("fuzz", "host", "--sessions=16", "--",
                             *tiny("host", "dies-on-capture"))
        self.assertEqual(self.steps_that_repeat(report, "host.accepts-captures"), 1)

    def test_finds_a_broken_rule(self) -> None:
        report = self.report("fuzz", "target", "--sessions=8", "--",
                             *tiny("target", "sends-nonsense"))
        self.assertEqual(with_status(report, "fail"), ["framing.known-type"])
        self.assertEqual(self.steps_that_repeat(report, "framing.known-type"), 1)

    def test_gets_past_a_known_failure(self) -> None:
        command = ("--sessions=16", "--", *tiny("target", "dies-on-split"))
        report = self.report("fuzz", "target", "--write-known-failures", "known.txt", *command)
        self.assertIn("framing.split-header", with_status(report, "fail"))
        text = self.text("fuzz", "target", "--known-failures", "known.txt", *command)
        self.assertIn("Known failures set aside: framing.split-header.", text)

    def test_sends_nothing_to_a_host_that_it_did_not_start(self) -> None:
        with socket.socket(socket.AF_UNIX) as other:
            other.bind(str(self.folder / "taken"))
            other.listen()
            other.setblocking(False)
            self.refuses("is taken", "fuzz", "host", "--endpoint=./taken", "--", HOST)
            with contextlib.suppress(BlockingIOError):
                while True:
                    with other.accept()[0] as probe:
                        self.assertEqual(probe.recv(1), b"")

    def test_no_verdict(self) -> None:
        self.refuses("before it connected", "fuzz", "target", "--", "true")
        self.refuses("SIDE", "fuzz", "--", TARGET)
        self.refuses("--seconds 0", "fuzz", "target", "--seconds=0", "--", TARGET)
        self.refuses("--seed", "fuzz", "target", "--seed=-1", "--", TARGET)
        self.refuses("is no folder", "fuzz", "target", "-o", self.file("file", b""), "--", TARGET)
