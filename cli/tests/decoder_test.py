"""pipecheck decoder. Its rules are put to the test in conformance/mutants/decoders."""

import shlex
import sys

from support import GOLDEN, PIPECHECK, ROOT, CommandTest, with_status

MUTANT = (sys.executable, "-SB", str(ROOT / "conformance/mutants/decoders/mutants.py"))


class Decoder(CommandTest):
    def test_dump_is_a_decoder(self) -> None:
        report = self.report("decoder", "--strict", "--require", "decoder.*", "--timeout-scale=6",
                             "--", PIPECHECK, "dump", "--format", "jsonl", "-")
        self.assertEqual(report["exit_code"], 0)
        self.assertEqual(len(report["outcomes"]), len(self.text("decoder", "--list").splitlines()))

    def test_shows_the_first_field_that_differs_and_how_to_repeat_it(self) -> None:
        text = self.text("decoder", "--filter", "valid-session", "--", *MUTANT,
                         "SwapsDeviceAndSet", status=1)
        self.assertIn("categories[0].counters[1].device to be 2565", text)
        repeat = shlex.split(text.split("Repeat: pipecheck ")[1].splitlines()[0])
        self.assertEqual(with_status(self.report(*repeat), "fail"), ["decoder.counter-directory"])

    def test_a_known_failure_may_name_a_trace(self) -> None:
        known = self.file("known.txt", b"decoder.counter-directory valid-session\n")
        self.call("decoder", "--filter", "valid-session", "--known-failures", known, "--",
                  *MUTANT, "SwapsDeviceAndSet")

    def test_a_program_that_prints_nothing_fails(self) -> None:
        self.call("decoder", "--filter", "valid-session", "--", "true", status=1)

    def test_bad_usage_gets_no_verdict(self) -> None:
        self.refuses("after --", "decoder", GOLDEN / "tools/decoder.py")
        self.refuses("matches no case or rule", "decoder", "--filter", "nothing", "--", "true")
        self.refuses("./absent", "decoder", "--", "./absent")
