"""Input past each limit of docs/limits.md is refused, under a cap on memory.

Where a limit is one of size, the input has no end, so only a refusal ends the test.
"""

import json
import os
import pty
import select
import socket
import struct
import subprocess
import sys
from pathlib import Path

from programs import HOST, TARGET, ProgramTest
from support import PIPECHECK, REAL, capped, json_lines, sanitized
from tiny_peer import ACK, DIRECTORY, metadata, packet

MIB = 1 << 20
MESSAGES = 0x04010000
READERS = (("lint",), ("dump",), ("dump", "--format", "jsonl"), ("export", "-o", "-"),
           ("encode", "-o", "-"), ("summary",))

# Connects or listens as its first argument says, sends the second, and then the third for ever.
FLOOD = """
import os, socket, sys
side, first, rest = sys.argv[1], bytes.fromhex(sys.argv[2]), bytes.fromhex(sys.argv[3])
address = os.environ["PIPECHECK_ENDPOINT"]
if address[0] == "@":
    address = ("\\0" + address[1:]).ljust(108, "\\0")
end = socket.socket(socket.AF_UNIX)
if side == "host":
    end.bind(address)
    end.listen()
    end = end.accept()[0]
else:
    end.connect(address)
end.sendall(first)
while True:
    end.sendall(rest * (65536 // len(rest)))
"""


def header(word: int, length: int) -> bytes:
    return struct.pack("<II", word, length)


def shared_record(pointers: int, name_size: int) -> bytes:
    """A counter directory in which all pointers lead to one device."""
    return packet(DIRECTORY, struct.pack("<6I", pointers << 16, 24, 0, 0, 0, 0)
                  + struct.pack("<I", 4 * pointers) * pointers
                  + struct.pack("<3I", 0x10001, 8, name_size) + b"x" * (name_size - 1) + b"\0")


class CappedTest(ProgramTest):
    def run_capped(self, mebibytes: int, *command: str | Path, status: int = 2,
                   feed: str = "true") -> str:
        """Gives it the output of the shell command `feed`, and returns the ends of its own."""
        with subprocess.Popen(feed, shell=True, stdout=subprocess.PIPE, cwd=self.folder) as source:
            done = subprocess.run([*capped(mebibytes), *command], stdin=source.stdout,
                                  capture_output=True, cwd=self.folder, check=False)
        text = (done.stdout[:4000] + done.stdout[-4000:] + done.stderr).decode(errors="replace")
        self.assertEqual(done.returncode, status, text)
        return " ".join(text.split())


