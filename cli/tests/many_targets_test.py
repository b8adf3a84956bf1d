"""record and proxy lose no target, or say so."""

import signal
import socket
import subprocess

from crowd_of_targets import stream
from programs import CROWD, HOST, ProgramTest
from support import PIPECHECK

FEW_FILES = ("prlimit", "--nofile=64")


class ManyTargets(ProgramTest):
    def assert_recorded(self, numbers: list[int]) -> None:
        recorded = sorted(path.read_bytes() for path in self.folder.glob("run*.target.bin"))
        self.assertEqual(len(recorded), len(numbers))
        self.assertTrue(recorded == sorted(map(stream, numbers)))

    def finish(self, process: "subprocess.Popen[str]", status: int = 0) -> str:
        text = process.communicate()[0]
        self.assertEqual(process.returncode, status, text[-2000:])
        return text

    def proxy(self) -> tuple[str, ...]:
        self.start(HOST, "-q", endpoint="./far")
        return (PIPECHECK, "proxy", "-o", "run", "--host=./far", "--timeout-scale=10")

    def listening(self, *words: str) -> "subprocess.Popen[str]":
        process = self.start(*words, "--endpoint=./near")
        assert process.stdout
        self.assertIn("Waiting for a target", process.stdout.readline())
        return process

    def test_record_takes_200_at_once(self) -> None:
        text = self.text("record", "-o", "run", "--", *CROWD, "at-once", "200")
        self.assert_recorded([*range(200)])
        self.assertIn("in 400 files: run.target.bin", text)

    def test_record_takes_5000_in_turn_with_few_descriptors(self) -> None:
        self.finish(self.start(*FEW_FILES, PIPECHECK, "record", "-o", "run", "--",
                               *CROWD, "in-turn", "5000"))
        self.assert_recorded([*range(5000)])

    def test_record_lasts_as_long_as_a_script_that_starts_targets(self) -> None:
        # At a socket path, pipecheck checks who each peer is, and these are gone by then.
        self.call("record", "-o", "run", "--endpoint=./near", "--", "sh", "-c",
                  '"$@" in-turn 1; "$@" leaving 20; "$@" in-turn 2', "sh", *CROWD)
        self.assert_recorded([0, *range(20), 0, 1])

    def test_record_takes_those_that_wait_when_it_is_ended(self) -> None:
        record = self.listening(*FEW_FILES, PIPECHECK, "record", "-o", "run", "--keep-listening")
        self.finish(self.start(*CROWD, "in-turn", "1", endpoint="./near"))
        record.send_signal(signal.SIGSTOP)
        self.finish(self.start(*CROWD, "leaving", "100", endpoint="./near"))
        record.terminate()
        record.send_signal(signal.SIGCONT)
        self.finish(record)
        self.assert_recorded([0, *range(100)])

    def test_record_names_targets_that_had_to_wait_for_descriptors(self) -> None:
        record = self.listening(*FEW_FILES, PIPECHECK, "record", "-o", "run")
        for number in range(20):
            target = self.enterContext(socket.socket(socket.AF_UNIX))
            target.connect(str(self.folder / "near"))
            target.sendall(stream(number))
        self.wait_for_bytes("run.target.bin", stream(0))
        record.terminate()
        self.assertIn("the limit on open files", self.finish(record, status=1))
        self.assert_recorded([*range(20)])

    def test_proxy_takes_200_at_once(self) -> None:
        self.finish(self.start(*self.proxy(), "--", *CROWD, "at-once", "200"))
        self.assert_recorded([*range(200)])

    def test_proxy_takes_many_in_turn_with_few_descriptors(self) -> None:
        self.finish(self.start(*FEW_FILES, *self.proxy(), "--", *CROWD, "in-turn", "300"))
        self.assert_recorded([*range(300)])
        self.call("lint", "run.jsonl")

    def test_proxy_passes_on_those_that_wait_when_the_program_ends(self) -> None:
        self.finish(self.start(*self.proxy(), "--", "sh", "-c", '"$@" in-turn 1; "$@" leaving 100',
                               "sh", *CROWD))
        self.assert_recorded([0, *range(100)])

    def test_proxy_names_targets_that_no_host_took(self) -> None:
        with socket.socket(socket.AF_UNIX) as server:
            server.bind(str(self.folder / "far"))
            server.listen()
            proxy = self.listening(PIPECHECK, "proxy", "--host=./far", "--keep-listening",
                                   "--timeout-scale=0.1", "--startup-timeout=600")
            self.finish(self.start(*CROWD, "leaving", "1", endpoint="./near"))
            server.accept()[0].close()
        self.finish(self.start(*CROWD, "leaving", "3", endpoint="./near"))
        proxy.terminate()
        self.assertRegex(" ".join(self.finish(proxy, status=2).split()),
                         "lost, because no host at ./far took their connections: 3")
