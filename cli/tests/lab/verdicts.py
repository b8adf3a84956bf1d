"""No rule changes its verdict from run to run, on a quiet machine or a busy one."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lab_support import LabTest, policy_for, say, verdicts
from programs import ARMNN, HOST, TARGET
from support import Json

RUNS = int(os.environ.get("RUNS", 50))
PROGRAMS = [TARGET, HOST] + ([ARMNN] if ARMNN.exists() else [])


class Verdicts(LabTest):
    def certify(self, program: Path) -> Json:
        adapter = () if program == ARMNN else ("--adapter",)
        return self.report("host" if program == HOST else "target", *policy_for(program), *adapter,
                           "--", program, *adapter)

    def test_every_run_agrees_with_the_first(self) -> None:
        first: dict[Path, dict[str, str]] = {}

        def compare(run: int, program: Path, report: Json) -> None:
            expected = first.setdefault(program, verdicts(report))
            self.same_verdicts(f"{program.name}-{run}", report, expected)

        for run in range(RUNS // 2):
            for program in PROGRAMS:
                compare(run, program, self.certify(program))
        say(f"{RUNS // 2} runs each of {', '.join(each.name for each in PROGRAMS)}, one at a time")

        for core in os.sched_getaffinity(0):
            self.start("taskset", "--cpu-list", str(core), "sh", "-c", "while :; do :; done")
        with ThreadPoolExecutor(len(PROGRAMS)) as pool:
            for run in range(RUNS // 2, RUNS):
                for program, report in zip(PROGRAMS, pool.map(self.certify, PROGRAMS)):
                    compare(run, program, report)
        say(f"{RUNS - RUNS // 2} more, side by side, with a busy loop on each core")
