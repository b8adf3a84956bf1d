"""Traces as people have them: joined, cut off, written by Arm NN, or no trace at all."""

import bz2
import gzip
import json
import lzma
import shutil
import struct

from support import GOLDEN, REAL, ROOT, CommandTest, json_lines, with_status

DATA = ROOT / "cli/tests/data"
FILE_ONLY = DATA / "armnn-20.08-file-only"
RUN = (REAL / "armnn-20.08-gator-9.7.2.target.bin").read_bytes()
COMMANDS = (REAL / "armnn-20.08-gator-9.7.2.host.bin").read_bytes()
SHORT = "timeline.directory-whole"


class Files(CommandTest):
    def slices(self, trace: bytes) -> int:
        events = json.loads(self.text("export", "-", "-o", "-", stdin=trace))["traceEvents"]
        return sum(event["ph"] == "X" for event in events)

    def flaws(self, trace: bytes, *words: str) -> list[str]:
        report = self.report("lint", "-", *words, stdin=trace)
        return with_status(report, "fail") + with_status(report, "warn")

    def test_runs_with_the_same_pid_stay_apart(self) -> None:
        lines = self.call("dump", "--format=jsonl", "-", stdin=RUN).stdout
        for joined in (RUN * 3, lines * 3):
            self.assertEqual(self.flaws(joined), [SHORT])
            self.assertEqual(self.slices(joined), 3 * self.slices(RUN))
        self.file("host.bin", COMMANDS * 3)
        self.assertEqual(self.flaws(RUN * 3, "--host=host.bin"), [SHORT])

    def test_a_run_that_was_cut_off_does_not_take_the_next_with_it(self) -> None:
        cut = RUN[:9001]
        self.assertEqual(self.flaws(cut + RUN), ["framing.whole-recording", SHORT])
        self.assertEqual(self.slices(cut + RUN), self.slices(cut) + self.slices(RUN))
        self.assertIn("at byte 9001: stream metadata", self.text("dump", "-", stdin=cut + RUN))
        lines = self.call("dump", "--format=jsonl", "-", stdin=cut + RUN).stdout
        self.assertTrue(self.call("encode", "-", "-o", "-", stdin=lines).stdout == cut + RUN)

    def test_a_finding_in_a_later_run_has_its_offset_in_the_file(self) -> None:
        session = (GOLDEN / "valid/session.target.bin").read_bytes()
        report = self.report("lint", "-", stdin=session * 2 + struct.pack("<II", 9 << 26, 0))
        self.assertEqual([int(each["place"]["offset"])
                          for each in report["outcomes"][0]["findings"]], [2 * len(session)])

    def test_joined_conversations_stay_apart(self) -> None:
        lines = json_lines(
            {"type": "metadata", "time_ns": 1}, {"type": "acknowledgement", "time_ns": 2},
            {"type": "counter_directory", "time_ns": 3, "categories": [
                {"name": "NPU", "counters": [{"first_uid": 1, "name": "Jobs"}]}]})
        other = lines.replace(b'"Jobs"', b'"Jobs", "multiplier": 2')
        self.assertEqual(self.flaws(lines + other), [])
        self.assertEqual(self.flaws(lines + json_lines({"type": "hang_up"}) + other), [])

    def test_both_of_arm_nns_files_in_file_only_mode(self) -> None:
        outgoing = (FILE_ONLY / "outgoing.bin").read_bytes()
        incoming = (FILE_ONLY / "incoming.bin").read_bytes()
        for commands in (incoming, bytes(24) + incoming, incoming * 2):
            self.file("incoming.bin", commands)
            self.assertEqual(self.flaws(commands), [])
            self.assertEqual(self.flaws(outgoing, "--host=incoming.bin"), [SHORT])
            self.assertIn("whenever no command came", self.text("dump", "incoming.bin"))
        self.assertEqual(self.slices(outgoing), 8)

    def test_zeros_among_a_real_hosts_commands_are_a_fault(self) -> None:
        self.assertEqual(self.flaws(COMMANDS + bytes(8)), ["host.known-commands"])

    def test_other_files_are_named(self) -> None:
        self.file("run.bin", RUN)
        self.call("lint", "run.bin", "--json=report.json", "--junit=junit.xml", "--html=page.html")
        for name in ("export.json", "export.csv"):
            self.call("export", "run.bin", "-o", name)
        self.call("summary", "run.bin", "--json=summary.json", "--csv=summary.csv")
        self.file("dump.txt", self.call("dump", "run.bin").stdout)
        for name, pack in (("run.gz", gzip.compress), ("run.xz", lzma.compress),
                           ("run.bz2", bz2.compress)):
            self.file(name, pack(RUN))  # type: ignore[operator]
        for form in ("zip", "tar"):
            shutil.make_archive(str(self.folder / "run"), form, FILE_ONLY)
        for name, what in {
                str(DATA / "internal-profiler.json"): "Arm NN's internal profiler",
                "report.json": "pipecheck report", "junit.xml": "JUnit", "page.html": "HTML",
                "export.json": "ui.perfetto.dev", "export.csv": "CSV", "dump.txt": "--format jsonl",
                "summary.json": "summary --json", "summary.csv": "summary --csv",
                "run.gz": "gunzip", "run.xz": "unxz", "run.bz2": "bunzip2", "run.zip": "unzip",
                "run.tar": "tar xf"}.items():
            with self.subTest(name):
                self.refuses(what, "lint", name)
        self.refuses("gunzip", "dump", "run.gz")
        self.refuses("gunzip", "export", "run.gz", "-o", "-")
