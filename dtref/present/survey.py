"""The measures of a table, as a page and as JSON."""

from dtref.exact import Exact, spell
from dtref.formats.values import Json, number_json
from dtref.present.defaults import holds_quantities
from dtref.present.formulas import EQUALS, closed, numeral
from dtref.present.page import Block, Grid, Line, Lines, Page, Paragraph
from dtref.present.words import Style, class_counts, figure, identifier_notes, label, reading
from dtref.trees import Table
from dtref.trees.survey import FeatureMeasures, Measures

_COLUMNS = {
    "conditional_entropy": "H(Y|X)",
    "joint_entropy": "H(X,Y)",
    "information_gain": "Gain",
    "split_information": "Split info",
    "gain_ratio": "Gain ratio",
    "conditional_gini": "Gini(Y|X)",
}


def measures_json(found: Measures) -> Json:
    def scores(feature: FeatureMeasures) -> Json:
        cut = {} if feature.threshold is None else {"threshold": spell(feature.threshold)}
        numbers = {key: number_json(getattr(feature, key)) for key in _COLUMNS}
        return {"kind": feature.kind, **cut, **numbers}

    return {
        "rows": int(found.rows) if found.rows.denominator == 1 else float(found.rows),
        "target": found.target,
        "entropy": number_json(found.entropy),
        "gini": number_json(found.gini),
        "features": {feature.name: scores(feature) for feature in found.features},
    }


def measures_page(table: Table, found: Measures, style: Style) -> Page:
    def stated(name: str, value: Exact) -> Line:
        form = [closed(value), EQUALS] if style.exact else []
        return [name, EQUALS, form, numeral(figure(value, style.digits))]

    def name(feature: FeatureMeasures) -> str:
        return feature.name + (
            "" if feature.threshold is None else f" ≤ {label(feature.threshold)}"
        )

    rows = tuple(
        (name(feature), *(figure(getattr(feature, key), style.digits) for key in _COLUMNS))
        for feature in found.features
    )
    blocks: list[Block] = [
        Paragraph(reading(table)),
        Paragraph(f"Y = {found.target} ({class_counts(found.tally.values, found.tally.counts)})"),
        Lines([stated("Entropy in bits", found.entropy), stated("Gini", found.gini)]),
        Grid(("Feature X", *_COLUMNS.values()), rows, "l" + "r" * len(_COLUMNS)),
    ]
    for feature in found.features if style.exact else ():
        values = {title: getattr(feature, key) for key, title in _COLUMNS.items()}
        forms = [stated(title, value) for title, value in values.items() if value is not None]
        blocks += [Paragraph(name(feature)), Lines(forms)]
    return Page("Measures", [*blocks, *map(Paragraph, measures_notes(table, found))])


def measures_notes(table: Table, found: Measures) -> list[str]:
    most = max((feature.information_gain for feature in found.features), default=0)
    best = [feature for feature in found.features if feature.information_gain == most != 0]
    notes = identifier_notes(table, [(f.name, f.threshold is not None) for f in best])
    if holds_quantities(table.target):
        notes.append(
            f"Note: each value of {found.target} is taken as a class. To treat them as numbers, use"
            " `dtref explain --rules cart-regression`."
        )
    return notes
