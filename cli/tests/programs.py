"""The programs that record, proxy, replay and fuzz are tried on."""

import json
import os
import subprocess
import sys
import time
import unittest
from collections.abc import Callable
from pathlib import Path

from support import PIPECHECK, CommandTest, Json

BIN = Path(PIPECHECK).parent
TARGET = BIN / "pipecheck-target"
HOST = BIN / "pipecheck-host"
ARMNN = BIN / "armnn-example"
CROWD = (sys.executable, "-SB", str(Path(__file__).with_name("crowd_of_targets.py")))

needs_armnn = unittest.skipUnless(ARMNN.exists(), "Debian's Arm NN is not installed")
# Later releases lose a command that comes in pieces.
needs_armnn_that_aborts = unittest.skipUnless(
    ARMNN.exists() and (BIN.parent / "armnn-release").read_text().startswith("20.08"),
    "Arm NN 20.08 is not installed")
needs_asynchronous_armnn = unittest.skipUnless(
    ARMNN.exists() and (BIN.parent / "armnn-release").read_text().startswith("23.08"),
    "Arm NN 23.08 is not installed")
needs_namespaces = unittest.skipUnless(
    subprocess.run(["unshare", "-Urn", "true"], check=False).returncode == 0,
    "this machine forbids network namespaces")


def tiny(side: str, quirk: str = "") -> tuple[str, ...]:
    return (sys.executable, "-SB", str(Path(__file__).with_name("tiny_peer.py")), side, quirk)


def finding(report: Json, rule: str) -> Json:
    """The first finding of that rule, with its outcome's fields."""
    return next({**outcome, **each} for outcome in report["outcomes"]
                for each in outcome.get("findings", []) if each["rule"] == rule)


class ProgramTest(CommandTest):
    def start(self, *command: str | Path, endpoint: str = "") -> "subprocess.Popen[str]":
        """Runs it in the background, with all its output in a pipe."""
        process = subprocess.Popen(
            command, cwd=self.folder, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            env={**os.environ, "PIPECHECK_ENDPOINT": endpoint})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def wait_until(self, holds: Callable[[], object]) -> None:
        deadline = time.monotonic() + 60
        while not holds():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)

    def wait_for_bytes(self, name: str, part: bytes) -> None:
        path = self.folder / name
        self.wait_until(lambda: path.exists() and part in path.read_bytes())

    def packets(self, name: str | Path) -> list[Json]:
        return list(map(json.loads, self.text("dump", "--format", "jsonl", name).splitlines()))
