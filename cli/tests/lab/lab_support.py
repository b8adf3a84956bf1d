"""What the slow checks share. ci/checks/lab runs them, in a network of their own."""

import json
import os
import shlex
from pathlib import Path

from programs import ARMNN, ProgramTest
from support import ROOT, Json

KNOWN_FAILURES = ROOT / "examples/armnn/known-failures.txt"
KEPT = ROOT / "build/lab"
ON_ARMS_NAME = ("env", "PIPECHECK_ENDPOINT=@gatord_namespace")


def verdicts(report: Json) -> dict[str, str]:
    """A fault that is listed as intermittent may show or not."""
    found = {rule["id"]: rule["status"] for rule in report["rules"]}
    for listed in report["policy"]["known_failures"]:
        if listed.get("intermittent") and found.get(listed["rule"]) in ("pass", "known"):
            found[listed["rule"]] = "intermittent"
    return found


def usage(pid: int) -> dict[str, int]:
    lines = Path(f"/proc/{pid}/status").read_text().splitlines()
    status = dict(line.split(":", 1) for line in lines)
    return {"KiB": int(status["VmRSS"].split()[0]), "threads": int(status["Threads"]),
            "descriptors": len(os.listdir(f"/proc/{pid}/fd"))}


def say(text: str) -> None:
    print(f"\n  {text} (load {os.getloadavg()[0]:.1f})", flush=True)


def policy_for(program: Path) -> tuple[str | Path, ...]:
    if program == ARMNN:
        return ("--strict", "--known-failures", KNOWN_FAILURES)
    return ("--strict",)


class LabTest(ProgramTest):
    def same_verdicts(self, name: str, report: Json, expected: dict[str, str]) -> None:
        """It must conform too. Otherwise the report is kept, and the check goes on and fails."""
        found = verdicts(report)
        changes = [f"{rule}: {expected.get(rule)} became {found.get(rule)}"
                   for rule in sorted(found | expected) if found.get(rule) != expected.get(rule)]
        with self.subTest(name):
            if changes or report["exit_code"] != 0:
                KEPT.mkdir(exist_ok=True)
                (KEPT / f"{name}.json").write_text(json.dumps(report))
                self.fail("\n".join([report["summary"], *report["errors"], *changes,
                                     "pipecheck report " + shlex.quote(f"{KEPT}/{name}.json")]))