class Files(CappedTest):
    def test_a_body_is_refused_by_its_header(self) -> None:
        for length in (16 * MIB + 1, 0xffffffff):
            trace = self.file("trace", metadata() + header(DIRECTORY, length))
            for command, status in (("lint", 1), ("dump", 0)):
                self.assertIn("a body of at most 16777216 bytes",
                              self.run_capped(8, PIPECHECK, command, trace, status=status))
            self.assertIn("breaks off",
                          self.run_capped(8, PIPECHECK, "export", trace, "-o", "-", status=0))

    def test_what_follows_a_refused_header_is_not_kept(self) -> None:
        self.file("start", metadata() + header(DIRECTORY, 1 << 30))
        self.assertIn("claims 1073741824", self.run_capped(
            8, PIPECHECK, "lint", "-", status=1, feed="cat start; head -c 64M /dev/zero"))

    def test_a_length_within_the_limit_costs_nothing_until_the_bytes_come(self) -> None:
        trace = self.file("trace", metadata() + header(DIRECTORY, 16 * MIB) + bytes(100))
        self.assertIn("after 100 of the 16777216 bytes",
                      self.run_capped(8, PIPECHECK, "dump", trace, status=0))

    def test_a_directory_whose_pointers_lead_to_one_big_record(self) -> None:
        trace = self.file("trace", metadata() + shared_record(65535, MIB))  # 64 GiB if followed.
        for command, status in (("lint", 1), ("dump", 0)):
            self.assertIn("decodes to at most 32 times its size",
                          self.run_capped(64, PIPECHECK, command, trace, status=status))
        self.assertIn("could not be read whole",
                      self.run_capped(64, PIPECHECK, "export", trace, "-o", "-", status=0))
        self.file("trace", metadata() + shared_record(65535, 8 * MIB))
        self.assertIn("and 64 MiB", self.run_capped(128, PIPECHECK, "lint", trace, status=1))

    def test_a_line(self) -> None:
        self.assertIn("line 2: it is over the limit of 268435456 bytes", self.run_capped(
            400, PIPECHECK, "lint", "-",
            feed="""echo '{"type": "acknowledgement"}'; cat /dev/zero"""))

    def test_nesting(self) -> None:
        deep = self.file("deep", b'{"format_version":' + b"[" * (4 * MIB))
        for command in (*READERS, ("report",)):
            self.assertIn("nested more than 64 deep",
                          self.run_capped(24, PIPECHECK, *command, deep))

    def test_connections(self) -> None:
        trace = self.file("trace", json_lines(
            *({"type": "metadata", "connection": number} for number in range(257))))
        for command in READERS:
            self.assertIn("line 257: connection: the limit is 255",
                          self.run_capped(24, PIPECHECK, *command, trace))

    def test_files_that_are_read_whole(self) -> None:
        self.assertIn("over the limit of 1048576 bytes", self.run_capped(
            8, PIPECHECK, "lint", REAL / "armnn-23.08.target.bin", "--known-failures", "/dev/zero"))
        for words in (("report", "/dev/zero"), ("replay", "/dev/zero", "--", "true")):
            self.assertIn("over the limit of 268435456 bytes",
                          self.run_capped(400, PIPECHECK, *words))

    def test_references_that_wait_for_their_declarations(self) -> None:
        link = struct.Struct("<IIQQQQ")
        trace = self.file("trace", (REAL / "armnn-23.08.target.bin").read_bytes() + packet(
            MESSAGES, b"".join(link.pack(3, 0, 1 << 30 | k, (k + 1) << 32, (k + 1) << 33 | 1, 0)
                               for k in range(200_000))))
        self.assertIn("FAIL timeline.references-resolve",
                      self.run_capped(56, PIPECHECK, "lint", trace, status=1))


class Programs(CappedTest):
    """The caps are higher here, since they count the stacks of threads."""

    def certify(self, side: str, case: str, *words: str) -> str:
        return self.run_capped(128, PIPECHECK, side, "--filter", case, "--timeout-scale", "5",
                               *words)

    def test_a_peer_that_floods(self) -> None:
        flood = ("--", sys.executable, "-S", str(self.file("flood.py", FLOOD.encode())))
        self.assertIn("over 128 MiB in one case", self.certify(
            "target", "handshake", *flood, "target", metadata().hex(),
            packet(9 << 26, bytes(400)).hex()))
        self.assertIn("over 10,000 commands",
                      self.certify("host", "host-session", *flood, "host", "", packet(ACK).hex()))

    def test_an_adapter(self) -> None:
        for script, why in (("cat /dev/zero", "a line of over 32 MiB"),
                            ("yes '" + '{"a":' * 20 + "'", "nested a line over 16 deep")):
            self.assertIn(why, self.certify("target", "values-delta", "--adapter", "--",
                                            "sh", "-c", f'"$0" & {script}', str(TARGET)))

    def test_a_decoder_that_prints_for_ever(self) -> None:
        self.assertIn("It printed over 16 MiB", self.run_capped(
            128, PIPECHECK, "decoder", "--filter", "valid-empty", "--", "yes", status=1))

    def send_for_ever(self, peer: socket.socket, first: bytes) -> None:
        with peer, self.assertRaises(ConnectionError):
            peer.sendall(first)
            while True:
                peer.sendall(bytes(MIB))

    def test_the_reference_target_hangs_up_on_a_long_command(self) -> None:
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(str(self.folder / "socket"))
            listener.listen()
            self.start(*capped(128), TARGET, endpoint=str(self.folder / "socket"))
            self.send_for_ever(listener.accept()[0], packet(ACK) + header(4 << 16, 1 << 30))
            with listener.accept()[0] as again:
                self.assertEqual(again.recv(12, socket.MSG_WAITALL)[8:], b"4TIE")

    def test_the_reference_host_hangs_up_on_a_long_packet(self) -> None:
        host = self.start(*capped(128), HOST, endpoint=str(self.folder / "socket"))
        assert host.stdout
        self.assertIn("Listening", host.stdout.readline())
        with socket.socket(socket.AF_UNIX) as first, socket.socket(socket.AF_UNIX) as second:
            first.connect(str(self.folder / "socket"))
            self.send_for_ever(first, metadata() + header(DIRECTORY, 1 << 30))
            second.connect(str(self.folder / "socket"))
            second.sendall(metadata())
            self.assertEqual(second.recv(8, socket.MSG_WAITALL), packet(ACK))

    def test_the_reference_adapters_refuse_a_long_request(self) -> None:
        nowhere = ("--adapter", "--endpoint", self.folder / "socket")
        self.assertIn("longer than 1 MiB",
                      self.run_capped(128, TARGET, *nowhere, feed="cat /dev/zero"))
        self.assertIn("over 1 MiB", self.run_capped(128, HOST, *nowhere, status=0,
                                                    feed="head -c 2M /dev/zero"))


