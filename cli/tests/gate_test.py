"""pipecheck summary --baseline: what is paired with what, and what a gate may claim."""

import json
from collections.abc import Sequence

from support import REAL, CommandTest, Json
from timelines import MS, Program, chain, recording, steady

UNNAMED = "<Unnamed>"


def one_layer(times: Sequence[float]) -> bytes:
    return Program().run(["conv"], [[int(time * MS)] for time in times]).trace()


def layers(*milliseconds: float) -> bytes:
    return Program().run("abcde"[:len(milliseconds)], steady(*milliseconds)).trace()


class GateTest(CommandTest):
    comparison: Json

    def gate(self, old: bytes | list[bytes], new: bytes | list[bytes], status: int,
             limit: str = "10") -> str:
        """Also leaves the comparison's JSON. No limit is given for an empty one."""
        olds, news = ([self.file(f"{name}{i}", trace)
                       for i, trace in enumerate(side if isinstance(side, list) else [side])]
                      for name, side in (("old", old), ("new", new)))
        text = self.text("summary", *news, *(f"--baseline={path}" for path in olds),
                         *([f"--max-slowdown={limit}"] if limit else []), "--json=s.json",
                         status=status)
        self.comparison = json.loads((self.folder / "s.json").read_text())["comparison"]
        return text

    def recorded(self, name: str, status: int) -> str:
        return self.gate(recording(f"{name}.old"), recording(f"{name}.new"), status, "20")

    def networks(self, *keys: str) -> list[tuple[object, ...]]:
        return [tuple(each[key] for key in keys) for each in self.comparison["networks"]]

    def layers(self, key: str) -> Json:
        return {each["name"]: each[key] for each in self.comparison["networks"][0]["layers"]}


