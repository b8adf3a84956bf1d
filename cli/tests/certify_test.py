"""pipecheck target and pipecheck host, on programs that are broken or no use at all."""

import shlex
import sys
from xml.etree import ElementTree

from programs import BIN, HOST, TARGET, finding, tiny
from support import CommandTest, with_status

MUTANT = BIN / "pipecheck-mutant"

# Connects, and sends the metadata of a real recording.
CONNECT = """
import socket, struct, sys
from support import REAL
recording = (REAL / 'armnn-23.08.target.bin').read_bytes()
metadata = recording[:8 + struct.unpack_from('<I', recording, 4)[0]]
link = socket.socket(socket.AF_UNIX)
link.connect(sys.argv[1])
link.sendall(metadata)
link.recv(8)
"""


class Certify(CommandTest):
    def script(self, rest: str) -> tuple[str, ...]:
        path = str(self.folder / "socket")
        prelude = f"import sys; sys.path[:0] = {sys.path!r}\n"
        return ("--endpoint", path, "--", sys.executable, "-Bc", prelude + CONNECT + rest, path)

    def test_a_crash_is_told_with_its_signal_and_a_command_that_repeats_it(self) -> None:
        report = self.report("target", "--filter", "framing.split-body", "--junit", "out.xml",
                             "--", MUTANT, "AbortsOnALateBody")
        self.assertEqual(with_status(report, "fail"), ["framing.split-body"])
        found = finding(report, "framing.split-body")
        self.assertIn("died of SIGABRT", found["actual"])
        self.assertEqual(found["place"]["sender"], "host")
        self.assertIn("FAIL  framing.split-body",
                      self.text(*shlex.split(found["repeat"])[1:], status=1))
        failures = ElementTree.parse(self.folder / "out.xml").findall(".//testcase/failure")
        self.assertEqual(len(failures), 1)

    def test_a_hosts_memory_is_measured(self) -> None:
        report = self.report("host", "--filter", "host-greedy-target",
                             "--", MUTANT, "AllocatesWhatIsClaimed")
        self.assertIn("It grew by 25", finding(report, "host.survives-greedy-target")["actual"])

    def test_allocating_a_claim_fails_and_starting_threads_does_not(self) -> None:
        greedy = ("host", "--filter", "host.survives-greedy-target", "--")
        self.assertIn("It grew by 25", self.text(*greedy, *tiny("host", "reserves"), status=1))
        self.call(*greedy, *tiny("host", "starts-threads"))

    def test_known_failures_pass_until_they_are_mended(self) -> None:
        rule = ("target", "--filter", "framing.split-body")
        broken = ("--", MUTANT, "AbortsOnALateBody")
        self.call(*rule, "--write-known-failures", "known.txt", *broken, status=1)
        self.call(*rule, "--known-failures", "known.txt", *broken)
        mended = self.report(*rule, "--known-failures", "known.txt", "--", MUTANT, "PlainTarget")
        self.assertEqual(mended["exit_code"], 1)
        self.assertIn("framing.split-body", str(mended["now_passing"]))

    def test_a_lost_feature_is_skipped_unless_it_is_required(self) -> None:
        words = ("--filter", "timeline", "--", MUTANT, "HasNoTimeline")
        self.assertIn("timeline.event-clock", with_status(self.report("target", *words), "skip"))
        self.call("target", "--require", "timeline.event-clock", *words, status=1)

    def test_a_program_that_ends_early_is_advised_to_loop(self) -> None:
        report = self.report("target", "--filter", "select-all", *self.script(""))
        self.assertEqual(with_status(report, "fail"), [])
        self.assertIn("make it loop", str(report["rules"]))

    def test_a_huge_claimed_length_is_refused(self) -> None:
        claim = "link.sendall(struct.pack('<II', 0x20000, 1 << 31)); link.recv(8)"
        report = self.report("target", "--filter", "handshake", *self.script(claim))
        self.assertEqual(with_status(report, "fail"), ["framing.length"])

    def test_a_flood_gets_no_verdict(self) -> None:
        flood = "while True: link.sendall(struct.pack('<II', 9 << 26, 1 << 20) + bytes(1 << 20))"
        self.refuses("floods the connection", "target", "--filter", "handshake",
                     "--timeout-scale", "10", *self.script(flood))

    def test_a_program_that_is_no_peer_gets_no_verdict(self) -> None:
        self.refuses("m_EnableProfiling", "target", "--", "true")
        self.refuses("no-such-program", "host", "--", "./no-such-program")
        self.refuses("Is it a host?", "host", "--startup-timeout", "0.2", "--", TARGET)
        self.refuses("never printed", "host", "--adapter", "--filter", "host-records",
                     "--timeout-scale", "0.5", "--", HOST)

    def test_bad_usage_is_named(self) -> None:
        self.refuses("nothing-*", "target", "--filter", "nothing-*", "--", TARGET)
        self.refuses("--adapter", "target", "--filter", "values.delta", "--", TARGET)
        self.refuses("3/2", "target", "--shard", "3/2", "--", TARGET)
        self.refuses("--", "target")