class Streaming(CappedTest):
    def test_memory_does_not_follow_the_size_of_a_trace(self) -> None:
        self.file("start", (REAL / "armnn-23.08.target.bin").read_bytes())
        self.file("block", packet(MESSAGES, struct.pack("<IQ", 1, 1 << 50) * 300) * 300)
        for command in (("lint",), ("dump",), ("export", "-o", "-")):
            self.run_capped(8, PIPECHECK, *command, "-", status=0,
                            feed="cat start" + " block" * 10)

    def test_lint_spends_8_bytes_on_a_counted_guid_and_32_on_a_scattered_one(self) -> None:
        start = (REAL / "armnn-23.08.target.bin").read_bytes()
        count = 1 << 20
        for step, size in ((1, 8), (1 << 32, 32)):
            guids = range(1 << 40, (1 << 40) + step * count, step)
            trace = self.file("trace", start + b"".join(
                packet(MESSAGES, b"".join(struct.pack("<IQ", 1, g) for g in guids[at:at + 256]))
                for at in range(0, count, 256)))
            self.run_capped(4 + size, PIPECHECK, "lint", trace, status=0)

    def test_a_lack_of_memory_is_named(self) -> None:
        if sanitized():
            self.skipTest("there is no cap under a sanitizer")
        self.file("start", metadata() + header(DIRECTORY, 16 * MIB))
        self.file("line", json.dumps({"type": "bytes", "hex": "00" * 8 * MIB}).encode())
        for feed in ("cat start /dev/zero", "cat line"):
            self.assertIn("out of memory", self.run_capped(8, PIPECHECK, "lint", "-", feed=feed))

    def test_a_document_that_is_too_big_for_memory(self) -> None:
        if sanitized():
            self.skipTest("there is no cap under a sanitizer")
        for items in (b"0," * MIB, b"[]," * MIB, b'{"a":[1]},' * MIB):
            big = self.file("big", b'{"format_version":1,"type":[' + items + b"0]}")
            for cap in (16, 24, 32, 48):
                for command in ("report", "verify", "lint"):
                    self.run_capped(cap, PIPECHECK, command, big)

    def test_a_long_read_shows_its_progress_on_a_terminal(self) -> None:
        for command in (("lint",), ("dump",), ("export", "-o", "-")):
            screen, terminal = pty.openpty()
            self.addCleanup(os.close, screen)
            self.addCleanup(os.close, terminal)
            with subprocess.Popen([PIPECHECK, *command, "-"], stdin=subprocess.PIPE, bufsize=0,
                                  stdout=subprocess.DEVNULL, stderr=terminal,
                                  env={**os.environ, "TERM": "xterm"}) as process:
                assert process.stdin
                write = process.stdin.write
                self.wait_until(lambda: write(metadata()) and select.select([screen], [], [], 0)[0])
            shown = b""
            while select.select([screen], [], [], 0)[0]:
                shown += os.read(screen, 4096)
            self.assertTrue(shown.startswith(b"\r\x1b[K0 MB of standard input"), shown)
