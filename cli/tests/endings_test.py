"""Every ending counts, and a run that could not be finished has no verdict."""

import json
import platform
import re

from programs import TARGET, ProgramTest, finding, tiny
from support import PIPECHECK, Json, with_status

WRAPPERS = ((), ("sh", "-c", '"$@"; echo finished', "sh"), ("sh", "-c", '"$@" | cat', "sh"))
KNOWS_STATUSES = tuple(map(int, re.findall(r"\d+", platform.release())[:2])) >= (6, 15)
# Decodes valid traces, and crashes as soon as it has read one that is not.
CRASHING_DECODER = b"""lines=$("$1" dump --format jsonl -)
printf '%s\\n' "$lines"
case $lines in *'"bytes"'*) kill -SEGV $$ ;; esac
"""


def rule(report: Json, name: str) -> Json:
    return next(each for each in report["rules"] if each["id"] == name)


class Exits(ProgramTest):
    def test_an_exit_that_a_provocation_causes_fails(self) -> None:
        for wrapper in WRAPPERS:
            report = self.report("target", "--filter=split-header", "--filter=hang-up", "--",
                                 *wrapper, *tiny("target", "exits-on-error"))
            self.assertEqual(with_status(report, "fail"),
                             ["framing.split-header", "session.hang-up-survived"])

    def test_the_fuzzer_finds_such_an_exit(self) -> None:
        report = self.report("fuzz", "target", "--sessions=16", "--",
                             *tiny("target", "exits-on-error"))
        self.assertEqual(finding(report, "framing.split-header")["symptom"], "exit")

    def test_a_program_that_finishes_gets_no_verdict(self) -> None:
        short = ("--", *tiny("target", "finishes"))
        for words in (("target", "--filter=handshake", "--filter=stall", "--filter=session"),
                      ("target", "--filter=hang-up", "--filter=split-*", "--claim=core"),
                      ("fuzz", "target", "--sessions=16")):
            report = self.report(*words, *short)
            self.assertEqual((report["exit_code"], with_status(report, "fail")), (2, []))
            self.assertIn("at least live for 18 s", report["errors"][0])

    def test_a_helper_that_ends_with_its_session_is_neither_passed_nor_failed(self) -> None:
        report = self.report("target", "--filter=hang-up", "--timeout-scale=0.4", "--",
                             "sh", "-c", '"$@" & exec sleep 600', "sh",
                             *tiny("target", "exits-on-error"))
        self.assertEqual(rule(report, "session.hang-up-survived")["skip_cause"]["code"],
                         "helper-ended")

    def test_a_new_symptom_under_a_known_failure_fails(self) -> None:
        words = ("target", "--filter=split-header", "--known-failures=known", "--")
        self.call("target", "--filter=split-header", "--write-known-failures=known", "--",
                  *tiny("target", "closes-on-split"), status=1)
        self.assertIn("not conforming, with no new failure",
                      self.text(*words, *tiny("target", "closes-on-split")))
        self.assertIn('not with the symptom "crash"',
                      self.text(*words, *tiny("target", "dies-on-split"), status=1))
        self.file("known", b"framing.split-header\n")
        self.call(*words, *tiny("target", "dies-on-split"))


class Children(ProgramTest):
    def test_the_crash_of_a_child_that_holds_the_socket_fails(self) -> None:
        for side, case, name in (("target", "hang-up", "session.hang-up-survived"),
                                 ("host", "host-malformed-metadata", "host.survives-malformed")):
            report = self.report(side, "--filter", case, "--", *tiny(side, "child-crashes"))
            self.assertEqual(with_status(report, "fail"), [name])
            self.assertRegex(finding(report, name)["actual"], "child process .* died of SIGABRT")
            report = self.report(side, "--filter", case, "--", *tiny(side, "child-serves"))
            self.assertIn(name, with_status(report, "pass"))

    def test_the_crash_of_a_decoder_inside_a_pipeline_does_not_pass(self) -> None:
        self.file("decoder", CRASHING_DECODER)
        for pipeline in ('sh decoder "$0" | cat', 'cat | sh decoder "$0"; true'):
            report = self.report("decoder", "--filter=invalid-framing-*", "--timeout-scale=6", "--",
                                 "sh", "-c", pipeline, PIPECHECK)
            self.assertIn(rule(report, "decoder.survives-invalid")["status"],
                          ["fail"] if KNOWS_STATUSES else ["fail", "skip"])
        report = self.report("decoder", "--filter=invalid-framing-*", "--timeout-scale=6", "--",
                             "sh", "-c", 'cat | "$0" dump --format jsonl - | cat', PIPECHECK)
        self.assertEqual(with_status(report, "fail"), [])


class Parts(ProgramTest):
    def test_shards_must_hold_each_case_once(self) -> None:
        words = ("target", "--filter=handshake", "--filter=values-delta", "--filter=select-all")
        program = ("--", TARGET)
        self.call(*words, "--shard=1/2", "--json=1.json", *program)
        self.call(*words, "--shard=2/2", "--json=2.json", *program)
        self.call("report", "1.json", "2.json", status=2)  # It has no adapter.
        second = json.loads((self.folder / "2.json").read_text())
        first = json.loads((self.folder / "1.json").read_text())
        for why, edit in (("differ in --adapter", {"options": [{"name": "--adapter"}]}),
                          ("both hold the case", {"outcomes": first["outcomes"]})):
            self.refuses(why, "report", "1.json",
                         self.file("edited.json", json.dumps({**second, **edit}).encode()))

    def test_a_walk_may_have_a_comment_on_top(self) -> None:
        walk = b'// Mine\n{"walk":1}\n{"step":"send","packet":{"type":"acknowledgement"}}\n'
        self.assertIn("directory.offsets", with_status(
            self.report("replay", self.file("walk", walk), "--", TARGET), "pass"))
