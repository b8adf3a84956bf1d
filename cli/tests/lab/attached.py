"""--attach --restart gives the verdicts of an ordinary run, but for one rule of each side."""

import shlex
import subprocess
from pathlib import Path

from lab_support import LabTest, policy_for, say, verdicts
from programs import ARMNN, HOST, TARGET, needs_armnn
from support import ROOT

NEEDS_OWN_PROCESS = {"target": "session.ends-cleanly", "host": "host.survives-descriptor-limit"}


class Attached(LabTest):
    def compare(self, side: str, program: Path) -> None:
        restart = [str(ROOT / "examples/lab/restart"), str(self.folder / "service")]
        self.addCleanup(subprocess.check_call, restart)
        ordinary = self.report(side, *policy_for(program), "--", program)
        attached = self.report(side, *policy_for(program), "--attach",
                               "--restart", shlex.join([*restart, str(program)]))
        self.same_verdicts(f"attached-{program.name}", attached,
                           verdicts(ordinary) | {NEEDS_OWN_PROCESS[side]: "skip"})
        self.assertEqual([rule["id"] for rule in attached["rules"]
                          if rule.get("skip_cause", {}).get("code") == "not-our-process"],
                         [NEEDS_OWN_PROCESS[side]])
        say(attached["summary"])

    @needs_armnn
    def test_arm_nn(self) -> None:
        self.compare("target", ARMNN)

    def test_reference_target(self) -> None:
        self.compare("target", TARGET)

    def test_reference_host(self) -> None:
        self.compare("host", HOST)
