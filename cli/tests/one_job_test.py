"""With one job, a case goes on with the last one's process."""

from pathlib import Path

from programs import HOST, TARGET, ProgramTest, finding, tiny
from support import Json, with_status

PLAIN = ("--filter=directory-request", "--filter=joined-commands", "--filter=stop-*")


class OneJob(ProgramTest):
    def run_counted(self, side: str, options: tuple[str, ...],
                    *program: str | Path) -> tuple[Json, int]:
        """The report, and how often the program was started."""
        starts = self.file("starts", b"")
        report = self.report(side, "--jobs=1", "--endpoint=@" + self.folder.name, *options, "--",
                             "sh", "-c", 'echo >>starts; exec "$@"', "sh", *program)
        return report, len(starts.read_text())

    def test_plain_cases_share_a_session(self) -> None:
        report, starts = self.run_counted("target", (*PLAIN, "--filter=timeline*", "--strict"),
                                          TARGET)
        self.assertEqual((report["exit_code"], starts), (0, 1), report["summary"])
        self.assertLessEqual({"selection.stops", "timeline.activation-resends"},
                             set(with_status(report, "pass")))

    def test_the_next_connection_follows_a_malformed_command(self) -> None:
        report, starts = self.run_counted("target", ("--filter=malformed-*", "--strict"), TARGET)
        self.assertEqual((report["exit_code"], starts), (0, 1), report["summary"])

    def test_a_handshake_gets_a_new_process(self) -> None:
        report, starts = self.run_counted(
            "target", ("--filter=handshake", "--filter=split-acknowledgement",
                       "--filter=joined-acknowledgement"), TARGET)
        self.assertEqual((report["exit_code"], starts), (0, 3), report["summary"])

    def test_a_host_serves_case_after_case(self) -> None:
        report, starts = self.run_counted("host", ("--filter=host-directory-*", "--strict"), HOST)
        self.assertEqual((report["exit_code"], starts), (0, 1), report["summary"])

    def test_a_finding_is_that_of_a_new_process(self) -> None:
        options = (*PLAIN, "--filter=split-header", "--filter=unknown-packets", "--filter=order-1")
        report, _ = self.run_counted("target", options, *tiny("target", "dies-on-split"))
        self.assertEqual(list(with_status(report, "fail")), ["framing.split-header"])
        self.assertIn("--filter split-header", finding(report, "framing.split-header")["repeat"])

    def test_a_crash_that_needs_the_earlier_cases_is_not_lost(self) -> None:
        report, _ = self.run_counted("target", PLAIN, *tiny("target", "wears-out"))
        crash = finding(report, "session.stays-up")
        self.assertEqual(report["exit_code"], 1)
        self.assertIn("after other cases", crash["hint"])
        self.assertIn("--jobs=1", crash["repeat"])

    def test_a_sanitizers_report_is_not_lost(self) -> None:
        report, _ = self.run_counted("target", PLAIN, *tiny("target", "reports"))
        self.assertIn("signed integer overflow",
                      finding(report, "session.no-sanitizer-report")["sanitizer"])

    def test_a_device_that_is_opened_after_connecting_is_noticed(self) -> None:
        report = self.report("target", *PLAIN, "--", *tiny("target", "owns-a-device"))
        self.assertEqual(report["exit_code"], 0, report["summary"])
        self.assertIn("can't run at once", str(report))
