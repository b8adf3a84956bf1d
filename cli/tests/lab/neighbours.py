"""Two runs at once never judge each other's programs, even if both insist on Arm's name."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from typing import Iterator

from lab_support import ON_ARMS_NAME, LabTest
from programs import HOST, TARGET, tiny
from support import Json, with_status

ISOLATIONS: tuple[tuple[str, ...], ...] = ((), ("--no-isolation",))
Command = tuple[str | Path, ...]


class Neighbours(LabTest):
    def pairs(self, side: str, cases: str, *commands: Command) -> Iterator[list[Json]]:
        """Each of the two is with and without namespaces, and on Arm's name or the one given."""
        ways = list(product(ISOLATIONS, ((), ON_ARMS_NAME)))
        for chosen in product(ways, repeat=2):
            with ThreadPoolExecutor(2) as pool:
                runs = [pool.submit(self.report, side, "--filter", cases, *isolation, "--",
                                    *name, *command)
                        for (isolation, name), command in zip(chosen, commands)]
            yield [run.result() for run in runs]

    def test_targets(self) -> None:
        names = ("left", "right")
        copies = [(shutil.copy(TARGET, self.folder / name),) for name in names]
        for reports in self.pairs("target", "select-*", *copies):
            for name, report in zip(names, reports):
                self.assertEqual(report["exit_code"], 0, report["errors"])
                met = {Path(outcome["implementation"]["process_name"]).name
                       for outcome in report["outcomes"]}
                self.assertEqual(met, {name})

    def test_hosts(self) -> None:
        rule = "host.acknowledges-first"
        for good, bad in self.pairs("host", "host-metadata-*", (HOST,),
                                    tiny("host", "selects-first")):
            self.assertIn(rule, with_status(good, "pass"), good["errors"])
            self.assertEqual([{each["rule"] for each in outcome["findings"]}
                              for outcome in bad["outcomes"]], [{rule}, {rule}], bad["errors"])