class OneRunASide(GateTest):
    def test_names_the_layer_that_grew_while_the_rest_did_not(self) -> None:
        old, new = layers(8, 1, 1), layers(8, 3, 1)
        text = self.gate(old, new, 1)
        self.assertRegex(text, r"FAIL  network 1: .* \+20.0%, .* grew most is b, by 2.000 ms")
        self.assertRegex(text, r"b +1.001 ms +3.001 ms +\+199.8% +slower")
        self.assertEqual(self.networks("margin", "low", "high"), [(None, None, None)])
        self.assertIn("PASS", self.gate(old, new, 0, "21"))
        self.assertIn("faster", self.gate(new, old, 0, "0"))
        self.gate(old, layers(16, 12, 2), 1)

    def test_what_a_slower_machine_explains_is_unknown(self) -> None:
        for old, new in ((layers(1, 1, 1), layers(2, 2.3, 1.9)), (layers(1), layers(9))):
            self.assertRegex(self.gate(old, new, 2),
                             "UNKNOWN .* slower or busier .* pipecheck compare")
            self.assertEqual(self.networks("change"), [("can't tell",)])

    def test_a_busy_machine_lengthens_only_the_long_layers(self) -> None:
        def program(long: int, scatter: int) -> bytes:
            return Program().run("abc", [[long * MS + run % 3 * scatter, 9000, 9000]
                                         for run in range(30)]).trace()
        self.gate(program(20, 0), program(40, 4 * MS), 2)
        self.gate(program(20, 0), program(40, 0), 1)
        self.gate(program(20, 0), program(400, 4 * MS), 1)

    def test_a_faster_machine_hides_no_layer_that_grew(self) -> None:
        self.assertIn("faster machine", self.gate(layers(4, 4, 4), layers(2, 2, 8), 2))
        self.gate(layers(4, 4, 4), layers(2, 2, 2), 0)

    def test_two_real_runs_of_one_program_do_not_fail(self) -> None:
        self.assertNotIn("±", self.recorded("unchanged", 2))
        self.assertEqual(self.networks("gate", "change"), [("unknown", "can't tell")] * 2)
        self.assertEqual(set(self.layers("change").values()), {"can't tell"})

    def test_a_real_layer_that_became_much_slower_fails(self) -> None:
        self.assertRegex(self.recorded("zero-copy", 1), "FAIL .* grew most is blur")
        self.assertEqual(len(self.layers("change")), 6)
        self.assertEqual(self.layers("change")["extra0"], "new")

    def test_an_unknown_time_is_no_pass(self) -> None:
        self.assertRegex(self.recorded("async", 2), "UNKNOWN .* time is unknown.* asynchronous API")
        self.assertEqual(self.networks("median_ns", "percent"), [(None, None)])

    def test_no_percentage_is_made_of_no_time(self) -> None:
        self.assertIn("no measurable time", self.gate(one_layer([0] * 9), one_layer([1] * 9), 2))
        self.assertEqual((self.networks("percent"), self.layers("percent")),
                         ([(None,)], {"conv": None}))

    def test_a_queued_layer_is_not_blamed(self) -> None:
        old, new = (Program().load("abc", (), ["GpuAcc"] * 3).infer(steady(1, 1, last)).trace()
                    for last in (1, 9))
        self.gate(old, new, 2)
        self.assertEqual(set(self.layers("change").values()), {"only queued"})

    def test_without_a_limit_it_only_shows(self) -> None:
        self.gate(one_layer([1] * 9), one_layer([2] * 9), 0, "")
        self.assertEqual(self.networks("gate", "percent"), [(None, 100)])

    def test_a_slow_first_run_or_an_outlier_fails_nothing(self) -> None:
        self.assertIn("PASS", self.gate(one_layer([1] * 20), one_layer([90, 70] + [1] * 18), 0))

    def test_too_few_or_too_noisy_inferences_neither_pass_nor_fail(self) -> None:
        for runs in (1, 5):
            self.assertRegex(self.gate(one_layer([1] * 9), one_layer([1] * runs), 2),
                             rf"UNKNOWN .* too few to tell: 8 before and {runs - 1} now")
        noisy = one_layer([1, 2, 3] * 4)
        for new in (noisy, one_layer([1, 3, 4] * 4)):
            self.assertRegex(self.gate(noisy, new, 2), "UNKNOWN .* too noisy to tell")

    def test_refuses_bad_options(self) -> None:
        trace = REAL / "armnn-20.08-file-only.target.bin"
        self.refuses("--baseline", "summary", trace, "--max-slowdown", "5")
        for limit in ("-1", "nan", "5%", ""):
            self.refuses("--max-slowdown", "summary", trace, "--baseline", trace,
                         "--max-slowdown", limit)
        self.refuses("only once", "summary", "-", "--baseline", "-")
        old = self.file("old", trace.read_bytes())
        self.refuses("which this command reads", "summary", trace, "--baseline", old, "--json", old)


class SeveralRunsASide(GateTest):
    def runs(self, *milliseconds: float) -> list[bytes]:
        return [one_layer([each] * 9) for each in milliseconds]

    def test_enough_runs_give_a_range(self) -> None:
        old = self.runs(*[100] * 7)
        self.assertIn("+33.0% (+30.0 to +36.0)", self.gate(old, self.runs(*range(130, 137)), 1))
        self.assertEqual(self.networks("margin"), [(3,)])
        self.gate(old, self.runs(*range(100, 107)), 0)
        self.assertIn("too noisy", self.gate(old, self.runs(100, *[150] * 6), 2))

    def test_a_few_runs_must_agree(self) -> None:
        old = [layers(1, 1, 1)] * 3
        self.gate(old, old, 0)
        self.gate(old, [layers(1, 1, 5)] * 3, 1)
        self.assertIn("takes 7 a side", self.gate(old, [layers(1, 1, 5), *old[1:]], 2))

    def test_no_run_of_the_longer_side_is_left_out(self) -> None:
        self.gate(self.runs(4), self.runs(4, 4, 32), 2)
        self.assertAlmostEqual(self.comparison["networks"][0]["percent"], 100)


