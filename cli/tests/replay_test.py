"""pipecheck replay."""

import json
import struct

from programs import (ARMNN, HOST, TARGET, ProgramTest, finding, needs_armnn,
                      needs_armnn_that_aborts, tiny)
from support import REAL, Json, json_lines, with_status

GATOR = REAL / "armnn-20.08-gator-9.7.2.host.bin"
ACK: Json = {"type": "acknowledgement"}
ACTIVATE: Json = {"type": "activate_timeline"}
SPLIT: Json = {"type": "directory_request", "time_ns": "1000000",
               "splits": [{"offset": 4, "time_ns": "2000000"}]}
HANG_UP: Json = {"type": "hang_up", "sender": "host", "time_ns": "50000000"}


class Replay(ProgramTest):
    def against(self, quirk: str, *lines: Json) -> Json:
        return self.report("replay", "-", "--timeout-scale=0.4", "--startup-timeout=100", "--",
                           *tiny("target", quirk), stdin=json_lines(*lines))

    def test_the_reference_programs_take_real_recordings(self) -> None:
        for trace, program, rule in ((GATOR, TARGET, "selection.echo-matches"),
                                     (REAL / "armnn-23.08.target.bin", HOST, "host.acknowledges")):
            report = self.report("replay", "--strict", trace, "--", program)
            self.assertEqual(report["exit_code"], 0)
            self.assertIn(rule, with_status(report, "pass"))

    @needs_armnn
    def test_arm_nn_takes_whole_commands(self) -> None:
        self.call("replay", GATOR, "--", ARMNN)

    @needs_armnn_that_aborts
    def test_arm_nn_dies_of_a_split_command(self) -> None:
        report = self.report("replay", "-", "--", ARMNN, stdin=json_lines(ACK, SPLIT))
        self.assertEqual(with_status(report, "fail"), ["framing.split-header"])
        self.assertIn("SIGABRT", finding(report, "framing.split-header")["actual"])
        self.assertNotIn("notes", report["outcomes"][0])
        self.assertIn("terminate called", report["outcomes"][0]["stderr"])
        saved = self.file("report.json", json.dumps(report).encode())
        self.call("replay", saved, "--case", "framing.split-header", "--", ARMNN, status=1)
        self.call("replay", saved, "--case", "framing.split-header", "--", TARGET)

    @needs_armnn
    def test_a_case_that_it_cannot_judge_is_not_passed(self) -> None:
        self.call("target", "--filter=select-job", "--json=report.json", "--", ARMNN)
        self.assertIn("job.selection-echoed",
                      with_status(self.report("replay", "report.json", "--", ARMNN), "warn"))
        self.refuses("job.selection-echoed, which this replay could not judge",
                     "replay", "report.json", "--", *tiny("target"))

    def test_each_fault_breaks_its_own_rule_only(self) -> None:
        select = {"type": "periodic_selection", "sender": "host", "period_us": 10000, "uids": []}
        for quirk, line, rule, actual in (
                ("dies-on-split", SPLIT, "framing.split-header", "died of SIGABRT"),
                ("dies-on-hang-up", HANG_UP, "session.hang-up-survived", "died of SIGABRT"),
                ("hangs", ACTIVATE, "directory.on-request", "within 2 s"),
                ("hangs-up", ACTIVATE, "session.stays-up", "closed the connection"),
                ("no-echo", select, "selection.echoed", "within 2 s"),
                ("sends-nonsense", ACTIVATE, "framing.known-type", "9/0")):
            with self.subTest(quirk):
                self.assertEqual(self.against("", ACK, line)["exit_code"], 0)
                report = self.against(quirk, ACK, line)
                self.assertEqual(with_status(report, "fail"), [rule])
                self.assertIn(actual, finding(report, rule)["actual"])

    def test_a_target_may_close_on_a_malformed_command(self) -> None:
        trace = self.file("odd.bin", struct.pack("<4IB", 1 << 16, 0, 4 << 16, 1, 0))
        self.assertIn("closed the connection, as it may",
                      self.text("replay", trace, "--", *tiny("target")))

    def test_uids_that_look_like_a_header_are_not_held_against_the_target(self) -> None:
        select = {"type": "periodic_selection", "sender": "host", "period_us": 10000, "uids": [1]}
        unknown = {"type": "raw", "sender": "host", "family": 2, "id": 0, "hex": ""}
        self.call("replay", "-", "--strict", "--", TARGET,
                  stdin=json_lines(ACK, {**select, "period_us": 0, "uids": [4, 2, 5]}, unknown,
                                   select))

    def test_keeps_pauses_and_write_boundaries(self) -> None:
        report = self.against("sends-nonsense", {**ACK, "time_ns": "0"},
                              {**ACTIVATE, "time_ns": "0", "joined": True},
                              {**SPLIT, "splits": [{"offset": 3, "time_ns": "301000000"}]})
        writes = [each for each in finding(report, "framing.known-type")["conversation"]
                  if each["sender"] == "host"]
        self.assertEqual([len(each["hex"]) // 2 for each in writes], [16, 3, 5, 8])
        self.assertGreaterEqual(int(writes[2]["time_ns"]) - int(writes[1]["time_ns"]), 300_000_000)

    def test_faults_of_a_host(self) -> None:
        trace = REAL / "armnn-23.08.target.bin"
        self.call("replay", trace, "--", *tiny("host"))
        for quirk, text in (("dies-on-capture", "died of SIGABRT"),
                            ("hangs-up", "closed the connection"),
                            ("selects-first", "host.acknowledges-first")):
            self.assertIn(text, self.text("replay", trace, "--", *tiny("host", quirk), status=1))

    def test_a_known_failure_is_accepted_whether_it_shows_or_not(self) -> None:
        known = self.file("known.txt", b"framing.split-header\n")
        for quirk in ("dies-on-split", ""):
            self.call("replay", "-", "--known-failures", known, "--", *tiny("target", quirk),
                      stdin=json_lines(ACK, SPLIT))

    def test_no_verdict(self) -> None:
        self.refuses("big-endian, and the recording is not", "replay", GATOR, "--", TARGET,
                     "--big-endian")
        self.refuses("nothing that a target sent", "replay", GATOR, "--against=host", "--", HOST)
        self.refuses("--case is for a JSON report", "replay", GATOR, "--case=x", "--", TARGET)
        self.refuses("it is empty", "replay", "-", "--", TARGET)
        self.refuses("before it connected", "replay", GATOR, "--", "true")
        report = json.dumps(self.against("dies-on-split", ACK, SPLIT)).encode()
        self.refuses("with --case: trace", "replay", "-", "--case=x", "--", TARGET, stdin=report)
