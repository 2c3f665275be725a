"""A user's script, which must pass `mypy --strict` with no `Any` coming from dtref."""

from fractions import Fraction

import attrs

import dtref

counts = dtref.crosstab(["a", "b", "a"], ["y", "n", "y"])
bits: float = float(dtref.entropy([9, 5]) - dtref.conditional_entropy(counts) / 2)
impurity: Fraction = dtref.gini([0.5, 0.5]) + dtref.conditional_gini([[2, 3], [4, 0]])
ratio = dtref.gain_ratio(counts)
shown: str = "" if ratio is None or ratio < dtref.mutual_information(counts) else f"{ratio:.4f}"

table: dtref.Table = dtref.read_table(dtref.datasets.path("playtennis"), ignore=["Day"])
tree: dtref.Tree = dtref.fit(table, attrs.evolve(dtref.ID3, max_depth=3))
said: list[str] = [str(label) for label in dtref.predict(tree, table)]
shares: tuple[Fraction, ...] = dtref.class_shares(tree, table)[0]
gains = {feature.name: feature.information_gain for feature in dtref.measure(table).features}
page: str = dtref.explain(dtref.Table.of([[1], [2]], ["a", "b"]), "cart").html() + dtref.to_svg(
    tree
)

report: dtref.Report = dtref.audit(dtref.to_document(tree), table, dtref.ID3)
reasons: list[str] = [finding.reason for finding in report.findings]
assert report.ok
assert dtref.from_nested(dtref.to_nested(tree)).depth == 2
