"""The rows of `ci/bench certify`: how long a verdict takes without namespaces, and with one job.

Usage: certify.py BIN_FOLDER KNOWN_FAILURES_OF_ARM_NN      Exit 1 means that a goal was missed.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

BIN = Path(sys.argv[1]).resolve()
LIKE_DOCKER = [sys.executable, str(Path(__file__).parents[2] / "cli/tests/lab/like_docker.py")]
RUNS = 2
MOST_RATIO = 1.25


def certify(words: list[str], prefix: list[str]) -> float:
    """Gives the seconds."""
    began = time.monotonic()
    run = subprocess.run([*prefix, BIN / "pipecheck", words[0], "--strict", *words[1:]],
                         capture_output=True, text=True, check=False)
    seconds = time.monotonic() - began
    if run.returncode != 0:
        print(f"{' '.join(words)} did not pass:\n{run.stdout}{run.stderr}", file=sys.stderr)
        sys.exit(2)
    return seconds


def row(work: str, measured: str, beside: str, goal: str, met: bool) -> bool:
    print(f"| {work} | {measured} | {beside} | {goal}{'' if met else ': **missed**'} |", flush=True)
    return met


def without_namespaces(name: str, words: list[str]) -> bool:
    runs = [(certify(words, []), certify(words, LIKE_DOCKER)) for _ in range(RUNS)]
    usual, refused = min(run[0] for run in runs), min(run[1] for run in runs)
    return row(f"{name}, without namespaces", f"{refused:.1f} s",
               f"with them: {usual:.1f} s; ratio {refused / usual:.2f}",
               f"ratio at most {MOST_RATIO}", refused <= MOST_RATIO * usual)


def one_job(side: str, most_seconds: int, most_starts: int | None = None) -> bool:
    with tempfile.NamedTemporaryFile() as tally:
        counted = ["sh", "-c", 'echo >>"$0"; exec "$1"', tally.name, str(BIN / f"pipecheck-{side}")]
        seconds = certify([side, "--jobs", "1", "--", *counted], [])
        starts = len(tally.read())
    return row(f"`pipecheck-{side}`, with `--jobs 1`", f"{seconds:.0f} s, {starts} starts", "",
               f"at most {most_seconds} s" + (f", {most_starts} starts" if most_starts else ""),
               seconds <= most_seconds and starts <= (most_starts or starts))


def main() -> int:
    target = str(BIN / "pipecheck-target")
    met = [
        without_namespaces("`armnn-example`", ["target", "--known-failures", sys.argv[2], "--",
                                               str(BIN / "armnn-example")]),
        without_namespaces("`pipecheck-target`", ["target", "--", target]),
        without_namespaces("The same on Arm's name",
                           ["target", "--", "env", "-u", "PIPECHECK_ENDPOINT", target]),
        without_namespaces("`pipecheck-host`", ["host", "--", str(BIN / "pipecheck-host")]),
        one_job("target", 55, 12),
        one_job("host", 40),
    ]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
