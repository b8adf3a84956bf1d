"""The preload library, on real Arm NN."""

import os
import shutil
import struct
import subprocess
import sys
from pathlib import Path

from programs import BIN, TARGET, needs_armnn, needs_asynchronous_armnn, needs_namespaces
from puppets import ARMNN_PUPPET, LIBRARY, PuppetTest
from support import PIPECHECK, sanitized

NETWORKS = BIN / "armnn-networks"
# On one core, and as a batch job, Arm NN's sending thread seldom gets a turn.
STARVED = ("taskset", "-c", str(min(os.sched_getaffinity(0))), "chrt", "--batch", "0")
DT_SYMBOLIC = 16


def chain(layers: int, runs: int) -> dict[str, int]:
    return dict.fromkeys(["network", "in", "out", *(f"l{i}" for i in range(layers))], runs)


def installed_armnn() -> Path:
    lines = subprocess.check_output(["ldd", NETWORKS], text=True).splitlines()
    return Path(next(line.split()[2] for line in lines if "libarmnn.so" in line))


def bound_locally(library: bytes) -> bytes:
    """With DT_SYMBOLIC in a spare entry, no call inside it can be interposed."""
    wide = library[4] == 2
    header, segment, entry = (("=32xQ14xHH", "=I4xQ", "=QQ") if wide
                              else ("=28xI10xHH", "=II", "=II"))
    table, size, count = struct.unpack_from(header, library)
    segments = (struct.unpack_from(segment, library, table + i * size) for i in range(count))
    place = next(offset for kind, offset in segments if kind == 2)
    while struct.unpack_from(entry, library, place)[0] != 0:
        place += struct.calcsize(entry)
    changed = bytearray(library)
    struct.pack_into(entry, changed, place, DT_SYMBOLIC, 0)
    return bytes(changed)


