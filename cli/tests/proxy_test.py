"""pipecheck proxy."""

import signal
import socket
import subprocess

from programs import (ARMNN, HOST, TARGET, ProgramTest, finding, needs_armnn, needs_namespaces,
                      tiny)
from support import PIPECHECK, REAL, with_status


class Proxy(ProgramTest):
    @needs_armnn
    @needs_namespaces
    def test_between_arm_nn_and_a_host_on_the_same_name(self) -> None:
        script = '"$1" --once -q & "$0" proxy -o run -- "$2" 10; status=$?; wait; exit $status'
        done = subprocess.run(["unshare", "-Urn", "env", "-u", "PIPECHECK_ENDPOINT", "sh", "-c",
                               script, PIPECHECK, HOST, ARMNN],
                              cwd=self.folder, capture_output=True, text=True, check=False)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("inferences completed: 10,", done.stdout)
        self.assertIn("The target broke timeline.directory-whole (SHOULD)", done.stderr)
        self.call("lint", "run.jsonl")
        self.call("replay", "run.jsonl", "--", TARGET)
        self.call("replay", "run.jsonl", "--against", "host", "--", HOST)

    def test_passes_any_bytes_on_unchanged_and_records_them(self) -> None:
        up = (REAL / "armnn-23.08.target.bin").read_bytes() + bytes(range(256)) * 99
        down = (REAL / "armnn-23.08.host.bin").read_bytes() + b"junk"
        with socket.create_server(("127.0.0.1", 0)) as server, \
                socket.socket(socket.AF_UNIX) as target:
            proxy = self.start(PIPECHECK, "proxy", "-o", "run", "--endpoint", "./near",
                               "--host", f"tcp:127.0.0.1:{server.getsockname()[1]}")
            self.wait_until(lambda: target.connect_ex(str(self.folder / "near")) == 0)
            with server.accept()[0] as host:
                target.sendall(up)
                self.assertEqual(host.recv(len(up), socket.MSG_WAITALL), up)
                host.sendall(down)
            self.assertEqual(target.recv(len(down) + 1, socket.MSG_WAITALL), down)
        self.assertIn("The target broke framing.length (MUST)", proxy.communicate()[0])
        self.assertEqual(proxy.returncode, 1)
        self.assertEqual((self.folder / "run.target.bin").read_bytes(), up)
        self.assertEqual((self.folder / "run.host.bin").read_bytes(), down)
        self.call("encode", "run.jsonl", "--sender", "target", "-o", "again.bin")
        self.assertEqual((self.folder / "again.bin").read_bytes(), up)

    def test_blames_the_host_while_the_session_runs(self) -> None:
        self.start(*tiny("host", "selects-first"), endpoint="./far")
        proxy = self.start(PIPECHECK, "proxy", "--host", "./far", "--", TARGET)
        assert proxy.stdout
        self.assertTrue(any("The host broke host.acknowledges-first" in line
                            for line in proxy.stdout))
        proxy.send_signal(signal.SIGINT)
        self.assertEqual(proxy.wait(), 1)

    def test_a_hang_up_is_passed_on_and_a_death_reported(self) -> None:
        self.start(*tiny("host", "hangs-up"), endpoint="./far")
        report = self.report("proxy", "--host", "./far", "--", *tiny("target", "dies-on-hang-up"))
        self.assertEqual(with_status(report, "fail"), ["session.hang-up-survived"])
        self.assertIn("SIGABRT", finding(report, "session.hang-up-survived")["actual"])

    def test_the_reference_programs_conform(self) -> None:
        self.start(HOST, "-q", endpoint="./far")
        report = self.report("proxy", "--host=./far", "--duration=0.5", "--strict", "--", TARGET)
        self.assertEqual(report["exit_code"], 0)
        self.assertIn("host.acknowledges-first", with_status(report, "pass"))
        self.assertIn("metadata.magic", with_status(report, "pass"))

    def test_no_verdict(self) -> None:
        self.refuses("can't both listen", "proxy", "--endpoint", "./same", "--host", "./same")
        self.refuses("No host listens at ./far", "proxy", "--host=./far", "--startup-timeout=2",
                     "--", TARGET)
        self.file("run.jsonl", b"")
        self.refuses("run.jsonl exists", "proxy", "-o", "run", "--host=./far", "--", TARGET)
