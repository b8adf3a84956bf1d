"""--attach --restart gives the verdicts of an ordinary run."""

import shlex
import subprocess
from pathlib import Path

from lab_support import LabTest, policy_for, say, verdicts
from programs import ARMNN, HOST, TARGET, needs_armnn
from support import ROOT


class Attached(LabTest):
    def compare(self, side: str, program: Path) -> None:
        restart = [str(ROOT / "examples/lab/restart"), str(self.folder / "service")]
        self.addCleanup(subprocess.check_call, restart)
        ordinary = self.report(side, *policy_for(program), "--", program)
        attached = self.report(side, *policy_for(program), "--attach",
                               "--restart", shlex.join([*restart, str(program)]))
        self.same_verdicts(f"attached-{program.name}", attached, verdicts(ordinary))
        say(attached["summary"])

    @needs_armnn
    def test_arm_nn(self) -> None:
        self.compare("target", ARMNN)

    def test_reference_target(self) -> None:
        self.compare("target", TARGET)

    def test_reference_host(self) -> None:
        self.compare("host", HOST)
