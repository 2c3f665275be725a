"""Time dtref beside its peers and print the table that docs/benchmarks.md holds.

    python -m tests.benchmarks [WORD ...]

With words, only the rows whose names contain one of them are run.
"""

import os
import sys
import time

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS"):
    os.environ[variable] = "1"

from tests.benchmarks.cases import Seconds, cases, peak_memory  # noqa: E402


def best_times(runs):
    """The least time of each run. They take turns: twice, and then until three seconds are up."""
    best, start, rounds = [float("inf")] * len(runs), time.perf_counter(), 0
    while rounds < 2 or (time.perf_counter() - start < 3 and rounds < 200):
        for place, run in enumerate(runs):
            before = time.perf_counter()
            result = run()
            taken = result if isinstance(result, Seconds) else time.perf_counter() - before
            best[place] = min(best[place], taken)
        rounds += 1
        if time.perf_counter() - start > 20:
            break
    return best


def shown(seconds):
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def main(words):
    def wanted(name):
        return not words or any(word in name for word in words)

    print("| Work | dtref | Fastest peer | Speed-up | Target |\n|---|--:|---|--:|--:|")
    for name, target, prepare in cases():
        if wanted(name):
            ours, peers = prepare()
            mine, *theirs = best_times([ours, *peers.values()])
            fastest, peer = min(zip(theirs, peers, strict=True))
            goal = (
                "" if target is None else f"{target:.2g}×" + " (missed)" * (fastest / mine < target)
            )
            print(
                f"| {name} | {shown(mine)} | {peer} {shown(fastest)} | {fastest / mine:.2f}× |"
                f" {goal} |",
                flush=True,
            )
    if wanted("memory"):
        print(
            f"\nPeak memory of a fit on 1,000,000 × 20: {peak_memory():.1f}× the input array,"
            " beside it."
        )


main(sys.argv[1:])
