"""pipecheck compare. recording/compare tests its statistics."""

import json
import os
import shlex
import signal
import sys
from pathlib import Path
from unittest import mock

from programs import BIN, TARGET, ProgramTest, needs_armnn
from support import PIPECHECK, Json
from timelines import Program, steady

PLAY = (sys.executable, "-SB", str(Path(__file__).with_name("play_traces.py")))


class Compare(ProgramTest):
    def setUp(self) -> None:
        super().setUp()
        (self.folder / "tmp").mkdir()
        self.enterContext(mock.patch.dict(os.environ, TMPDIR=str(self.folder / "tmp")))
        self.addCleanup(lambda: self.assertEqual(list((self.folder / "tmp").iterdir()), []))

    def save(self, name: str, *milliseconds: float, runs: int = 3) -> None:
        trace = Program().run(["conv", "relu"], steady(*milliseconds, runs=runs)).trace()
        self.call("encode", "-", "-o", name, stdin=trace)

    def words(self, old: str, new: str, *options: str) -> list[str]:
        return ["compare", f"--endpoint={self.folder}/socket", "--time-limit=280", *options,
                "--baseline", f"{shlex.join(PLAY)} {old}", "--", *PLAY, *new.split()]

    def comparison(self) -> Json:
        result: Json = json.loads((self.folder / "c.json").read_text())["comparison"]
        return result

    def test_passes_as_soon_as_that_is_clear_and_takes_balanced_turns(self) -> None:
        for name in ("old", "new"):
            self.save(name, 1, 1)
        done = self.call(*self.words("old", "new", "--max-slowdown=10"))
        self.assertIn(b"PASS  network 1: the median changed by +0.0% (+0.0 to +0.0)", done.stdout)
        self.assertIn(b"4 pairs of runs, ", done.stderr)
        self.assertNotIn(b"own output", done.stdout + done.stderr)
        self.assertRegex((self.folder / "starts").read_text().replace("\n", " "),
                         "^(old new new old |new old old new ){4}$")

    def test_fails_names_the_layer_and_plots_both_sides(self) -> None:
        self.save("old", 1, 1)
        self.save("new", 1, 2)
        text = self.text(*self.words("old", "new", "--max-slowdown=10", "--json=c.json", "-o",
                                     "runs", "--html=c.html", "--markdown=c.md"), status=1)
        self.assertRegex(text, r"FAIL  network 1: .* \+50.0% .* grew most is relu, by 1.000 ms")
        self.assertRegex(text, r"before │█ +│\n  now    │ +█│\n +2.000 ms +3.000 ms")
        network, = self.comparison()["networks"]
        self.assertEqual([(layer["name"], layer["change"]) for layer in network["layers"]],
                         [("relu", "slower"), ("conv", "no clear change")])
        self.assertEqual((self.folder / "c.html").read_text().count('class="before"'), 8)
        self.assertIn("**FAIL** network 1", (self.folder / "c.md").read_text())

        olds, news = (sorted(self.folder.glob(f"runs/{side}-*.target.bin"))
                      for side in ("old", "new"))
        self.call("summary", *news, *(f"--baseline={path}" for path in olds), "--max-slowdown=10",
                  "--json=c.json", status=1)
        self.assertEqual(self.comparison()["networks"], [network])
        self.refuses("runs is not empty", *self.words("old", "new", "-o", "runs"))

    def test_both_programs_get_a_shell_or_neither_does(self) -> None:
        self.call("encode", "-", "-o", "none", stdin=Program().trace())
        for old in ("none", "'none'"):
            self.call(*self.words(old, "none"), status=2)
            parents = (self.folder / "parents").read_text().splitlines()
            self.assertEqual(parents, parents[:1] * 4)
            (self.folder / "parents").unlink()

    def test_a_program_that_runs_one_inference_can_be_compared(self) -> None:
        self.save("old", 2, 2, runs=1)
        self.save("new", 1, 1, runs=1)
        self.assertRegex(self.text(*self.words("old", "new")), r"network 1 .* -50.0% .* faster")

    def test_ctrl_c_tells_what_is_known(self) -> None:
        for name, time in (("old", 2), ("slow", 4), ("fast", 1)):
            self.save(name, time, time)
        compare = self.start(PIPECHECK, *self.words("old", "slow fast", "--max-slowdown=10"))
        assert compare.stdout
        next(line for line in compare.stdout if line.startswith("8 pairs"))
        compare.send_signal(signal.SIGINT)
        self.assertRegex(compare.stdout.read(), r"interrupted[\s\S]*UNKNOWN .* too noisy to tell")
        self.assertEqual(compare.wait(), 2)

    def test_a_program_that_never_ends_is_stopped_at_the_time_limit(self) -> None:
        self.refuses("give --duration", "compare", "--time-limit=0.5", "-o", "runs", "--baseline",
                     shlex.quote(str(TARGET)), "--", TARGET)
        self.assertEqual(list((self.folder / "runs").iterdir()), [])

    def test_a_run_that_fails_or_is_cut_ends_it_with_the_cause(self) -> None:
        self.save("old", 1, 1)
        self.file("cut", (self.folder / "old").read_bytes()[:-9])
        for old, new, cause in (("old; exit 3", "old", "status 3[\\s\\S]*The baseline could not"),
                                ("old", "cut", "incomplete[\\s\\S]*The new program could not")):
            self.assertRegex(self.call(*self.words(old, new), status=2).stderr.decode(), cause)

    def test_a_program_without_inferences_is_no_pass(self) -> None:
        self.call("encode", "-", "-o", "none", stdin=Program().trace())
        for options in ((), ("--max-slowdown=10",)):
            self.refuses("neither side has a whole", *self.words("none", "none", *options))

    def test_bad_usage(self) -> None:
        self.refuses("--baseline is required", "compare", "--", TARGET)
        self.refuses("--baseline is empty", "compare", "--baseline", " ", "--", TARGET)
        self.refuses("Give the program last", "compare", "--baseline", "./old", "50", "--", TARGET)
        self.refuses("Can't start", "compare", "--baseline", "true", "--", "./absent")
        self.refuses("--time-limit", "compare", "--time-limit=nan", "--baseline=a", "--", TARGET)

    @needs_armnn
    def test_real_arm_nn_with_a_layer_that_does_far_more_work(self) -> None:
        program = BIN / "armnn-networks"
        text = self.text("compare", "--max-slowdown=10", "--time-limit=280", "--baseline",
                         f"{shlex.quote(str(program))} 2 20", "--", program, "2", "20", "15",
                         status=1)
        self.assertRegex(text, "FAIL  network 1: .* grew most is blur")