class Preload(PuppetTest):
    def play(self, script: str, *wrapper: str | Path) -> str:
        return self.finish(self.recorded("--", *wrapper, ARMNN_PUPPET), last=script)

    @needs_armnn
    def test_profiles_both_networks_of_an_unmodified_program(self) -> None:
        text = self.text("record", "-o", "run", "--", "sh", "-c", '"$@"', "sh",
                         NETWORKS, "40", "10")
        self.assertNotIn("NOTE", text)
        self.call("lint", "run.target.bin", "--host", "run.host.bin")
        self.assertEqual([(len(network["layers"]), {layer["runs"] for layer in network["layers"]})
                          for network in self.summary()["networks"]], [(42, {10}), (5, {10})])

    @needs_armnn
    def test_reloads_are_one_network_and_a_twin_is_another(self) -> None:
        self.play("runtime off" + " load 2 run 5 0 unload" * 30 + " load 2 load 2 run 1 0")
        self.assertEqual([(each["loads"], each["inferences"])
                          for each in self.summary()["networks"]], [(31, 151), (1, 1)])
        self.call("lint", "run.target.bin", "--host", "run.host.bin")

    @needs_asynchronous_armnn
    def test_the_asynchronous_api_loses_no_workload_and_no_buffer(self) -> None:
        self.play("runtime off async 2 70000")
        self.assertEqual(self.runs(), dict.fromkeys(["network", "l0", "l1"], 70000))

    @needs_armnn
    def test_short_pauses_do_not_abort_the_program(self) -> None:
        self.play("runtime timeline load 3 run 3000 200", *STARVED)
        self.assertEqual(self.runs(), chain(3, 3000))

    @needs_armnn
    def test_layers_have_their_own_names_though_the_timeline_was_left_off(self) -> None:
        self.play("runtime counters load 3 run 10 0", *STARVED)
        self.assertEqual(self.runs(), chain(3, 10))

    @needs_armnn
    def test_500_layers_lose_nothing(self) -> None:
        self.play("runtime off load 500 run 20 0", *STARVED)
        self.assertEqual(self.runs(), chain(500, 20))

    @needs_armnn
    def test_it_does_not_matter_that_arm_nn_binds_its_own_symbols(self) -> None:
        armnn = installed_armnn()
        self.file(armnn.name, bound_locally(armnn.read_bytes()))
        text = self.play("runtime off load 500 run 20 0", "env", "LD_LIBRARY_PATH=.", *STARVED)
        self.assertNotIn("NOTE", text)
        self.assertEqual(self.runs(), chain(500, 20))

    @needs_armnn
    def test_a_program_that_exits_with_its_runtime_alive_loses_nothing(self) -> None:
        self.play("runtime off load 3 run 500 0 exit")
        self.assertEqual(self.runs(), chain(3, 500))

    @needs_armnn
    def test_two_runtimes_are_two_whole_recordings(self) -> None:
        self.play("runtime off load 3 runtime off load 2 run 200 0")
        self.assertEqual([self.runs(), self.runs("run.2")], [chain(3, 200), chain(2, 200)])

    @needs_armnn
    def test_a_child_of_fork_needs_a_runtime_of_its_own(self) -> None:
        if sanitized():
            self.skipTest("a child of fork can inherit a held lock of GCC 12's AddressSanitizer")
        record = ("record", "-fo", "run", "--", ARMNN_PUPPET)
        self.assertIn("forked, and what the child did", self.text(
            *record, stdin=b"runtime off load 3 fork run 5 0 vanish", status=1))
        self.call(*record, stdin=b"runtime off fork runtime off load 3 run 5 0 exit")
        self.assertEqual(self.runs("run.2"), chain(3, 5))

    @needs_armnn
    def test_a_stall_loses_nothing(self) -> None:
        record = self.recorded("--", ARMNN_PUPPET)
        record.do("runtime timeline", "load 3")
        record.stall()
        record.do("run 5000 0")
        record.resume()
        self.finish(record)
        self.assertEqual(self.runs(), chain(3, 5000))

    @needs_armnn
    def test_a_loss_is_told_wherever_standard_error_goes(self) -> None:
        record = self.recorded("--", "sh", "-c", '"$0" 2>app.log; echo done', ARMNN_PUPPET)
        record.do("runtime timeline", "load 3")
        self.wait_for_bytes("run.target.bin", b"l2")
        record.stall()
        record.do("run 5000 0", "vanish")
        record.resume()
        self.assertIn("ended before pipecheck had read all", self.finish(record, status=1))
        self.assertEqual(self.summary()["sessions"][0]["losses"][0]["kind"], "cut")

    @needs_armnn
    def test_without_the_relay_a_stall_is_a_loss_that_the_bytes_show(self) -> None:
        # The library only raises the pool here, so that a busy machine can't abort the program.
        record = self.recorded("--no-preload", "--", "env", f"LD_PRELOAD={LIBRARY}",
                               "ASAN_OPTIONS=verify_asan_link_order=0",
                               "PIPECHECK_PRELOAD_NO_RELAY=1", ARMNN_PUPPET)
        record.do("runtime timeline", "load 3", "run 50 500")
        record.stall()
        record.do("run 1000 500")
        trace = self.folder / "run.target.bin"
        enough = trace.stat().st_size + 500_000
        record.resume()
        while trace.stat().st_size < enough:
            record.do("run 10 500")
        text = self.finish(record, status=1)
        self.assertIn("LOST  Timeline objects that Arm NN numbered and never sent", text)
        self.assertIn("Leave out --no-preload", text)

    @needs_armnn
    def test_a_service_outlives_its_hosts_and_takes_later_ones(self) -> None:
        service = self.puppet(ARMNN_PUPPET, LD_PRELOAD=str(LIBRARY), PIPECHECK_ENDPOINT="./socket",
                              ASAN_OPTIONS="verify_asan_link_order=0")
        service.do("runtime off", "load 3", "run 7 0")
        for name in ("first", "killed", "third"):
            record = self.start(PIPECHECK, "record", "-o", name, "--endpoint=./socket")
            self.wait_for_bytes(f"{name}.target.bin", b"l2")
            service.do("run 20 0")
            self.wait_until(lambda: self.runs(name)["network"] == 20)
            record.kill() if name == "killed" else record.terminate()
            self.assertEqual(record.wait(), -9 if name == "killed" else 0)
            self.assertEqual(self.runs(name), chain(3, 20))
            self.call("lint", f"{name}.target.bin", "--host", f"{name}.host.bin")
        self.assertEqual(self.finish(service), "")

    @needs_armnn
    def test_another_release_is_left_alone_and_named(self) -> None:
        armnn = installed_armnn()
        name, other = armnn.name.encode(), b"libarmnn.so.99"
        self.file(other.decode(), armnn.read_bytes().replace(name + b"\0", other + b"\0"))
        program = self.file("puppet", ARMNN_PUPPET.read_bytes().replace(name, other))
        program.chmod(0o700)
        # Its backends must not find the real library: two copies would free the same strings.
        self.file(armnn.name, b"")
        record = ("record", "-o", "run", "--", "env", "LD_LIBRARY_PATH=.", program)
        self.refuses("uses another release of Arm NN", *record, stdin=b"runtime off")
        self.assertIn("uses another release of Arm NN",
                      self.text(*record, stdin=b"runtime timeline"))

    @needs_armnn
    @needs_namespaces
    def test_the_program_keeps_the_network_though_arms_name_is_taken(self) -> None:
        holder = ("import socket, subprocess, sys; held = socket.socket(socket.AF_UNIX); "
                  "held.bind('\\0gatord_namespace'.ljust(108, '\\0')); "
                  "sys.exit(subprocess.call(sys.argv[1:]))")
        script = """readlink /proc/self/ns/net
                    "$@" -- sh -c 'readlink /proc/self/ns/net; exec "$0"' "$0" """
        for taken, options, same, said in (
                (False, (), True, ""),
                (True, (), True, "the preload library sends the program to another name"),
                (True, ("--no-preload",), False, "the program runs in a private network")):
            record = self.puppet("unshare", "-Urn", *((sys.executable, "-c", holder) * taken),
                                 "sh", "-c", script, ARMNN_PUPPET, PIPECHECK, "record", "-fo",
                                 "run", *options)
            text = self.finish(record, last="runtime counters")
            networks = [line for line in text.splitlines() if line.startswith("net:")]
            self.assertEqual(networks[0] == networks[1], same, text)
            self.assertEqual("is taken" in text, taken, text)
            self.assertIn(said, text)

    @needs_armnn
    def test_a_program_without_arm_nn_gets_no_thread_and_no_libstdcxx(self) -> None:
        script = 'ls /proc/$$/task | wc -l; cat /proc/$$/maps; exec "$0"'
        text = self.text("record", "-o", "run", "--duration=0.1", "--", "sh", "-c", script, TARGET)
        self.assertTrue(text.startswith("1\n"), text)
        self.assertIn(LIBRARY.name, text)
        self.assertNotIn("libstdc++", text)

    @needs_armnn
    def test_certifies_an_unmodified_program_as_it_is(self) -> None:
        report = self.report("target", "--preload-armnn", "--filter", "framing.split-body", "--",
                             BIN / "armnn-example")
        self.assertEqual(report["exit_code"], 1)
        report = self.report("target", "--preload-armnn", "--filter", "metadata.magic", "--",
                             NETWORKS, "3", "50")
        self.assertIn("ArmNN", report["summary"])
        self.assertIn("--preload-armnn", report["outcomes"][0]["repeat"])
        self.refuses("give --preload-armnn", "target", "--", NETWORKS, "1", "1")

    @needs_armnn
    def test_says_why_it_cannot_work(self) -> None:
        record = ("record", "-o", "run")
        self.refuses("creates a runtime from libarmnn.so", *record, "--", "true")
        self.refuses("clears LD_PRELOAD", *record, "--", "env", "-u", "LD_PRELOAD",
                     NETWORKS, "1", "1")
        self.refuses("is statically linked", *record, "--", "/sbin/ldconfig", "--version")
        self.refuses("Is profiling switched on", *record, "--no-preload", "--", NETWORKS, "1", "1")
        self.refuses(f"set LD_PRELOAD={LIBRARY.resolve()}", *record, "--preload-armnn")
        self.refuses("excludes", "target", "--attach", "--preload-armnn")

    def test_a_missing_library_matters_only_if_it_is_asked_for(self) -> None:
        copy = shutil.copy(PIPECHECK, self.folder)
        record = (copy, "record", "-o", "run", "--duration=0.1")
        self.assertIn("built only where Arm NN's headers are found",
                      self.finish(self.puppet(*record, "--preload-armnn", "--", TARGET), status=2))
        self.finish(self.puppet(*record, "--", TARGET))
