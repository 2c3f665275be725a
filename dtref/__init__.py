"""An exact reference for entropy, information gain, Gini, and the trees built on them."""

from dtref.errors import InputError, Undecided
from dtref.exact import LogSum, Ratio, log
from dtref.measures import *  # noqa: F403
from dtref.trees import *  # noqa: F403
from dtref.formats.document import from_document, to_document
from dtref.formats.files import load, save
from dtref.formats.nested import from_nested, to_nested
from dtref.formats.tables import read_rows, read_table
from dtref.present.outline import to_if_then, to_text
from dtref.present.picture import to_dot, to_png, to_svg
from dtref.present.printed import check_figure
from dtref.present.solution import Solution, explain
from dtref.oracle.audit import Finding, Report, audit
