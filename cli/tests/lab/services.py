"""The GitHub action and the GitLab job, with their steps run as those services document it."""

import os
import re
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import yaml  # type: ignore
from lab_support import LabTest
from programs import TARGET, tiny
from support import PIPECHECK, ROOT, Json


def load(name: str) -> Json:
    document: Json = yaml.safe_load((ROOT / name).read_text())
    return document


class Services(LabTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "third_party").mkdir()
        (self.folder / "third_party/pipecheck").symlink_to(ROOT)
        self.file("Makefile", f"my-driver:\n\tcp {shlex.quote(str(TARGET))} $@\n".encode())

    def shell(self, script: str, environment: dict[str, str] | None = None) -> int:
        done = subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=self.folder,
                              env=os.environ | (environment or {}), stdout=subprocess.PIPE,
                              stderr=subprocess.STDOUT, text=True, check=False)
        self.log = done.stdout
        return done.returncode

    def use_action(self, given: dict[str, str], ref: str = "") -> int:
        action = load("action.yml")
        inputs = {name: each["default"] for name, each in action["inputs"].items()}
        self.assertLessEqual(set(given), set(inputs))
        context = {f"inputs.{name}": value for name, value in (inputs | given).items()}
        context |= {"github.action_repository": "owner/pipecheck", "github.action_ref": ref}
        download, _cache, certify = action["runs"]["steps"]
        for step in (certify,) if context["inputs.pipecheck"] else (download, certify):
            environment = {
                name: re.sub(r"\${{ (\S+) }}", lambda found: context.get(str(found[1]), ""),
                             text)
                for name, text in step["env"].items()}
            status = self.shell(step["run"], environment | {
                "GITHUB_ACTION_PATH": str(ROOT), "GITHUB_OUTPUT": str(self.file("output", b"")),
                "GITHUB_STEP_SUMMARY": str(self.file("summary", b"")),
                "GITHUB_SERVER_URL": self.folder.as_uri(), "RUNNER_TEMP": str(self.folder)})
            if status != 0:
                return status
            for line in self.read("output").splitlines():
                name, value = line.split("=", 1)
                context[f"steps.{step['id']}.outputs.{name}"] = value
        return 0

    def read(self, name: str) -> str:
        return (self.folder / name).read_text()

    def check_junit(self, name: str | Path) -> None:
        root = ElementTree.parse(self.folder / name).getroot()
        self.assertEqual(root.get("failures"), "0")
        self.assertIsNotNone(root.find(".//testcase[@name='framing.split-header']"))

    def test_the_gitlab_job(self) -> None:
        job = load("examples/lab/gitlab.yml")["certify"]
        self.assertEqual(self.shell("\n".join(job["script"])), 0, self.log)
        self.check_junit(job["artifacts"]["reports"]["junit"])
        self.assertIn("framing.split-header", self.read(job["artifacts"]["paths"][0]))

    def test_the_github_workflow(self) -> None:
        _, build, certify, upload = load("examples/lab/github.yml")["jobs"]["certify"]["steps"]
        self.assertEqual(self.shell(build["run"]), 0, self.log)
        self.assertEqual(self.use_action(certify["with"]), 0, self.log)
        self.check_junit(Path(upload["with"]["path"], "target.xml"))
        self.assertIn("| framing.split-header | MUST | pass |", self.read("summary"))
        self.assertEqual(self.read("output"), "exit-code=0\n")

    def test_a_broken_rule_fails_the_step_and_is_explained(self) -> None:
        status = self.use_action({
            "pipecheck": PIPECHECK, "options": "--filter 'split-h*'\r\n--strict\r\n",
            "command": shlex.join([*tiny("target", "dies-on-split"), "$(touch expanded)"])})
        self.assertEqual((status, self.read("output")), (1, "exit-code=1\n"), self.log)
        self.assertIn("\n    FAIL  framing.split-header", self.read("summary"))
        self.assertFalse((self.folder / "expanded").exists())

    def test_the_action_takes_a_releases_archive_only_if_its_sum_is_right(self) -> None:
        made = self.shell(f"""
            mkdir -p owner/pipecheck/releases/download/v1 && cd "$_" && mkdir -p pipecheck/bin
            printf '#!/bin/sh\\necho from the archive' >pipecheck/bin/pipecheck
            chmod +x pipecheck/bin/pipecheck
            tar -czf pipecheck-{os.uname().machine}.tar.gz pipecheck
            sha256sum *.tar.gz >SHA256SUMS""")
        self.assertEqual(made, 0, self.log)
        self.assertEqual(self.use_action({"command": "true"}, ref="v1"), 0, self.log)
        self.assertIn("from the archive", self.read("summary"))
        self.shell("truncate --size=+1 owner/pipecheck/releases/download/v1/*.tar.gz")
        self.assertEqual(self.use_action({"command": "true"}, ref="v1"), 1, self.log)
        self.assertIn("FAILED", self.log)

    def test_the_action_runs_scenarios(self) -> None:
        self.file("my test.yaml", b"steps: [acknowledge, expect: {silence: 1s}]")
        status = self.use_action({"pipecheck": PIPECHECK, "command": str(TARGET),
                                  "scenarios": "'my test.yaml'",
                                  "options": "--filter 'scenario-*'"})
        self.assertEqual(status, 1, self.log)
        self.assertIn("FAIL  scenario.my-test", self.read("summary"))

    def test_bad_inputs_get_no_verdict(self) -> None:
        for name, value, why in (("side", "driver", "'side'"), ("command", "it's", "'command'"),
                                 ("options", "--stric", "--stric"), ("command", "", "after --")):
            status = self.use_action({"pipecheck": PIPECHECK, "command": "true", name: value})
            self.assertEqual(status, 2, self.log)
            self.assertIn(why, self.log)
        self.assertIn("after --", self.read("summary"))
