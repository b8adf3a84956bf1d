"""A minimal target or host, with one fault or liberty: tiny_peer.py target|host [QUIRK]."""

import fcntl
import mmap
import os
import signal
import socket
import struct
import sys
import threading
from collections.abc import Callable

ACK, DIRECTORY, REQUEST, SELECT, ACTIVATE, DEACTIVATE = (n << 16 for n in (1, 2, 3, 4, 6, 7))
QUIRK = sys.argv[2] if len(sys.argv) > 2 else ""


def packet(word: int, body: bytes = b"") -> bytes:
    return struct.pack("<II", word, len(body)) + body


def metadata() -> bytes:
    table = b"".join(struct.pack("<II", n << 16, 1 << 22) for n in range(5))
    head = struct.pack("<10I", 0x45495434, 1 << 22, 4096, 1, 40, 41, 42, 43, 44, 0)
    return packet(0, head + bytes(4) + struct.pack("<I", 5 << 16) + table)


def receive(peer: socket.socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        more = peer.recv(min(size - len(data), 65536))
        if not more:
            raise ConnectionError
        if QUIRK == "dies-on-split" and len(more) < size == 8:
            os.abort()
        if QUIRK == "exits-on-error" and len(more) < size == 8:
            os._exit(0)
        if QUIRK == "closes-on-split" and len(more) < size == 8:
            raise ConnectionError
        if QUIRK == "dies-late-on-split" and data and size == 8:
            os.abort()
        data += more
    return data


def obey(host: socket.socket) -> None:
    directory = packet(DIRECTORY, struct.pack("<6I", 0, 24, 0, 24, 0, 0))
    if QUIRK == "reports":
        print("tiny.c:7:3: runtime error: signed integer overflow\n    #0 obey", file=sys.stderr,
              flush=True)
    host.sendall(metadata() if QUIRK != "bad-magic" else packet(0, bytes(60)))
    if QUIRK == "owns-a-device":
        host.recv(1, socket.MSG_PEEK)
        try:
            fcntl.flock(os.open("device", os.O_CREAT), fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os._exit(3)
    active = stopped = False
    requests = 0
    while True:
        if QUIRK == "stops-reading" and host.recv(8, socket.MSG_PEEK) == packet(ACTIVATE):
            host.shutdown(socket.SHUT_RD)
            host.recv(8)
            signal.pause()
        word, size = struct.unpack("<II", receive(host, 8))
        if size > 4096 or word & 0xffff:
            return
        body = receive(host, size)
        requests += word == REQUEST
        if QUIRK == "wears-out" and requests > 6:
            os.abort()
        if QUIRK == "talks":
            print(f"out {word >> 16}", flush=True)
            print(f"err {word >> 16}", file=sys.stderr, flush=True)
        if word == ACK and not active or word == REQUEST and active:
            active = True
            host.sendall(directory)
        elif word == SELECT and active:
            if size in (1, 2, 3) or size % 2:
                return
            if QUIRK != "no-echo":
                host.sendall(packet(SELECT, body[:4]))
        elif word == DEACTIVATE and not body:
            stopped = True
        elif word == ACTIVATE and not body and stopped and QUIRK == "dies-on-restart":
            os.abort()
        elif word == ACTIVATE and QUIRK == "hangs":
            signal.pause()
        elif word == ACTIVATE and QUIRK == "hangs-up":
            return
        elif word == ACTIVATE and QUIRK == "sends-nonsense":
            host.sendall(packet(9 << 26))


def serve(target: socket.socket) -> None:
    held = []
    with target:
        try:
            start = receive(target, 12)
            order = {b"4TIE": "<", b"EIT4": ">"}.get(start[8:])
            if order is None and QUIRK == "child-crashes":
                os.abort()
            if order is None:
                return
            receive(target, max(struct.unpack(order + "I", start[4:8])[0] - 4, 0))
            if QUIRK == "selects-first":
                target.sendall(struct.pack(order + "II", SELECT, 0))
            if QUIRK == "reports":
                print("WARNING: ThreadSanitizer: data race (pid=1)", file=sys.stderr, flush=True)
            if QUIRK == "stops-reading":
                target.shutdown(socket.SHUT_RD)
            if QUIRK != "never-acknowledges":
                target.sendall(struct.pack(order + "II", ACK, 0))
            if QUIRK == "stops-reading":
                signal.pause()
            while QUIRK != "hangs-up":
                word, size = struct.unpack(order + "II", receive(target, 8))
                if size >= 1 << 20 and QUIRK == "reserves":
                    held.append(mmap.mmap(-1, size, mmap.MAP_PRIVATE))
                for _ in range(4 if size >= 1 << 20 and QUIRK == "starts-threads" else 0):
                    threading.Thread(target=signal.pause).start()
                receive(target, size)
                if QUIRK == "dies-on-capture" and word == 3 << 26:
                    os.abort()
        except OSError:
            pass


def refuse_requests() -> None:
    print('{"adapter": 1, "supports": ["counters", "timeline"]}', flush=True)
    for _ in sys.stdin:
        print('{"error": "not today"}', flush=True)


def main() -> None:
    address = os.environ["PIPECHECK_ENDPOINT"]
    if address.startswith("@"):
        address = ("\0" + address[1:]).ljust(108, "\0")
    end = socket.socket(socket.AF_UNIX)
    if sys.argv[1] == "host":
        end.bind(address)
        end.listen()
        while QUIRK.startswith("child-"):
            with end.accept()[0] as target:
                in_a_child(lambda: serve(target))
        try:
            while True:
                threading.Thread(target=serve, args=(end.accept()[0],)).start()
        except OSError:
            if QUIRK.startswith("at-its-limit:"):
                print("tiny.c:9:3: runtime error: member call\n" + QUIRK, file=sys.stderr,
                      flush=True)
                os._exit(1)
            raise
    end.connect(address)
    if QUIRK.startswith("child-"):
        in_a_child(lambda: profile(end))
    else:
        profile(end)
    end.close()
    while QUIRK == "retries-without-a-pause":
        with socket.socket(socket.AF_UNIX) as end:
            if end.connect_ex(address) == 0:
                profile(end)
    signal.pause()


def in_a_child(work: Callable[[], None]) -> None:
    """Nobody collects its status, so any kernel still tells it."""
    if os.fork() == 0:
        work()
        os._exit(0)


def profile(end: socket.socket) -> None:
    if QUIRK == "finishes":
        threading.Timer(0.15, os._exit, [0]).start()
    if QUIRK == "refuses":
        threading.Thread(target=refuse_requests, daemon=True).start()
    try:
        obey(end)
    except OSError:
        if QUIRK in ("dies-on-hang-up", "child-crashes"):
            os.abort()
        if QUIRK == "exits-on-error":
            os._exit(0)


if __name__ == "__main__":
    main()
