"""Walks: shrinking, repeating, walk files, and the options that shape a run."""

import re
import shlex

from programs import BIN, TARGET, ProgramTest, finding, tiny
from support import ROOT, Json, json_lines, with_status

MUTANT = BIN / "pipecheck-mutant"
HEADING: Json = {"walk": 1}
ACK: Json = {"step": "send", "packet": {"type": "acknowledgement"}}


class Shrinking(ProgramTest):
    def test_a_failing_walk_is_shrunk_named_and_repeated(self) -> None:
        rule = "selection.stops"
        program = ("--", MUTANT, "RaisesPeriodZeroToItsMinimum")
        report = self.report("target", "--filter=order-seeded", *program)
        found = finding(report, rule)
        self.assertRegex(found["context"], r"The walk \([23] steps, shrunk from \d+\): .*period 0")
        repeat = shlex.split(found["repeat"])
        self.assertIn("--steps", repeat)
        self.assertIn(rule, with_status(self.report(*repeat[1:]), "fail"))
        walk = self.file("walk.jsonl", "\n".join(found["walk"]).encode())
        self.assertIn(rule, with_status(self.report("replay", walk, *program), "fail"))
        self.call("replay", walk, "--", TARGET)


class Health(ProgramTest):
    def test_a_target_that_spins_while_no_host_listens_is_found(self) -> None:
        words = ("target", "--strict", "--filter=health-no-host", "--")
        report = self.report(*words, *tiny("target", "retries-without-a-pause"))
        self.assertEqual(with_status(report, "fail"), ["session.rests"])
        self.call(*words, TARGET)


class WalkFiles(ProgramTest):
    def test_the_manuals_walk_plays_however_it_was_saved(self) -> None:
        [text] = re.findall(r"```json\n(.*?)```", (ROOT / "docs/walks.md").read_text(), re.DOTALL)
        self.call("replay", "-", "--strict", "--", TARGET, stdin=text.encode())
        for saved in (text, "\ufeff" + text.replace("\n", " \r\n\r\n"), "\n " + text):
            report = self.report("replay", "-", "--", *tiny("target", "dies-on-split"),
                                 stdin=saved.encode())
            self.assertEqual(with_status(report, "fail"), ["framing.split-header"])

    def test_a_mistake_is_refused_with_its_line(self) -> None:
        for why, lines in (("line 1: .*version 1", [{"walk": 2}]),
                           ("line 3: .*jump", [HEADING, ACK, {"step": "jump"}]),
                           ("line 2: .*needs", [HEADING, {"step": "send"}]),
                           ("line 2: cuts", [HEADING, {**ACK, "cuts": [8]}])):
            done = self.call("replay", "-", "--", TARGET, stdin=json_lines(*lines), status=2)
            self.assertRegex((done.stdout + done.stderr).decode(), why)


class Options(ProgramTest):
    def test_fail_fast_leaves_the_other_cases(self) -> None:
        report = self.report("target", "--fail-fast", "--jobs=1", "--filter=stop-*", "--",
                             MUTANT, "CapturesInMicroseconds")
        self.assertEqual(report["exit_code"], 1)
        self.assertEqual(sum("unfinished" not in each for each in report["outcomes"]), 1)

    def test_soak_lengthens_a_session(self) -> None:
        report = self.report("target", "--soak=9", "--filter=session-idle", "--", TARGET)
        self.assertEqual(report["exit_code"], 0)
        self.assertGreaterEqual(report["outcomes"][0]["seconds"], 9)

    def test_an_intermittent_failure_may_show_or_not(self) -> None:
        plain = self.file("plain.txt", b"capture.clock stop-no-uid\n")
        known = self.file("known.txt", b"capture.clock stop-no-uid  Intermittent\r\n")
        run = ("target", "--filter=stop-no-uid", "--known-failures")
        self.call(*run, plain, "--", TARGET, status=1)
        self.call(*run, known, "--", TARGET)
        self.call(*run, known, "--", MUTANT, "CapturesInMicroseconds")
