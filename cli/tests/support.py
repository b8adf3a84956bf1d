"""Runs the pipecheck that PIPECHECK names, as a user would."""

import functools
import json
import os
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any, TypeVar

ROOT = Path(__file__).resolve().parents[2]
PIPECHECK = os.environ.get("PIPECHECK", str(ROOT / "build/release/bin/pipecheck"))
GOLDEN = ROOT / "conformance/golden"
REAL = GOLDEN / "real"

# U+F7FF stands for the byte 0xff.
HOSTILE = '=1+1,"</script>]]>|\x1b[2J\n\uf7ff'

Json = dict[str, Any]
Test = TypeVar("Test")


def long_test(test: Test) -> Test:
    """Marks a method or a class. CMakeLists.txt finds the mark, and gives it the label `long`."""
    return test


def json_lines(*lines: Json) -> bytes:
    return "".join(json.dumps(line) + "\n" for line in lines).encode()


@functools.cache
def sanitized() -> bool:
    return b"__asan_init" in Path(PIPECHECK).read_bytes()


@functools.cache
def line_counters() -> int:
    """How many bytes of data a build for coverage has that others lack."""
    if b"__llvm_prf_cnts" not in Path(PIPECHECK).read_bytes():
        return 0
    sections = subprocess.check_output(["size", "-A", PIPECHECK], text=True)
    return sum(map(int, re.findall(r"__llvm_prf_(?:cnts|data) +(\d+)", sections)))


def capped(mebibytes: int) -> tuple[str, ...]:
    """Goes before a command to cap its memory. A sanitizer's shadow memory fits under no cap."""
    return () if sanitized() else ("prlimit", f"--data={(mebibytes << 20) + line_counters()}")


def with_status(report: Json, status: str) -> list[str]:
    return sorted(rule["id"] for rule in report["rules"] if rule["status"] == status)


class CommandTest(unittest.TestCase):
    maxDiff = None

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def file(self, name: str, data: bytes) -> Path:
        (self.folder / name).write_bytes(data)
        return self.folder / name

    def call(self, *words: str | Path, stdin: bytes = b"",
             status: int | None = 0) -> "subprocess.CompletedProcess[bytes]":
        done = subprocess.run([PIPECHECK, *words], input=stdin, capture_output=True,
                              cwd=self.folder, check=False)
        if status is not None:
            self.assertEqual(done.returncode, status, (done.stdout + done.stderr)[-4000:])
        return done

    def text(self, *words: str | Path, stdin: bytes = b"", status: int = 0) -> str:
        return self.call(*words, stdin=stdin, status=status).stdout.decode()

    def report(self, command: str, *words: str | Path, stdin: bytes = b"") -> Json:
        done = self.call(command, "--json", "-", *words, stdin=stdin, status=None)
        self.assertTrue(done.stdout, done.stderr)
        report: Json = json.loads(done.stdout)
        self.assertEqual(done.returncode, report["exit_code"])
        return report

    def refuses(self, why: str, *words: str | Path, stdin: bytes = b"") -> None:
        done = self.call(*words, stdin=stdin, status=2)
        self.assertIn(why, (done.stdout + done.stderr).decode())
