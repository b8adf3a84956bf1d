"""A profiled program in Python's standard library: it counts primes until it is stopped."""

import argparse
import itertools
import math
import threading
import time

from adapter import Adapter
from profiler import Profiler
from wire import metadata, now_ns

BATCH = 100
PAUSE_SECONDS = 0.02


def describe(profiler: Profiler) -> int:
    """Registers the counters and the structure, and returns the network's GUID."""
    profiler.counters.add("Primes", "Found", "Primes found")
    profiler.counters.add("Primes", "Position", "The last number tried", absolute=True)
    network = profiler.timeline.add_entity("prime search", "network")
    profiler.timeline.add_entity("trial division", "layer", parent=network)
    return network


def work(profiler: Profiler, network: int) -> None:
    """Each batch of numbers is one inference, and one run of the job that the network names."""
    for first in itertools.cycle(range(2, 100_000, BATCH)):
        profiler.mark_job(network, finished=False)
        start_ns = now_ns()
        found = sum(all(number % divisor for divisor in range(2, math.isqrt(number) + 1))
                    for number in range(first, first + BATCH))
        profiler.counters.count("Primes", "Found", found)
        profiler.counters.set("Primes", "Position", first + BATCH - 1)
        profiler.timeline.record_inference(network, start_ns, now_ns())
        profiler.mark_job(network, finished=True)
        time.sleep(PAUSE_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--adapter", action="store_true",
                        help="also obey pipecheck's requests, and end when standard input closes")
    arguments = parser.parse_args()

    profiler = Profiler()
    network = describe(profiler)
    profiler.start(metadata("Python example", "1.0", "primes"))
    if arguments.adapter:
        threading.Thread(target=work, args=(profiler, network), daemon=True).start()
        Adapter(profiler).serve()
    else:
        work(profiler, network)


if __name__ == "__main__":
    main()
