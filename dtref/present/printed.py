"""Judging a figure that a book or a program printed."""

from decimal import Decimal, InvalidOperation
from fractions import Fraction
from typing import Any, Literal

from attrs import frozen

from dtref.errors import InputError
from dtref.exact import Exact, Numeric, Real, decimals, exact


@frozen
class PrintedFigure:
    """How a printed figure stands to the true value."""

    verdict: Literal["exact", "rounded", "truncated", "wrong"]
    right: str
    """The value, rounded to as many places as were printed."""

    def __bool__(self) -> bool:
        """Whether the figure is the value or a correct rounding of it."""
        return self.verdict in ("exact", "rounded")


def check_figure(printed: str, value: Exact | Numeric) -> PrintedFigure:
    """Whether a figure is a value exactly, rounded, cut off towards zero, or none of these.

    The figure is text, since its last place matters. It may have an exponent or a percent sign, or
    be a fraction, which is exact or wrong. A value halfway between two figures rounds to either.

    >>> from dtref.measures import conditional_entropy
    >>> check_figure("0.693", conditional_entropy([[2, 3], [4, 0], [3, 2]]))
    PrintedFigure(verdict='truncated', right='0.694')
    """
    if not isinstance(printed, str):
        raise InputError(f"give the figure as text, such as '{printed}': its last zeros matter")
    true = value if isinstance(value, Real) else exact(value)
    text = printed.strip().replace("−", "-")
    sign = "%" * text.endswith("%")
    text, scale = text.removesuffix("%"), 100 if sign else 1
    shown = Fraction(exact(text), scale)
    try:
        places = -int(Decimal(text).as_tuple().exponent)
    except InvalidOperation:
        return PrintedFigure("exact" if true == shown else "wrong", str(true))
    step = Fraction(10) ** -places / scale
    nearest: Any = round(true, places + 2 * bool(sign))
    right = decimals(nearest * scale, max(places, 0)) + sign

    if true == shown:
        return PrintedFigure("exact", right)
    if shown - step / 2 <= true <= shown + step / 2:
        return PrintedFigure("rounded", right)
    cut = shown <= true < shown + step if true > 0 else shown - step < true <= shown
    return PrintedFigure("truncated" if cut else "wrong", right)
