"""The long campaigns of dtref check, on one core.

python -m tests.benchmarks.planted mistakes    every planted mistake, on ten seeds
python -m tests.benchmarks.planted right       right learners, on a hundred seeds
"""

import argparse
import sys
import time

from tests import planted
from tests.campaign import check_mistake, check_right


def mistakes(seeds, names, **plan):
    runs = caught = small = named = 0
    for seed in seeds:
        for number, name in enumerate(names or [*planted.TREE_MISTAKES, *planted.MEASURE_MISTAKES]):
            started = time.process_time()
            result, words = check_mistake(name, number + seed, seed=seed, **plan)
            sizes = [failure.outcome.case.size[0] for failure in result.failures]
            diagnoses = [str(f.diagnosis) for f in result.failures if f.diagnosis]
            runs += 1
            caught += result.verdict == "faulty"
            small += min(sizes, default=11) <= 10
            named += (right := any(words in text for text in diagnoses))
            seconds = f"{time.process_time() - started:.1f} s"
            print(
                name,
                seed,
                result.verdict,
                sizes,
                seconds,
                "" if right else diagnoses[:1],
                flush=True,
            )
    print(f"{runs} runs: {caught} caught, {small} on 10 rows or fewer, {named} rightly named")
    return caught == runs


def right(seeds, **plan):
    passed = 0
    for seed in seeds:
        started = time.process_time()
        result = check_right(seed, seed=seed, **plan)
        passed += result.ok
        seconds = f"{time.process_time() - started:.1f} s"
        failures = [(f.outcome.reason, f.request) for f in result.failures]
        print(seed, result.verdict, result.cases, seconds, *failures, *result.notes, flush=True)
    print(f"{len(seeds)} runs: {passed} passed")
    return passed == len(seeds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("campaign", choices=["mistakes", "right"])
    parser.add_argument("names", nargs="*", help="only these mistakes")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, help="how many seeds")
    parser.add_argument("--no-vectors", action="store_true", help="measure the search alone")
    given = parser.parse_args()
    count = given.seeds or (100 if given.campaign == "right" else 10)
    seeds, vectors = range(given.first, given.first + count), not given.no_vectors
    if given.campaign == "right":
        sys.exit(not right(seeds, vectors=vectors))
    sys.exit(not mistakes(seeds, given.names, vectors=vectors))
