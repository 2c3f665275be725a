"""Columns of data, from lists, arrays and data frames."""

from dtref.columns.column import Array, Column, Kind, Label, frozen_array
from dtref.columns.encode import encode

__all__ = ["Array", "Column", "Kind", "Label", "encode", "frozen_array"]
