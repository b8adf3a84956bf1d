"""The reference target outlives 1,000 hosts."""

import os
import signal
import subprocess
import threading

from lab_support import LabTest, say, usage
from programs import HOST, TARGET

RESTARTS = 1000


class Restarts(LabTest):
    def serve_and_end(self, endpoint: str, ending: signal.Signals) -> None:
        """Ends a host once it has had a capture and timeline messages."""
        with subprocess.Popen([HOST, "--endpoint", endpoint], stdout=subprocess.PIPE) as host:
            assert host.stdout is not None
            deadline = threading.Timer(60, host.kill)
            deadline.start()
            missing, faults = {b"] capture at", b"] timeline:"}, []
            for line in host.stdout:
                faults += [line] * (b"] fault" in line)
                if missing and not (missing := {part for part in missing if part not in line}):
                    host.send_signal(ending)
            deadline.cancel()
        self.assertEqual(missing, set())
        self.assertEqual(faults, [])

    def test_it_serves_each_and_nothing_leaks(self) -> None:
        endpoint = f"@pipecheck-restarts-{os.getpid()}"
        target = self.start("sh", "-c", 'exec "$0" 2>log', TARGET, endpoint=endpoint)
        self.wait_for_bytes("log", b"running for any host")
        # Each attempt to connect holds a descriptor for a moment.
        idle = min((usage(target.pid) for _ in range(50)), key=lambda each: each["descriptors"])

        memory = []
        for count in range(1, RESTARTS + 1):
            self.serve_and_end(endpoint, signal.SIGKILL if count % 2 else signal.SIGTERM)
            if count % 100 == 0:
                self.wait_until(lambda: {**usage(target.pid), "KiB": idle["KiB"]} == idle)
                memory.append(usage(target.pid)["KiB"])
        say(f"Idle: {idle}. KiB after each 100 restarts: {memory}")
        self.assertLess(memory[-1] - memory[1], 256)

        report = self.report("target", "--attach", "--strict", "--endpoint", endpoint)
        self.assertEqual(report["exit_code"], 0, report["summary"])
        say(report["summary"])
