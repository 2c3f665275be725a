"""Exact measures and an ID3 tree on 100 million rows of Parquet, through DuckDB.

python -m tests.benchmarks.engine [ROWS]
"""

import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import duckdb

import dtref

WORDS = "['low', 'mid', 'high', 'none']"


def write(path, rows):
    """Eight features of four categories. The class follows two of them, with noise."""
    digits = [f"(hash(range) >> {2 * place} & 3)::int" for place in range(8)]
    features = ", ".join(f"{WORDS}[1 + {digit}] as x{place}" for place, digit in enumerate(digits))
    signal = f"({digits[0]} + {digits[1]} > 2) != ((hash(range) >> 32) % 10 = 0)"
    query = f"select {features}, if({signal}, 'yes', 'no') as y from range({rows})"
    duckdb.sql(query).write_parquet(path)


def main(rows=100_000_000):
    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder, "rows.parquet"))
        writer = multiprocessing.get_context("spawn").Process(target=write, args=(path, rows))
        writer.start()  # Apart, so that its memory is not counted.
        writer.join()
        start = time.perf_counter()
        table = dtref.Table.of(duckdb.read_parquet(path), "y")
        grouped = time.perf_counter()
        measures, tree = dtref.measure(table), dtref.fit(table, dtref.ID3)
        done = time.perf_counter()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    megabytes = peak >> (20 if sys.platform == "darwin" else 10)
    print(f"{measures.rows:,} rows, {len(table):,} distinct, grouped in {grouped - start:.1f} s")
    print(f"H(y) = {measures.entropy:.30f}")
    print(f"gain(x0) = {measures.features[0].information_gain:.30f}")
    print(f"Measures and an ID3 tree of {tree.leaf_count:,} leaves in {done - grouped:.1f} s")
    print(f"Peak memory: {megabytes} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
