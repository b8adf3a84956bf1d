"""The reference host serves 200 targets at once, of which some are killed, stalled or malformed."""

import json
import random
import signal
import socket
import subprocess
from collections import defaultdict
from contextlib import ExitStack, suppress

import packets
from lab_support import LabTest, say, usage
from programs import HOST, TARGET
from stream import Stream

HEALTHY, KILLED, STALLED, MALFORMED = 140, 20, 20, 20
WAVES, CAPTURES = 12, 100


def value_of(target: int, capture: int) -> int:
    return (target * CAPTURES + capture + 1) * 0x9e3779b1 % 2**32


def stream_of(target: int, name: str) -> bytes:
    return Stream("<>"[target % 2]).add(
        packets.metadata(), packets.directory({"Crowd": [packets.counter(7, name)]}),
        packets.selection(10_000, [7]),
        *(packets.capture(n, [(7, value_of(target, n))]) for n in range(CAPTURES))).data


def damaged(data: bytes, dice: random.Random) -> bytes:
    at = dice.randrange(400)
    return data[:at] + dice.randbytes(40) + data[at + 40:]


class Crowd(LabTest):
    def play_wave(self, host: int, dice: random.Random) -> None:
        endpoint = str(self.folder / "socket")
        idle = usage(host)["descriptors"]
        streams = [stream_of(n, f"healthy {n}") for n in range(HEALTHY)]
        sick = stream_of(0, "sick")
        streams += [sick[:dice.randrange(len(sick))] for _ in range(STALLED)]
        streams += [damaged(sick, dice) for _ in range(MALFORMED)]
        with ExitStack() as stack:
            doomed = [self.start(TARGET, "--threads=1", endpoint=endpoint) for _ in range(KILLED)]
            peers = [stack.enter_context(socket.socket(socket.AF_UNIX)) for _ in streams]
            for peer in peers:
                peer.connect(endpoint)
                peer.settimeout(60)
            self.wait_until(lambda: usage(host)["descriptors"] >= idle + len(peers) + KILLED)

            # The streams are interleaved, and cut anywhere.
            while any(streams):
                for n, peer in enumerate(peers):
                    size = dice.randrange(1, 120)
                    piece, streams[n] = streams[n][:size], streams[n][size:]
                    with suppress(*[ConnectionError] * (n >= HEALTHY)):
                        peer.sendall(piece)
                if doomed:
                    doomed.pop().send_signal(signal.SIGKILL)
            # The stalled ones are still connected while the healthy ones are seen out.
            for peer in peers[:HEALTHY]:
                peer.shutdown(socket.SHUT_WR)
                while peer.recv(4096):
                    pass

    def test_no_value_is_lost_and_nothing_leaks(self) -> None:
        log = self.folder / "log"
        with log.open("ab") as output:
            host = subprocess.Popen([HOST, "--adapter", "--endpoint", self.folder / "socket"],
                                    stdin=subprocess.PIPE, stdout=output)
        self.addCleanup(host.__exit__, None, None, None)
        self.addCleanup(host.kill)
        assert host.stdin is not None
        host.stdin.write(b'{"op": "capture", "period_us": 10000}\n')
        host.stdin.flush()
        self.wait_for_bytes("log", b'"ok"')
        idle = usage(host.pid)

        memory = []
        for wave in range(WAVES):
            log.write_bytes(b"")
            self.play_wave(host.pid, random.Random(wave))
            self.wait_until(lambda: {**usage(host.pid), "KiB": idle["KiB"]} == idle)
            memory.append(usage(host.pid)["KiB"])
            values = defaultdict(list)
            for line in map(json.loads, log.read_bytes().splitlines()):
                if line["event"] == "value":
                    values[line["name"]].append(line["value"])
            for n in range(HEALTHY):
                self.assertEqual(values[f"healthy {n}"], [value_of(n, k) for k in range(CAPTURES)])
        say(f"{WAVES * HEALTHY * CAPTURES} values. Idle: {idle}. KiB after each wave: {memory}")
        # The allocator keeps 2 MiB more after some waves than after others, so either bound may
        # rise by chance. A leak raises both.
        early, late = memory[:WAVES // 2], memory[WAVES // 2:]
        self.assertLess(min(min(late) - min(early), max(late) - max(early)), 1024)
