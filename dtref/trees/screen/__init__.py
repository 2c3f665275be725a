"""Floats with a proven error bound discard the splits that cannot win.

The screen may say "unsure", but never something false. Where it leaves one split, or several that
are sure to tie, the node is settled; elsewhere `decide` chooses among the few that are left.
docs/screen.md derives the bound. Nothing here changes a result: it only saves time.
"""

from dtref.trees.screen.shortlist import Shortlist, decide_best, decide_quickly, shortlist

__all__ = ["Shortlist", "decide_best", "decide_quickly", "shortlist"]
