"""Exit status 0 means that what was asked for was tested and held."""

import struct
import sys

from programs import HOST, TARGET, ProgramTest, finding, tiny
from support import PIPECHECK, REAL, with_status

WRAPPER = ("sh", "-c", '"$@"; echo finished', "sh")


class LostFailures(ProgramTest):
    def test_a_crash_behind_a_wrapper_fails(self) -> None:
        report = self.report("target", "--filter", "hang-up", "--", *WRAPPER,
                             *tiny("target", "dies-on-hang-up"))
        self.assertEqual(with_status(report, "fail"), ["session.hang-up-survived"])

    def test_a_correct_program_passes_behind_a_wrapper_or_in_a_pipe(self) -> None:
        for wrapper in (WRAPPER, ("sh", "-c", '"$@" | cat', "sh")):
            self.call("target", "--filter", "handshake", "--", *wrapper, TARGET)
            self.call("host", "--filter", "host-session", "--", *wrapper, HOST)

    def test_a_crash_counts_whatever_the_filter(self) -> None:
        for words in (("--filter", "session.starts-afresh", "--exclude", "hang-up-*"),
                      ("--filter", "hang-up", "--exclude", "session.hang-up-survived")):
            report = self.report("target", *words, "--", *tiny("target", "dies-on-hang-up"))
            self.assertEqual(with_status(report, "fail"), ["session.hang-up-survived"])

    def test_what_a_filter_does_not_judge_is_still_shown(self) -> None:
        text = self.text("target", "--filter", "handshake.second-acknowledgement", "--",
                         *tiny("target", "bad-magic"), status=2)
        self.assertIn("also broke metadata.magic, which was left out of this run", text)

    def test_a_host_that_shuts_its_reading_side(self) -> None:
        report = self.report("host", "--filter", "host-session", "--",
                             *tiny("host", "stops-reading"))
        self.assertEqual(with_status(report, "fail"), ["host.accepts-directories"])

    def test_a_sanitizers_report_is_a_finding(self) -> None:
        report = self.report("target", "--filter", "metadata.magic", "--",
                             *tiny("target", "reports"))
        self.assertEqual(with_status(report, "fail"), ["session.no-sanitizer-report"])
        lines = finding(report, "session.no-sanitizer-report")["sanitizer"].splitlines()
        self.assertEqual(lines[:2],
                         ["tiny.c:7:3: runtime error: signed integer overflow", "    #0 obey"])
        self.assertIn("sanitizer: WARNING: ThreadSanitizer: data race", self.text(
            "host", "--filter", "host-session", "--", *tiny("host", "reports"), status=1))
        noisy = 'echo "a.c:1:1: runtime error: null" >&2; exec "$0" dump --format jsonl -'
        report = self.report("decoder", "--filter", "valid-session", "--",
                             "sh", "-c", noisy, PIPECHECK)
        self.assertEqual(with_status(report, "fail"), ["decoder.no-sanitizer-report"])

    def test_a_sanitizers_report_that_a_wrapper_sends_to_standard_output(self) -> None:
        report = self.report("target", "--filter", "metadata.magic", "--",
                             "sh", "-c", '"$@" 2>&1', "sh", *tiny("target", "reports"))
        self.assertEqual(with_status(report, "fail"), ["session.no-sanitizer-report"])

    def test_a_sanitizer_that_lacks_descriptors_is_not_believed(self) -> None:
        for note, status in (("object has invalid vptr", "skip"), ("pointer points here", "fail")):
            for jobs in ("1", "2"):
                report = self.report("host", "--filter", "host-descriptor-limit", "--jobs", jobs,
                                     "--", *tiny("host", "at-its-limit: note: " + note))
                self.assertIn("host.survives-descriptor-limit", with_status(report, status))
                self.assertEqual(len(with_status(report, "fail")), status == "fail")

    def test_an_empty_list_of_known_failures_replaces_the_saved_one(self) -> None:
        trace = REAL / "armnn-20.02.target.bin"
        self.call("lint", trace, "--write-known-failures", "known.txt", status=1)
        self.call("lint", trace, "--known-failures", "known.txt", "--json", "run.json")
        self.call("report", "run.json")
        self.call("report", "run.json", "--known-failures", self.file("none.txt", b"# None\n"),
                  status=1)


class NothingTested(ProgramTest):
    def test_an_adapter_that_refuses_everything(self) -> None:
        self.refuses("the adapter refused add_counter", "target", "--strict", "--adapter",
                     "--filter", "values-d*", "--filter", "handshake", "--",
                     *tiny("target", "refuses"))

    def test_each_filter_has_to_test_something(self) -> None:
        self.refuses("--filter select-all was not tested: the target has no counters", "target",
                     "--filter", "handshake", "--filter", "select-all", "--", *tiny("target"))

    def test_a_required_rule_outside_the_filter(self) -> None:
        self.refuses("--require timeline.*", "target", "--filter", "metadata.magic",
                     "--require", "timeline.*", "--", TARGET)

    def test_a_proxy_whose_host_never_acknowledges(self) -> None:
        self.start(*tiny("host", "never-acknowledges"), endpoint=str(self.folder / "host"))
        proxy = ("proxy", "--host=./host", "--endpoint=./proxy")
        self.refuses("without an acknowledgement", *proxy, "--duration=0.5", "--timeout-scale=20",
                     "--", TARGET)
        report = self.report(*proxy, "--duration=3", "--timeout-scale=0.3", "--startup-timeout=99",
                             "--", TARGET)
        self.assertEqual(with_status(report, "fail"), ["host.acknowledges"])

    def test_a_targets_trace_is_not_a_hosts(self) -> None:
        self.refuses("only a target sends", "lint", "--sender", "host",
                     REAL / "armnn-23.08.target.bin")

    def test_fuzzing_without_a_session(self) -> None:
        self.refuses("no session got past the handshake", "fuzz", "target", "--sessions=0",
                     "--", TARGET)

    def test_a_replay_that_the_program_leaves(self) -> None:
        acknowledgement = struct.pack("<II", 1 << 16, 0)
        leave = "import os, sys, tiny_peer as t; t.receive = lambda *_: os._exit(0); t.main()"
        self.refuses("ended before", "replay", self.file("host.bin", acknowledgement), "--",
                     sys.executable, "-Bc", f"import sys; sys.path[:0] = {sys.path!r}\n{leave}",
                     "target")

    def test_a_comparison_heeds_what_is_demanded_of_it(self) -> None:
        self.call("lint", REAL / "armnn-23.08.target.bin", "--json", "a.json")
        self.call("report", "a.json", "a.json")
        self.call("report", "a.json", "a.json", "--claim", "core", status=1)
        self.call("report", "a.json", "--baseline", "a.json", "--require", "job.*", status=1)
