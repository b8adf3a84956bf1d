"""pipecheck record."""

import contextlib
import os
import pty
import re
import signal
import socket
import subprocess
import termios

from programs import ARMNN, CROWD, TARGET, ProgramTest, needs_armnn, tiny
from support import PIPECHECK, REAL

SELECTION = b"\0\0\4\0"


class Record(ProgramTest):
    @needs_armnn
    def test_profiles_arm_nn_to_its_end(self) -> None:
        text = self.text("record", "-o", "run", "--", ARMNN, "20")
        self.assertIn("Inferences: 20, mean ", text)
        self.assertRegex(text, r"Inferences run +total \d")
        for layer in ("relu", "residual", "softmax"):
            self.assertRegex(text, rf"Slowest layers:[\s\S]* {layer} +total .* \(20 runs\)")
        self.call("lint", "run.target.bin", "--host", "run.host.bin")

    @needs_armnn
    def test_ends_arm_nn_without_hanging_up_on_it(self) -> None:
        done = self.call("record", "-o", "run", "--duration", "0.3", "--", ARMNN)
        self.assertNotIn(b"terminate called", done.stderr)

    def test_captures_the_chosen_counters_at_the_chosen_period(self) -> None:
        self.refuses("--counter absent matches no counter. The target has: ", "record", "-o",
                     "none", "--duration=0.3", "--counter=*", "--counter=absent", "--", TARGET)
        category = next(each for each in self.packets("none.target.bin")
                        if each["type"] == "counter_directory")["categories"][0]
        counter = category["counters"][0]
        self.call("record", "-o", "one", "--duration=0.3", "--period-us=7000", "--no-timeline",
                  "--counter", f"{category['name']}/{counter['name']}".upper(), "--",
                  TARGET, "--big-endian")
        commands = self.packets("one.host.bin")
        self.assertEqual([each["type"] for each in commands[:3]],
                         ["acknowledgement", "deactivate_timeline", "periodic_selection"])
        self.assertEqual(commands[2]["period_us"], 7000)
        self.assertEqual(commands[2]["uids"],
                         list(range(counter["first_uid"], counter["last_uid"] + 1)))

    def test_job_samples_the_counters_around_one_job(self) -> None:
        record = self.start(PIPECHECK, "record", "-o", "run", "--job", "0x1000", "--", TARGET)
        self.wait_until(lambda: b'"after"' in self.call("dump", "--format=jsonl", "run.target.bin",
                                                        status=None).stdout)
        record.send_signal(signal.SIGINT)
        self.assertRegex(record.communicate()[0], r"after job.* total \d")
        self.assertEqual(record.returncode, 0)
        self.assertEqual({each.get("object_id") for each in self.packets("run.target.bin")
                          if each["type"].endswith("capture")}, {"4096"})
        self.refuses("--job 7: no sample came", "record", "-o", "none", "--job=7",
                     "--duration=0.1", "--", TARGET)
        for bad in ("-1", "x", "18446744073709551616"):
            self.refuses("give an object id", "record", "-o", "bad", f"--job={bad}", "--", TARGET)

    def test_ctrl_c_leaves_a_recording_and_a_summary(self) -> None:
        record = self.start(PIPECHECK, "record", "-o", "run", "--", TARGET)
        self.wait_for_bytes("run.target.bin", b"end_of_life")
        record.send_signal(signal.SIGINT)
        self.assertIn("run.target.bin", record.communicate()[0])
        self.assertEqual(record.returncode, 0)
        self.call("lint", "--strict", "run.target.bin", "--host", "run.host.bin")

    def test_a_crash_is_told_and_loses_nothing(self) -> None:
        script = '"$0" & until grep -qs end_of_life run.target.bin; do :; done; kill -SEGV $$'
        text = self.text("record", "-o", "run", "--", "sh", "-c", script, TARGET, status=1)
        self.assertIn("died of SIGSEGV", text)
        self.assertIn("end_of_life", self.text("dump", "run.target.bin"))

    def test_a_file_that_cannot_grow_ends_the_recording(self) -> None:
        done = subprocess.run(["prlimit", "--fsize=9000", PIPECHECK, "record", "-o", "run", "--",
                               TARGET], cwd=self.folder, capture_output=True, check=False)
        self.assertEqual(done.returncode, 2)
        self.assertIn(b"Can't write run.target.bin: File too large", done.stderr)
        self.assertIn("counter_directory", [p["type"] for p in self.packets("run.target.bin")])

    def test_a_target_that_makes_no_sense_is_recorded_all_the_same(self) -> None:
        text = self.text("record", "-o", "run", "--duration=0.3", "--",
                         *tiny("target", "bad-magic"), status=1)
        self.assertIn("no valid metadata", text)
        self.assertEqual((self.folder / "run.target.bin").stat().st_size, 68)

    def test_each_target_gets_its_own_files(self) -> None:
        record = self.start(PIPECHECK, "record", "-o", "run", "--", "sh", "-c",
                            '"$0" & "$0" --big-endian', TARGET)
        for name in ("run", "run.2"):
            self.wait_for_bytes(f"{name}.target.bin", b"end_of_life")
        record.terminate()
        self.assertEqual(record.communicate()[0].count("Inferences:"), 2)

    def test_waits_for_a_target_that_someone_else_starts(self) -> None:
        record = self.start(PIPECHECK, "record", "-o", "run", "--endpoint", "./socket")
        target = self.start(TARGET, endpoint="./socket")
        self.wait_for_bytes("run.host.bin", SELECTION)
        target.terminate()
        self.assertIn("pipecheck-target, pid", record.communicate()[0])
        self.assertEqual(record.returncode, 0)

    def test_names_from_the_target_stay_text(self) -> None:
        trace = (REAL / "armnn-20.08-file-only.target.bin").read_bytes()
        for name, odd in ((b"=SUM(A1)", b"\x1b[2J\r\xff\n!"), (b"Armnn", b"\x1b]0;x"),
                          (b"Inferences run", b"\x1b[31mInference")):
            trace = trace.replace(name, odd)
        record = self.start(PIPECHECK, "record", "-o", "run", "--endpoint", "./socket")
        with socket.socket(socket.AF_UNIX) as target:
            self.wait_until(lambda: target.connect_ex(str(self.folder / "socket")) == 0)
            target.sendall(trace)
            self.wait_for_bytes("run.target.bin", trace)
        text = record.communicate()[0]
        for shown in (r"\x1b[2J", r"\x1b]0;x", r"\x1b[31mInference"):
            self.assertIn(shown, text)
        self.assertTrue(text.replace("\n", "").isprintable(), text)

    def test_keeps_an_earlier_recording(self) -> None:
        precious = bytes.fromhex("0000030000000000")
        earlier = self.file("run.host.bin", precious)
        self.refuses("run.host.bin exists", "record", "-o", "run", "--", TARGET)
        self.refuses("before it connected", "record", "-o", "run", "--force", "--", "true")
        self.assertEqual(earlier.read_bytes(), precious)
        self.call("record", "-o", "run", "--force", "--duration=0.3", "--", TARGET)
        self.assertEqual(self.packets(earlier)[0]["type"], "acknowledgement")

    def test_a_recording_is_replaced_as_a_whole(self) -> None:
        self.call("record", "-o", "run", "--", *CROWD, "in-turn", "4")
        self.file("run.jsonl", b'{"type": "metadata", "time_ns": 1}\n')
        other = self.file("run.x.target.bin", b"precious")
        for name in ("run", "run.2"):
            for side in ("target", "host"):
                (self.folder / f"{name}.{side}.bin").rename(self.folder / f"{name}.{side}.kept")
        self.refuses("is in the way", "record", "-fo", "run", "--", "touch", "ran")
        (self.folder / "run.2.host.kept").rename(self.folder / "run.2.host.bin")
        self.refuses("run.2.host.bin exists", "record", "-o", "run", "--", "touch", "ran")
        self.call("record", "-fo", "run", "--", *CROWD, "in-turn", "1")
        left = {path.name for path in self.folder.iterdir() if path.suffix != ".kept"}
        self.assertEqual(left, {"run.target.bin", "run.host.bin", other.name})

    def test_a_crash_while_shutting_down_is_a_failure(self) -> None:
        crashes = """trap 'kill -SEGV $$' TERM; "$0" & while :; do wait; done"""
        gives_up = """trap 'exit 3' TERM; "$0" & while :; do wait; done"""
        record = ("record", "-fo", "run", "--duration=0.1", "--", "sh", "-c")
        self.assertIn("While it was shutting down, the program died of SIGSEGV",
                      self.text(*record, crashes, TARGET, status=1))
        self.call(*record, gives_up, TARGET)

    def test_a_target_that_dies_of_the_hang_up_is_named(self) -> None:
        for quirk, status in (("dies-on-hang-up", 1), ("", 0)):
            record = self.start(PIPECHECK, "record", "-fo", "run", "--endpoint=./socket",
                                "--duration=1", "--timeout-scale=4")
            self.wait_until((self.folder / "socket").exists)
            target = self.start(*tiny("target", quirk), endpoint="./socket")
            text = record.communicate()[0]
            self.assertEqual(record.returncode, status, text)
            self.assertEqual(f"pid {target.pid}, died of SIGABRT when pipecheck hung up" in text,
                             status == 1, text)

    def test_only_an_end_that_the_user_chose_may_come_inside_a_packet(self) -> None:
        trace = (REAL / "armnn-20.08-file-only.target.bin").read_bytes()
        for ended_by_user in (True, False):
            name = f"run{ended_by_user}"
            record = self.start(PIPECHECK, "record", "-o", name, "--endpoint=./socket")
            with socket.socket(socket.AF_UNIX) as target:
                self.wait_until(lambda: target.connect_ex(str(self.folder / "socket")) == 0)
                target.sendall(trace + b"\0\0\1")
                self.wait_for_bytes(f"{name}.target.bin", trace + b"\0\0\1")
                if ended_by_user:
                    record.terminate()
                    record.wait()
            text = record.communicate()[0]
            self.assertEqual(record.returncode, 0 if ended_by_user else 1, text)
            self.assertEqual((self.folder / f"{name}.target.bin").read_bytes() == trace,
                             ended_by_user)

    def test_the_startup_timeout_holds_without_a_program(self) -> None:
        self.refuses("No target came in 0.1 s", "record", "-o", "run", "--endpoint=./socket",
                     "--startup-timeout=0.1")

    def test_a_terminal_shows_a_live_table_and_is_left_as_it_was(self) -> None:
        screen, terminal = pty.openpty()
        self.addCleanup(os.close, screen)
        termios.tcsetwinsize(terminal, (30, 100))
        with subprocess.Popen([PIPECHECK, "record", "-o", "run", "--", TARGET], cwd=self.folder,
                              stdout=subprocess.DEVNULL, stderr=terminal,
                              env={**os.environ, "TERM": "xterm"}) as record:
            os.close(terminal)
            shown = b""
            while not re.search(rb"  \w+ +\d+ +\d+\.\d +\d+\.\d+ ms  \w+ \d+%", shown):
                shown += os.read(screen, 4096)
            record.send_signal(signal.SIGINT)
            with contextlib.suppress(OSError):
                while more := os.read(screen, 4096):
                    shown += more
        self.assertIn(b"No loss seen", shown)
        self.assertIn(b"\x1b[1;20r", shown)
        self.assertTrue(shown.endswith(b"\x1b[r\x1b8\x1b[J"), shown[-100:])
        self.assertEqual(record.returncode, 0)

    def test_bad_usage(self) -> None:
        self.refuses("--output is required", "record", "--", TARGET)
        self.refuses("after --", "record", "-o", "run", TARGET)
        self.refuses("cannot write absent/run", "record", "-o", "absent/run", "--", TARGET)
        self.refuses("--duration nan", "record", "-o", "run", "--duration=nan", "--", TARGET)
        self.refuses('has no user "no one"', "record", "-o", "run", "--peer-user=no one")
        self.refuses("capture period", "record", "-o", "run", "--period-us=0", "--", TARGET)
