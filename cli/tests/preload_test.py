"""--preload-armnn, and networks of a real size."""

import collections
import json
import os
import shutil
import subprocess

from programs import BIN, ProgramTest, needs_armnn
from support import PIPECHECK

NETWORKS = BIN / "armnn-networks"
PROFILED = BIN.parent / "tests/armnn-networks-profiled"
LIBRARY = BIN.parent / "lib/pipecheck/armnn-preload.so"


class Preload(ProgramTest):
    def runs_of_layers(self, *arguments: str) -> "collections.Counter[str]":
        # The shell shows that the library does no harm to a program without Arm NN.
        self.call("record", "-o", "run", "--preload-armnn", "--", "sh", "-c", '"$@"', "sh",
                  NETWORKS, *arguments)
        self.call("lint", "run.target.bin", "--host", "run.host.bin")
        events = json.loads(self.text("export", "run.target.bin", "-o", "-"))["traceEvents"]
        return collections.Counter(event["name"] for event in events if event["ph"] == "X")

    @needs_armnn
    def test_profiles_both_networks_of_an_unmodified_program(self) -> None:
        runs = self.runs_of_layers("40", "10")
        self.assertEqual([runs[f"step{step}"] for step in range(1, 40)], [20] * 2 + [10] * 37)
        self.assertEqual(runs["blur"], 20)

    @needs_armnn
    def test_500_layers_lose_nothing(self) -> None:
        runs = self.runs_of_layers("500", "10")
        self.assertEqual({runs[f"step{step}"] for step in range(3, 500)}, {10})

    @needs_armnn
    def test_certifies_an_unmodified_program(self) -> None:
        report = self.report("target", "--preload-armnn", "--filter", "metadata.magic", "--",
                             NETWORKS, "3", "50")
        self.assertIn("ArmNN", report["summary"])
        self.assertIn("--preload-armnn", report["outcomes"][0]["repeat"])

    @needs_armnn
    def test_is_suggested_for_a_program_that_never_connects(self) -> None:
        self.refuses("give --preload-armnn", "record", "-o", "run", "--", NETWORKS, "1", "1")

    @needs_armnn
    def test_says_why_it_cannot_work(self) -> None:
        record = ("record", "-o", "run", "--preload-armnn")
        self.refuses("creates a runtime from libarmnn.so", *record, "--", "true")
        self.refuses("clears LD_PRELOAD", *record, "--", "env", "-u", "LD_PRELOAD",
                     NETWORKS, "1", "1")
        self.refuses("is statically linked", *record, "--", "/sbin/ldconfig", "--version")
        self.refuses(f"set LD_PRELOAD={LIBRARY.resolve()}", *record)
        self.refuses("excludes", "target", "--attach", "--preload-armnn")

    def test_says_that_the_library_is_missing(self) -> None:
        copy = shutil.copy(PIPECHECK, self.folder)
        done = subprocess.run([copy, "record", "-o", "run", "--preload-armnn", "--", "true"],
                              cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn("built only where Arm NN's headers are found", done.stderr)

    @needs_armnn
    def test_arm_nns_buffer_fault_is_named_with_a_way_round(self) -> None:
        # On one core, and as a batch job, the sending thread seldom gets a turn in time.
        core = str(min(os.sched_getaffinity(0)))
        program = ("--", "taskset", "-c", core, "chrt", "--batch", "0", PROFILED, "500", "1")
        record = ("record", "-o", "run", "--force")
        tries = (self.call(*record, *program, status=None) for _ in range(50))
        failed = next(done for done in tries if done.returncode != 0)
        self.assertRegex(failed.stdout, b"ran out of profiling buffers.*Give --preload-armnn")
        self.assertEqual(failed.returncode, 1)
        self.call(*record, "--preload-armnn", *program)
