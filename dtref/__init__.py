"""An exact reference for entropy, information gain, Gini, and the trees built on them."""

from dtref.errors import InputError, Undecided
from dtref.exact import LogSum, Ratio, log
from dtref.measures import *  # noqa: F403
from dtref.trees import *  # noqa: F403
