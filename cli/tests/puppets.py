"""Programs that do their work when they are told to, so that a test need not guess when."""

import json
import os
import signal
import subprocess
from pathlib import Path

from programs import BIN, ProgramTest
from support import PIPECHECK, Json

ARMNN_PUPPET = BIN.parent / "tests/armnn-puppet"
BURST_DRIVER = BIN.parent / "tests/burst-driver"
LIBRARY = BIN.parent / "lib/pipecheck/armnn-preload.so"


class Puppet:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        self.process = process

    def do(self, *commands: str) -> None:
        assert self.process.stdin and self.process.stdout
        for command in commands:
            print(command, file=self.process.stdin, flush=True)
            assert "done\n" in self.process.stdout, f"it ended during: {command}"

    def stall(self) -> None:
        """Stops the process that was started, which may be pipecheck, and not its children."""
        self.process.send_signal(signal.SIGSTOP)
        os.waitid(os.P_PID, self.process.pid, os.WSTOPPED)

    def resume(self) -> None:
        self.process.send_signal(signal.SIGCONT)


class PuppetTest(ProgramTest):
    def puppet(self, *command: str | Path, **environment: str) -> Puppet:
        process = subprocess.Popen(
            command, cwd=self.folder, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, env={**os.environ, **environment})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return Puppet(process)

    def recorded(self, *words: str | Path) -> Puppet:
        return self.puppet(PIPECHECK, "record", "-o", "run", *words)

    def finish(self, puppet: Puppet, status: int = 0, last: str = "") -> str:
        text = puppet.process.communicate(last)[0]
        self.assertEqual(puppet.process.returncode, status, text[-3000:])
        return text

    def summary(self, name: str = "run") -> Json:
        summary: Json = json.loads(self.text("summary", f"{name}.target.bin", "--json", "-"))
        return summary

    def runs(self, name: str = "run") -> dict[str, int]:
        """Of the only network and its layers."""
        [network] = self.summary(name)["networks"]
        return {"network": network["inferences"],
                **{layer["name"]: layer["runs"] for layer in network["layers"]}}
