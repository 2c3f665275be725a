"""Tables from files: CSV and its kin, workbooks, Parquet and ARFF.

`source` opens a file and one module for each format splits it into cells. `layout` finds the data
among the cells and `meaning` says what each column holds, alike for text and for workbooks.
"""

from dtref.formats.tables.read import read_rows, read_table

__all__ = ["read_rows", "read_table"]
