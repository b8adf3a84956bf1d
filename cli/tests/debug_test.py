"""From a failure to its cause: logs, the foreground, and what a finding says."""

import os
import pty
import re
import subprocess
from xml.etree import ElementTree

from programs import TARGET, ProgramTest, finding, tiny
from support import PIPECHECK, REAL, ROOT, json_lines, with_status


class Debugging(ProgramTest):
    def test_logs_keep_each_cases_output_and_trace(self) -> None:
        (self.folder / "logs").mkdir()
        stale = self.file("logs/handshake.2.stderr", b"old")
        self.file("logs/handshake.stderr", b"old")
        self.call("target", "--log-dir", "logs", "--filter", "handshake", "--filter",
                  "directory-request", "--", *tiny("target", "talks"))
        self.assertEqual((self.folder / "logs/handshake.stdout").read_text(), "out 1\nout 3\n")
        self.assertEqual((self.folder / "logs/handshake.stderr").read_text(), "err 1\nerr 3\n")
        self.assertEqual([each["type"] for each in self.packets("logs/handshake.jsonl")][:3],
                         ["metadata", "acknowledgement", "counter_directory"])
        self.assertTrue((self.folder / "logs/directory-request.jsonl").exists())
        self.assertFalse(stale.exists())

    def test_logs_keep_an_adapters_lines_and_a_failed_start(self) -> None:
        self.call("target", "--log-dir=a/b", "--adapter", "--filter=values-delta", "--",
                  TARGET, "--adapter")
        self.assertIn('"supports"', (self.folder / "a/b/values-delta.stdout").read_text())
        self.call("target", "--log-dir=a/b", "--", "sh", "-c", "echo no device", status=2)
        self.assertEqual((self.folder / "a/b/start-up.stdout").read_text(), "no device\n")

    def test_the_foreground_has_the_terminal_and_no_time_limit(self) -> None:
        ours, its = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, its)
        script = 'read line </dev/tty && [ -t 1 ] && sleep 0.5 && echo "$line" >seen && exec "$0"'
        os.write(ours, b"run\n")
        done = subprocess.run(
            ["setsid", "--ctty", "--wait", PIPECHECK, "target", "--foreground", "--startup-timeout",
             "0.01", "--timeout-scale=0.01", "--filter=handshake", "--",
             "sh", "-c", script, TARGET],
            stdin=its, stdout=its, stderr=its, cwd=self.folder, check=False)
        self.assertEqual(done.returncode, 0, os.read(ours, 9999))
        self.assertEqual((self.folder / "seen").read_text(), "run\n")
        self.refuses("--foreground runs one case", "target", "--foreground", "--", TARGET)

    def test_exclude_leaves_out_cases_and_rules_and_says_so(self) -> None:
        report = self.report("target", "--filter", "stop-*", "--exclude", "stop-[nu]*",
                             "--exclude", "capture.rate", "--exclude", "capture.clock",
                             "--", TARGET)
        self.assertEqual([each["case"] for each in report["outcomes"]],
                         ["stop-empty-body", "stop-period-zero"])
        self.assertNotIn("capture.clock", [rule["id"] for rule in report["rules"]])
        self.assertIn("(partial", report["summary"])
        self.refuses("--exclude no matches no case", "target", "--exclude", "no", "--", TARGET)
        self.refuses("leaves no case", "target", "--exclude", "*", "--", TARGET)

    def test_a_finding_tells_only_what_happened(self) -> None:
        report = self.report("target", "--filter", "split-header", "--",
                             *tiny("target", "dies-on-split"))
        self.assertEqual(finding(report, "framing.split-header")["context"],
                         "Sent only the first 4 of a packet's bytes in one write.")
        self.call("target", "--filter", "hang-up", "--json", "a.json", "--",
                  *tiny("target", "dies-on-hang-up"), status=1)
        text = self.text("report", "a.json", status=1)
        self.assertRegex(text, r"At: the host's hang-up, after \d+ bytes")
        self.assertIn("Usual cause: A write to the closed socket", text)
        self.assertIn("<mark>The host closed the connection.</mark>",
                      self.text("report", "a.json", "--html", "-", status=1))

    def test_a_cut_is_blamed_and_not_the_packet_that_had_it(self) -> None:
        acknowledgement, unknown = "0000010000000000", "0000630000000000"
        trace = self.file("host.jsonl", json_lines(*(
            {"sender": "host", "type": "bytes", "hex": part, "time_ns": 5_000_000 * number}
            for number, part in enumerate((acknowledgement, unknown[:8], unknown[8:])))))
        report = self.report("replay", trace, "--", *tiny("target", "dies-late-on-split"))
        self.assertEqual(with_status(report, "fail"), ["framing.split-header"])

    def test_every_rule_links_to_a_part_of_the_specification(self) -> None:
        headings = re.findall(r"^#+ (.*)", (ROOT / "docs/specification.md").read_text(), re.M)
        anchors = {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}
        for line in self.text("rules").splitlines():
            link = self.text("rules", line.split()[0]).split("specification.md#")[1]
            self.assertIn(link.strip(), anchors, line)

    def test_junit_has_the_details_in_each_rules_own_element(self) -> None:
        known = self.file("known.txt", b"metadata.empty-string-offset\n")
        words = ("lint", REAL / "armnn-20.02.target.bin", "--known-failures", known)
        report = self.report(*words, "--junit", "a.xml")
        tests = {each.get("name"): each for each in ElementTree.parse(self.folder / "a.xml").iter()}
        for status, tag in (("fail", "failure"), ("warn", "skipped"), ("known", "skipped")):
            element = tests[with_status(report, status)[0]][0]
            self.assertEqual(element.tag, tag)
            self.assertRegex(str(element.text), r"Expected (.*\n)+Repeat: ")
            self.assertIn("Expected ", element.attrib["message"])
