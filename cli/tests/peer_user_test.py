"""On a Unix socket, only the expected user is served."""

import os
import shutil
import subprocess
import unittest
from pathlib import Path

from programs import BIN, HOST, TARGET, ProgramTest
from support import PIPECHECK

STRANGER = "54321"
AS_STRANGER = ("setpriv", f"--reuid={STRANGER}", f"--regid={STRANGER}", "--clear-groups")
needs_another_user = unittest.skipUnless(
    subprocess.run([*AS_STRANGER, "true"], check=False, capture_output=True).returncode == 0,
    "only root can start a program as another user")


class PeerUser(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.folder.chmod(0o777)
        self.endpoint = f"@pipecheck-test-{os.getpid()}"

    def stranger(self, program: str | Path, *words: str) -> "subprocess.Popen[str]":
        copy = shutil.copy(program, self.folder)
        return self.start(*AS_STRANGER, copy, *words, endpoint=self.endpoint)

    def says(self, process: "subprocess.Popen[str]", words: str) -> None:
        assert process.stdout
        self.assertTrue(any(words in line for line in process.stdout))

    @needs_another_user
    def test_record_and_proxy_refuse_another_users_target_unless_told(self) -> None:
        self.stranger(TARGET)
        self.start(HOST, "-q", endpoint="./far")
        for command in (("record",), ("proxy", "--host=./far")):
            words = (*command, "-o", command[0], "--endpoint", self.endpoint, "--duration=0.5")
            host = self.start(PIPECHECK, *words)
            self.says(host, f"runs as user {STRANGER}. To allow that, give --peer-user {STRANGER}")
            host.terminate()
            self.assertEqual(host.wait(), 2)
            self.assertFalse((self.folder / f"{command[0]}.target.bin").exists())
            self.call(*words, "--peer-user", STRANGER)

    @needs_another_user
    def test_record_takes_its_own_program_as_any_user(self) -> None:
        self.call("record", "-o", "run", "--duration=0.1", "--no-preload", "--", *AS_STRANGER,
                  shutil.copy(TARGET, self.folder))

    @needs_another_user
    def test_proxy_refuses_another_users_host_unless_told(self) -> None:
        self.stranger(HOST, "-q")
        proxy = ("proxy", "--host", self.endpoint)
        self.refuses(f"Refused the host at {self.endpoint}, because it runs as user {STRANGER}",
                     *proxy, "--", TARGET)
        self.call(*proxy, "--duration=0.5", "--peer-user", STRANGER, "--", TARGET)

    @needs_another_user
    def test_the_library_sends_nothing_to_another_users_host_unless_told(self) -> None:
        self.stranger(PIPECHECK, "record", "-o", "run", "--keep-listening", "--endpoint",
                      self.endpoint)
        for program in (TARGET, BIN / "c-driver"):
            target = self.start(program, endpoint=self.endpoint)
            self.says(target, f"refused the host at {self.endpoint}, because it runs as user "
                              f"{STRANGER}. To allow that, set PIPECHECK_PEER_USER={STRANGER}")
            target.kill()
        self.assertFalse((self.folder / "run.target.bin").exists())
        self.start("env", f"PIPECHECK_PEER_USER={STRANGER}", TARGET, endpoint=self.endpoint)
        self.wait_for_bytes("run.target.bin", b"end_of_life")
