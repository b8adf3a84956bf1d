"""pipecheck target --attach, and pipecheck host --attach."""

import os
import shlex
import shutil
import socket
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import HOST, TARGET, ProgramTest, finding, tiny
from support import ROOT, Json, long_test, with_status

RESTART = ROOT / "examples/lab/restart"


def only(*cases: str) -> list[str]:
    return [word for case in cases for word in ("--filter", case)]


def why_skipped(report: Json, rule: str) -> str:
    return str(next(each for each in report["rules"] if each["id"] == rule)["skip_reason"])


class AttachTest(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        self.endpoint = str(self.folder / "socket")
        self.addCleanup(subprocess.check_call, [RESTART, self.folder / "service"])

    def use_tcp(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.endpoint = f"tcp:127.0.0.1:{free.getsockname()[1]}"

    def restarting(self, *command: str | Path) -> tuple[str, str]:
        return "--restart", shlex.join(map(str, (RESTART, "service", *command)))

    def attach(self, side: str, *words: str) -> Json:
        return self.report(side, "--attach", "--strict", "--endpoint", self.endpoint, *words)


@long_test
class WithRestarts(AttachTest):
    def test_each_case_gets_a_fresh_program_and_one_is_left_running(self) -> None:
        logged = ("sh", "-c", 'echo $$ >>pids; exec "$0"', TARGET)
        report = self.attach("target", *self.restarting(*logged), *only("handshake", "split-body"))
        self.assertEqual(report["exit_code"], 0)
        self.assertIn("framing.split-body", with_status(report, "pass"))
        self.wait_until(lambda: len((self.folder / "pids").read_text().split()) == 3)

    def test_a_crash_is_found_and_can_be_repeated(self) -> None:
        report = self.attach("target", *self.restarting(*tiny("target", "dies-on-split")),
                             *only("handshake", "split-header"))
        self.assertEqual(with_status(report, "fail"), ["framing.split-header"])
        repeat = shlex.split(finding(report, "framing.split-header")["repeat"])
        self.assertEqual(with_status(self.report(*repeat[1:]), "fail"), ["framing.split-header"])

    def test_a_program_that_finishes_has_not_crashed(self) -> None:
        report = self.attach("target", *self.restarting("timeout", "1.5", TARGET), *only("session"))
        self.assertEqual(with_status(report, "fail"), [])
        # Only a recent kernel tells how a process ended that is not our child.
        self.assertRegex(why_skipped(report, "session.stays-up"),
                         "crashed or had finished|ended before the case was over")

    def test_a_host_is_judged(self) -> None:
        report = self.attach("host", *self.restarting(HOST), *only("host-greedy-target"))
        self.assertEqual(report["exit_code"], 0)
        self.endpoint = f"@{self.folder}"  # This one can't replace a socket file.
        report = self.attach("host", *self.restarting(*tiny("host", "selects-first")),
                             *only("host.acknowledges-first"))
        self.assertEqual(with_status(report, "fail"), ["host.acknowledges-first"])

    def test_over_tcp_the_clock_is_not_judged(self) -> None:
        self.use_tcp()
        report = self.attach("target", *self.restarting(TARGET), *only("hang-up", "capture.clock"))
        self.assertRegex(report["errors"][0], "--filter capture.clock was not tested")
        self.assertIn("session.hang-up-survived", with_status(report, "pass"))
        self.assertIn("this machine's clock", why_skipped(report, "capture.clock"))

    def test_a_command_that_does_not_restart_gets_no_verdict(self) -> None:
        attach = ("target", "--attach", "--endpoint", self.endpoint, "--startup-timeout")
        self.refuses("exited with status 3. It said: no such unit", *attach, "60",
                     "--restart", "echo no such unit; exit 3")
        self.refuses("in the background", *attach, "0.2", "--restart", "sleep 600")
        self.refuses("Does the restart command start one?", *attach, "3", "--restart", "true")


@long_test
class WithoutRestarts(AttachTest):
    def test_harmful_cases_are_opt_in(self) -> None:
        target = self.start(TARGET, endpoint=self.endpoint)
        cases = only("split-body", "handshake", "directory-request")
        report = self.attach("target", *cases)
        self.assertIn("directory.on-request", with_status(report, "pass"))
        self.assertIn("--allow-harmful", why_skipped(report, "framing.split-body"))
        report = self.attach("target", "--allow-harmful", *cases)
        self.assertIn("framing.split-body", with_status(report, "pass"))
        self.assertIsNone(target.poll())

    def test_a_single_connection_goes_to_a_harmless_case(self) -> None:
        once = 'until [ -S "$PIPECHECK_ENDPOINT" ]; do sleep 0.01; done; exec "$@"'
        self.start("sh", "-c", once, "sh", *tiny("target", "dies-on-split"), endpoint=self.endpoint)
        report = self.attach("target", "--allow-harmful", "--startup-timeout=5",
                             *only("split-header", "handshake"))
        self.assertRegex(report["errors"][0], "--filter split-header was not tested")
        self.assertIn("handshake.directory-follows", with_status(report, "pass"))
        self.assertIn("no further connection", why_skipped(report, "framing.split-header"))

    def test_a_single_connection_gets_every_safe_walk_and_is_called_partial(self) -> None:
        once = 'until [ -S "$PIPECHECK_ENDPOINT" ]; do sleep 0.01; done; exec "$@"'
        self.start("sh", "-c", once, "sh", *tiny("target"), endpoint=self.endpoint)
        report = self.attach("target", "--startup-timeout=5",
                             *only("handshake", "directory-request", "joined-*"))
        self.assertLessEqual({"directory.on-request", "framing.joined-commands"},
                             set(with_status(report, "pass")))
        self.assertIn("(partial: 3 of 4 cases ran to their end)", report["summary"])

    def test_a_target_that_is_killed_gets_no_verdict(self) -> None:
        once = 'until [ -S "$PIPECHECK_ENDPOINT" ]; do sleep 0.01; done; exec "$@"'
        target = self.start("sh", "-c", once, "sh", *tiny("target", "talks"),
                            endpoint=self.endpoint)
        with ThreadPoolExecutor() as pool:
            run = pool.submit(self.attach, "target", *only("session-idle", "session-quiet"))
            assert target.stdout is not None
            target.stdout.readline()
            target.kill()
        self.assertEqual(run.result()["exit_code"], 2)
        self.assertIn("went away", run.result()["errors"][0])

    def test_a_running_host_is_judged_and_stays(self) -> None:
        host = self.start(HOST, "--quiet", endpoint=self.endpoint)
        report = self.attach("host", *only("host.acknowledges"))
        self.assertEqual(with_status(report, "pass"), ["host.acknowledges"])
        self.assertIsNone(host.poll())

    def test_a_tunnel_to_a_host_that_is_not_up_yet_is_no_hang_up(self) -> None:
        with ThreadPoolExecutor() as pool:
            with socket.create_server(("127.0.0.1", 0)) as tunnel:
                tunnel.settimeout(60)
                self.endpoint = f"tcp:127.0.0.1:{tunnel.getsockname()[1]}"
                run = pool.submit(self.attach, "host", *only("host.acknowledges"))
                tunnel.accept()[0].close()
            self.start(HOST, "--quiet", endpoint=self.endpoint)
        self.assertEqual(with_status(run.result(), "pass"), ["host.acknowledges"])

    @unittest.skipUnless(os.geteuid() == 0, "only root can start a program as another user")
    def test_another_users_program_is_judged_only_if_that_user_is_named(self) -> None:
        self.endpoint = f"@{self.folder}"
        self.folder.chmod(0o755)
        for side, program, case in (("target", TARGET, "handshake"),
                                    ("host", HOST, "host-session")):
            running = self.start("setpriv", "--reuid=54321", shutil.copy(program, self.folder),
                                 endpoint=self.endpoint)
            self.assertEqual(self.attach(side, "--peer-user=54321", *only(case))["exit_code"], 0)
            self.assertIn("give --peer-user 54321",
                          self.attach(side, "--startup-timeout=5", *only(case))["errors"][0])
            running.kill()
            running.wait()

    def test_bad_usage_gets_no_verdict(self) -> None:
        attach = ("target", "--attach", "--endpoint", self.endpoint)
        self.refuses("nothing may follow --", *attach, "--", "true")
        self.refuses("--adapter", *attach, "--adapter")
        self.refuses("the command is empty", *attach, "--restart", "")
        self.refuses("requires --attach", "target", "--restart", "true", "--", "true")
        self.refuses("No target connected", *attach, "--startup-timeout=0.05")
