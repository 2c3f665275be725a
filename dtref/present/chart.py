"""A numeric feature's gain against its threshold."""

from collections.abc import Sequence
from fractions import Fraction

from rich.cells import cell_len, set_cell_size

from dtref.exact.real import approximate
from dtref.present.markup import ACCENT, FAINT, RULE, element, escaped, image
from dtref.present.words import figure, label
from dtref.trees import Cut
from dtref.trees.splits import Split

_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 300, 190, 56, 286, 44, 160


def threshold_chart(splits: Sequence[Split], best: Split, measure: str, digits: int) -> str:
    """The gain of each split, with the best marked. Each must be a cut at a finite threshold."""

    def threshold(split: Split) -> Fraction:
        assert isinstance(split.test, Cut)
        return Fraction(split.test.threshold)

    def text(words: str, x: float, y: float, anchor: str, size: int = 11, fill: str = FAINT) -> str:
        shown = words if cell_len(words) <= 40 else set_cell_size(words, 39) + "…"
        return element(
            "text", escaped(shown), x=x, y=y, text_anchor=anchor, font_size=size, fill=fill
        )

    splits = sorted(splits, key=threshold)
    first, last = threshold(splits[0]), threshold(splits[-1])
    low, high = (
        min(0, *(approximate(split.gain) for split in splits)),
        max(0, approximate(best.gain)),
    )

    def point(split: Split) -> tuple[float, float]:
        across = (threshold(split) - first) / (last - first) if last > first else 0.5
        up = (approximate(split.gain) - low) / (high - low) if low < high < float("inf") else 0
        return _LEFT + 6 + float(across) * (_RIGHT - _LEFT - 12), _BOTTOM - up * (_BOTTOM - _TOP)

    points = [point(split) for split in splits]
    path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
    x, y = point(best)
    caption = f"{measure} {figure(best.gain, digits)} at {label(threshold(best))}"
    parts = [
        text(best.test.feature, 8, 17, "start", 13, ACCENT),
        text(caption, 8, 32, "start"),
        element("path", d=f"M{_LEFT} {_TOP}V{_BOTTOM}H{_RIGHT}", fill="none", stroke=RULE),
        text(f"{high:.3g}", _LEFT - 5, _TOP + 6, "end"),
        text(f"{low:.3g}", _LEFT - 5, _BOTTOM + 2, "end"),
        text(f"{approximate(first):.6g}", _LEFT, _BOTTOM + 16, "start"),
        text("threshold", (_LEFT + _RIGHT) / 2, _BOTTOM + 16, "middle"),
        text(f"{approximate(last):.6g}", _RIGHT, _BOTTOM + 16, "end"),
        element("polyline", points=path, fill="none", stroke=ACCENT),
        *(element("circle", cx=cx, cy=cy, r=1.8, fill=ACCENT) for cx, cy in points),
        element("circle", cx=x, cy=y, r=5, fill="none", stroke="#d55e00", stroke_width=2),
    ]
    return image(f"{best.test.feature}: {caption}", _WIDTH, _HEIGHT, parts)