class Pairing(GateTest):
    def test_nothing_to_compare_is_no_pass(self) -> None:
        one = Program().run(["conv"], steady(1))
        both = Program().run(["conv"], steady(1)).run(["other"], steady(1)).trace()
        self.assertIn("has no match", self.gate(both, one.trace(), 2))
        self.assertIn("has no match", self.gate(both, Program().trace(), 2))
        self.assertIn("nothing was compared", self.gate(Program().trace(), both, 2))
        self.assertRegex(self.gate(one.trace(), both, 0), "network 2 .* new")

    def test_networks_are_paired_by_their_layers(self) -> None:
        old = Program().run("ab", steady(1, 1)).run("ac", steady(5, 5)).trace()
        self.gate(old, Program().run("ac", steady(5, 5)).run("ab", steady(1, 1)).trace(), 0)
        longer = Program().run("ab", steady(1, 1)).run("acd", steady(5, 5, 4)).trace()
        self.assertRegex(self.gate(old, longer, 1), "FAIL  network 2: .* new layer d takes 4.001")

    def test_the_names_of_an_input_and_an_output_pair_nothing(self) -> None:
        old, new = (Program().load(["input", name, "output"], chain(3)).infer(steady(1, 1, 1))
                    for name in "xy")
        self.assertIn("has no match", self.gate(old.trace(), new.trace(), 2))

    def test_of_twins_the_one_that_has_not_changed_keeps_its_partner(self) -> None:
        old, new = (Program().run(first, steady(9, 9, 0)).run("ab", steady(1, 1))
                    for first in ("ab", "abc"))
        self.gate(old.trace(), new.trace(), 0)
        self.assertEqual([round(each["percent"]) for each in self.comparison["networks"]], [0, 0])

    def test_programs_are_not_pooled_but_may_be_renamed(self) -> None:
        self.gate([recording("detector.old"), recording("wakeword.old")],
                  [recording("wakeword.new"), recording("detector.new")], 2, "20")
        self.assertEqual(self.networks("name", "percent", "gate"), [
            ("network 1 of wakeword", 0, "pass"), ("network 1 of detector", 100, "unknown")])
        program = Program().run("ab", steady(1, 1))
        self.gate(program.trace(process_name="app-1"), program.trace(process_name="app-2"), 0)

    def test_the_number_of_reloads_makes_no_difference(self) -> None:
        self.gate(recording("four-cores"), recording("four-cores-shorter"), 0, "")
        self.assertEqual(self.networks("name", "baseline_runs", "runs"),
                         [("mobilenet", 299, 149), ("kws", 99, 49)])

    def test_a_model_does_not_hide_behind_another_of_the_same_graph(self) -> None:
        old, new = (Program().run("ab", steady(1, 1, runs=100)).unload().run("ab", steady(big, big))
                    for big in (50, 100))
        self.gate(old.trace(), new.trace(), 2)
        self.assertAlmostEqual(self.comparison["networks"][0]["percent"], 41.4, 1)

    def test_a_layer_put_in_front_of_unnamed_ones_is_the_new_one(self) -> None:
        self.assertNotIn(UNNAMED, self.recorded("unnamed", 0))
        before = self.layers("baseline_median_ns")
        self.assertEqual([before[f"layer {number}"] for number in range(1, 8)],
                         [8783, None, 65266189, 30015, 15062, 14982, 9784])

    def test_unnamed_layers_of_one_graph_are_paired_by_place_whatever_their_times(self) -> None:
        old, new = (Program().load([UNNAMED] * 4, chain(4)).infer(steady(*times, runs=1) * 9)
                    for times in ((1, 9, 1, 1), (1, 1, 9, 1)))
        self.gate(old.trace(), new.trace(), 0)
        self.assertEqual(self.layers("change"), {"layer 1": "can't tell", "layer 2": "faster",
                                                 "layer 3": "slower", "layer 4": "can't tell"})

    def test_a_layer_put_into_one_branch_leaves_the_other_paired(self) -> None:
        # Declared level by level, as Arm NN does.
        old = Program().load([UNNAMED] * 6, [(0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (4, 5)])
        new = Program().load([UNNAMED] * 7,
                             [(0, 1), (0, 2), (1, 3), (2, 4), (3, 5), (5, 6), (4, 6)])
        self.gate(old.infer([[1000, 2000, 4000, 8000, 16000, 32000]] * 9).trace(),
                  new.infer([[1000, 100, 4000, 2000, 16000, 8000, 32000]] * 9).trace(), 0)
        self.assertCountEqual(self.layers("percent").values(), [None] + [0] * 6)
