"""The two ways in which dtref declines to answer."""


class InputError(ValueError):
    """The input is malformed, ambiguous or past a stated limit. The message names the cause."""


class Undecided(ArithmeticError):
    """Two numbers could be proved neither equal nor different within the precision limit."""
