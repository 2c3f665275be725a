"""Arrays, data frames and engines give the same trees and counts as the file does."""

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet
import pytest

import dtref
from dtref import InputError, Table
from dtref.columns import engines

TEXT = """sky,heat,n,y
sun,0.1,1,no
sun,0.1,1,no
sun,0.1,1,yes
sun,0.3,2,yes
rain,0.7,,yes
rain,0.7,2,no
rain,0.7,2,no
,0.2,3,yes
fog,,1,no
fog,0.3,3,yes
"""
EAGER = {"pandas": pd.read_parquet, "Polars": pl.read_parquet, "Arrow": pyarrow.parquet.read_table}
LAZY = {"DuckDB": duckdb.read_parquet, "lazy Polars": pl.scan_parquet}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("frames")
    (folder / "t.csv").write_text(TEXT)
    pl.read_csv(folder / "t.csv").write_parquet(folder / "t.parquet")
    return str(folder / "t.csv"), str(folder / "t.parquet")


def agrees_with_the_file(frame, path):
    for options in ({}, {"ignore": ["heat"], "categorical": ["n"]}):
        table, expected = Table.of(frame, "y", **options), dtref.read_table(path, **options)
        assert dtref.measure(table) == dtref.measure(expected)
        for rules in (dtref.ID3, dtref.C45, dtref.CART):
            assert dtref.fit(table, rules) == dtref.fit(expected, rules)
    counts = dtref.crosstab("sky", "Y", data=frame)
    assert (counts.xs, counts.ys) == (("fog", "rain", "sun", None), ("no", "yes"))
    assert counts == [[1, 1], [2, 1], [2, 2], [0, 1]]


@pytest.mark.parametrize("library", EAGER | LAZY)
def test_a_frame_gives_the_tree_of_its_file(files, library):
    agrees_with_the_file((EAGER | LAZY)[library](files[1]), files[0])


@pytest.mark.peers
def test_spark_gives_the_tree_of_its_file(files, monkeypatch):
    from pyspark.sql import SparkSession

    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    builder = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False)
    with builder.config("spark.sql.shuffle.partitions", 2).getOrCreate() as spark:
        agrees_with_the_file(spark.read.parquet(files[1]), files[0])


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_an_array_gives_the_tree_of_its_file(files, dtype):
    frame = pd.read_csv(files[0])
    table = Table.of(frame[["heat", "n"]].to_numpy(dtype), frame["y"], names=["heat", "n"])
    assert dtref.fit(table) == dtref.fit(dtref.read_table(files[0], ignore=["sky"]))


@pytest.mark.parametrize("library", EAGER)
def test_crosstab_takes_series(files, library):
    frame = EAGER[library](files[1])
    assert dtref.crosstab(frame["n"], frame["y"]) == [[3, 1], [2, 1], [0, 2], [0, 1]]


def test_an_engine_multiplies_weights_by_counts():
    frame = pl.LazyFrame({"x": ["a", "a", "b"], "w": [0.1, 0.1, 0.5], "y": ["p", "p", "q"]})
    table = Table.of(frame, "y", "w")
    assert (len(table), sorted(table.weights.tolist()), table.unit) == (2, [2, 5], 10)


@pytest.mark.parametrize("library", LAZY)
def test_too_many_distinct_rows_are_refused_before_collecting(files, library, monkeypatch):
    monkeypatch.setattr(engines, "MAX_DISTINCT_CELLS", 31)
    monkeypatch.setattr(engines, "from_frame", None)
    with pytest.raises(InputError, match="8 distinct rows of 4 columns are past the limit"):
        Table.of(LAZY[library](files[1]), "y")


def test_what_a_frame_cannot_do_is_named(files):
    lazy = pl.scan_parquet(files[1])
    with pytest.raises(InputError, match="must name columns"):
        Table.of(lazy, ["no"] * 10)
    with pytest.raises(InputError, match="collect it first"):
        dtref.predict(dtref.fit(Table.of(lazy, "y")), lazy)
    with pytest.raises(InputError, match="'a'"):
        Table.of(pd.DataFrame([[1, 2, 3]], columns=["a", "a", "y"]), "y")
