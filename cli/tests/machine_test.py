"""What the machine does is not the program's fault."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
import unittest
from pathlib import Path

from programs import TARGET, ProgramTest, needs_namespaces
from support import PIPECHECK, with_status

as_root = unittest.skipUnless(os.geteuid() == 0, "it takes root to give up privileges")


def family(pid: int) -> list[int]:
    found = [pid]
    for each in found:
        with contextlib.suppress(OSError):
            found += map(int, Path(f"/proc/{each}/task/{each}/children").read_text().split())
    return found


class Machine(ProgramTest):
    def test_being_frozen_together_breaks_no_rule(self) -> None:
        run = self.start(PIPECHECK, "target", "--strict", "--filter", "period-rate",
                         "--json", "a.json", "--", TARGET)
        while run.poll() is None:  # As under a CPU quota of a quarter of a core.
            frozen = family(run.pid)
            for number, seconds in ((signal.SIGSTOP, 0.15), (signal.SIGCONT, 0.05)):
                for pid in frozen:
                    with contextlib.suppress(ProcessLookupError):
                        os.kill(pid, number)
                time.sleep(seconds)
        report = json.loads((self.folder / "a.json").read_text())
        self.assertEqual(report["exit_code"], 0, report["summary"])
        self.assertIn("capture.rate", with_status(report, "pass"))

    def test_a_program_for_another_machine_is_named(self) -> None:
        header = b"\x7fELF\x02\x02\x01".ljust(16, b"\0") + b"\0\x02\0\x16"
        self.file("driver", header.ljust(64, b"\0")).chmod(0o755)
        for words in (("target", "--", "./driver"), ("decoder", "--", "./driver"),
                      ("host", "--", "sh", "-c", '"$0"', "./driver")):
            self.refuses("built for another architecture: s390x", *words)
            self.refuses("qemu-s390x", *words)

    @as_root
    def test_a_limit_on_processes_is_kept_to_or_named(self) -> None:
        self.folder.chmod(0o755)
        for file in (PIPECHECK, TARGET):
            shutil.copy(str(file), self.folder)

        def run(limit: int) -> "subprocess.CompletedProcess[str]":
            user = 2_000_000 + os.getpid()
            return subprocess.run(
                ["prlimit", f"--nproc={limit}", "setpriv", f"--reuid={user}", f"--regid={user}",
                 "--clear-groups", "./pipecheck", "target", "--filter", "stop-*", "--",
                 "./pipecheck-target"], cwd=self.folder, capture_output=True, text=True)
        done = run(20)
        self.assertEqual(done.returncode, 0, done)
        self.assertIn("1 at a time, because processes are limited: ulimit -u is 20", done.stdout)
        done = run(2)
        self.assertEqual(done.returncode, 2, done)
        self.assertIn("ulimit -u is 2", done.stdout + done.stderr)

    @as_root
    @needs_namespaces
    def test_lost_capabilities_are_named_with_the_option_that_keeps_them(self) -> None:
        device = self.file("device", b"")
        device.chmod(0o600)
        os.chown(device, 12345, 12345)

        def run(*options: str) -> "subprocess.CompletedProcess[str]":
            return subprocess.run(
                ["setpriv", "--bounding-set=-sys_admin", PIPECHECK, "target", *options, "--filter",
                 "handshake", "--", "sh", "-c", 'cat device && exec "$0"', TARGET],
                cwd=self.folder, capture_output=True, text=True)
        self.assertRegex(run().stdout, "ERROR .*takes its capabilities.*--no-isolation")
        self.assertEqual(run("--no-isolation", "--endpoint=./socket").returncode, 0)
