"""An ordinary user gets the same verdicts, also where namespaces are forbidden."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from lab_support import KNOWN_FAILURES, LabTest, say, verdicts
from programs import ARMNN, HOST, TARGET, needs_armnn
from support import PIPECHECK, Json

AS_USER = ("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups") * (os.geteuid() == 0)
LIKE_DOCKER = (sys.executable, str(Path(__file__).with_name("like_docker.py")))


class Restricted(LabTest):
    def compare(self, side: str, program: Path, *options: str) -> Json:
        """Gives the report from where namespaces are forbidden."""
        self.folder.chmod(0o755)  # The checkout may be out of that user's reach.
        for file in (Path(PIPECHECK), program, KNOWN_FAILURES):
            shutil.copy(file, self.folder)
        words = (side, "--strict", *options, "--", f"./{program.name}")
        usual = self.report(*words)
        for name, prefix in (("user", AS_USER), ("docker", LIKE_DOCKER + AS_USER)):
            done = subprocess.run([*prefix, "./pipecheck", side, "--json", "-", *words[1:]],
                                  cwd=self.folder, capture_output=True, check=False)
            self.assertTrue(done.stdout, done.stderr)
            report: Json = json.loads(done.stdout)
            self.same_verdicts(f"{name}-{program.name}", report, verdicts(usual))
            say(f"{name}: {report['summary']} {' '.join(report['notes'])}")
        return report

    @needs_armnn
    def test_arm_nn_still_runs_in_parallel(self) -> None:
        report = self.compare("target", ARMNN, "--known-failures", KNOWN_FAILURES.name)
        self.assertNotIn("at a time", " ".join(report["notes"]))

    def test_reference_target_still_runs_in_parallel(self) -> None:
        self.assertEqual(self.compare("target", TARGET)["notes"], [])

    def test_reference_host_still_runs_in_parallel(self) -> None:
        self.assertEqual(self.compare("host", HOST)["notes"], [])
