"""pipecheck target --expect-directory, and --write-directory."""

import json
import shlex
from pathlib import Path

from programs import TARGET, ProgramTest, finding, tiny
from support import Json, with_status

RULE = "directory.as-expected"
CYCLES = {"category": "NPU", "name": "Active cycles", "device": "Reference NPU", "units": "cycles"}
STALLS = {"category": "Memory_System", "name": "Stalls", "set": "bus_monitor"}


class ExpectedDirectory(ProgramTest):
    def listing(self, *counters: Json, version: int = 1) -> Path:
        return self.file("counters.json",
                         json.dumps({"format_version": version, "counters": counters}).encode())

    def judge(self, path: str | Path, *command: str | Path) -> Json:
        return self.report("target", "--filter", "handshake", "--expect-directory", path, "--",
                           *command)

    def test_what_was_written_holds_with_more_cores_and_as_windows_saves_it(self) -> None:
        self.call("target", "--filter", "handshake", "--write-directory", "saved", "--", TARGET)
        saved = (self.folder / "saved").read_bytes()
        counters = json.loads(saved)["counters"]
        self.assertEqual(len(counters), 7)
        self.assertIn(CYCLES, counters)
        self.assertIn(STALLS, counters)
        path = self.file("edited", b"\xef\xbb\xbf" + saved.replace(b"\n", b" \r\n"))
        self.assertIn(RULE, with_status(self.judge(path, TARGET, "--threads=3"), "pass"))

    def test_each_kind_of_change_is_named_and_further_counters_are_none(self) -> None:
        path = self.listing({**CYCLES, "units": "ms"}, {**STALLS, "name": "Waits"},
                            {"category": "NPU", "name": "Queue depth"},
                            {"category": "Runtime", "name": "Inferences run"})
        report = self.judge(path, TARGET)
        self.assertEqual(with_status(report, "fail"), [RULE])
        found = finding(report, RULE)
        self.assertEqual(found["actual"].split("; "), [
            '"Active cycles" in "NPU" on "Reference NPU" has the units "cycles", not "ms"',
            '"Waits" in "Memory_System" of the set "bus_monitor" is missing',
            '"Queue depth" in "NPU" is missing.'])
        self.assertIn('"Stalls"', found["hint"])
        self.assertIn(f"--expect-directory {shlex.quote(str(path))}", found["repeat"])

    def test_a_list_that_could_not_be_checked_fails(self) -> None:
        report = self.judge(self.listing(STALLS), *tiny("target", "bad-magic"))
        self.assertIn(RULE, with_status(report, "fail"))

    def test_a_bad_file_gets_no_verdict(self) -> None:
        def refused(why: str, path: str | Path, option: str = "--expect-directory") -> None:
            self.refuses(why, "target", option, path, "--", TARGET)
        refused("cannot read absent", "absent")
        refused("name a file", "")
        refused("cannot write absent/file", "absent/file", "--write-directory")
        refused("format_version", self.listing(version=2))
        refused("unit", self.listing({**STALLS, "unit": "ms"}))
        refused("counters[1]", self.listing(STALLS, STALLS))
        refused("line 2", self.file("cut", b'{"format_version": 1,\n'))
