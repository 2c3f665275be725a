"""Fill the marked regions and the pictures of the README and the manual: `python -m docs.generate`.

A region lies between `<!-- generated: NAME ARGUMENT… -->` and `<!-- end -->`, and holds what the
function of that name in `REGIONS` returns.
"""

import ast
import inspect
import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

import dtref
from dtref import datasets, testing
from dtref.formats.settings import rules_json
from dtref.laws import LAWS, NON_LAWS
from dtref.present.markup import ACCENT, FAINT, INK, RULE, element, image
from dtref.present.printed import PrintedFigure
from dtref.trees.prune import Alpha
from dtref.trees.rules import _CHOICES
from dtref.trees.splits import Split
from dtref.trees.survey import FeatureMeasures, Measures
from proofs.scopes import Proof, proofs_of

DOCS = Path(__file__).resolve().parent
ROOT = DOCS.parent
PAGES = (ROOT / "README.md", *sorted(DOCS.glob("*.md")))
REGION = re.compile(r"(<!-- generated: (.*?) -->\n).*?(<!-- end -->)", re.DOTALL)
HEADLINES = (
    "2 classes, gini, 100,000 × 20",
    "J48, 100,000 × 20",
    "Audit of a full tree, 100,000 × 20",
)
RESULTS = (Measures, FeatureMeasures, Split, Alpha, PrintedFigure)
"""Records that public functions return, though `dtref` does not export them."""
WORKINGS = re.compile(r"\b(Array|Enclosure|Page|Style|Tally|Terms)\b")
"""Members with these types serve dtref's own code, so the reference leaves them out."""


def table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = (head, ["---"] * len(head), *rows)
    cells = ([" ".join(cell.split()).replace("|", r"\|") for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(line)} |" for line in cells)


def headlines() -> str:
    """A few rows of the table of benchmarks."""
    lines = (DOCS / "benchmarks.md").read_text(encoding="utf-8").splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line[:1] == "|"]
    by_work = {row[0]: row for row in rows if len(row) == len(rows[0])}
    return table(by_work["Work"], [by_work[work] for work in HEADLINES])


def scope(proof: Proof) -> str:
    """A proof's scope, less what the page on laws says of every proof of its kind."""
    sizes = re.sub(".* of (shape |(?=any size))", "", proof.scope)
    sizes = re.sub(r"up to a total of (\d+)", r"up to \1 rows", sizes)
    return f"*{proof.kind.capitalize()}:* {'shape ' * sizes[0].isdigit()}{sizes}."


def laws(*names: str) -> str:
    """Each law, with its premises and the scope of each of its proofs."""
    entries = []
    for law in (LAWS[name] for name in names):
        claims = " and ".join(f"${claim.latex}$" for claim in law.statement)
        premises = "".join(f", if {premise.text}" for premise in law.premises)
        scopes = " ".join(map(scope, proofs_of(law)))
        entries.append(f"- {claims}{premises}.\\\n  `{law.name}`. {scopes}")
    key = "After each law come its name and [the scope of its proofs](laws.md#kinds-of-proof)."
    return "\n".join([key, "", *entries])


def proof_kinds() -> str:
    """How many laws have each kind of proof, and all that those proofs assume."""
    proofs = [proof for law in LAWS.values() for proof in proofs_of(law)]
    rows = []
    for kind in sorted({proof.kind for proof in proofs}):
        some = [proof for proof in proofs if proof.kind == kind]
        assumed = dict.fromkeys(lemma for proof in some for lemma in proof.assumptions)
        rows.append((kind.capitalize(), f"{len(some)} of {len(LAWS)}", "; ".join(assumed)))
    return table(("Kind", "Laws", "It assumes"), rows)


def non_laws() -> str:
    rows = []
    for each in NON_LAWS.values():
        lines = (f"{name}: {' '.join(each.column(name))}" for name in each.columns)
        columns = "<br>".join(line.replace(" ", "&nbsp;") for line in lines)
        rows.append((each.claim, columns, each.refutation))
    return table(("False claim", "Columns", "What they show"), rows)


def misprints(kind: str) -> str:
    """The faulty `figures` or `claims` of the tutorials."""
    text = (ROOT / "tests/data/printed-values.json").read_text(encoding="utf-8")
    subjects: dict[tuple[str, str], str] = {}  # A slip that recurs is listed once.
    for entry in json.loads(text)["values"]:
        if entry["verdict"] != "correct" and ("-claim-" in entry["id"]) == (kind == "claims"):
            subjects.setdefault((entry["printed"], entry["note"]), entry["quantity"].split(", ")[0])
    rows = [(subject, printed, note) for (printed, note), subject in subjects.items()]
    return table(("Subject", "In print", "Correction"), rows)


def spelt(value: object) -> str:
    """A setting as `--set` takes it."""
    text = str(value).lower()
    return text if len(text) < 20 else str(Fraction(text))


def settings() -> str:
    defaults, rows = rules_json(dtref.Rules()), []
    for field, note in documented_fields(definition(dtref.Rules)):
        name = ast.unparse(field.target)
        choices = [f"`{choice}`" for choice in _CHOICES.get(name, ()) if isinstance(choice, str)]
        listed = f"One of {', '.join(choices)}. " if choices else ""
        rows.append(f"- `{name}={spelt(defaults[name])}`. {listed}{' '.join(note.split())}")
    return "\n".join(rows)


def presets() -> str:
    defaults, rows = rules_json(dtref.Rules()), []
    for name, rules in dtref.PRESETS.items():
        constant = next(key for key, value in vars(dtref).items() if value is rules)
        changes = [f"`{k}={spelt(v)}`" for k, v in rules_json(rules).items() if v != defaults[k]]
        rows.append(f"- **{name}** (`dtref.{constant}`): {', '.join(changes) or 'the defaults'}.")
    return "\n".join(rows)


@cache
def definitions(file: str) -> dict[str, Any]:
    body = ast.parse(Path(file).read_text(encoding="utf-8")).body
    return {node.name: node for node in body if isinstance(node, ast.FunctionDef | ast.ClassDef)}


def definition(thing: Any) -> Any:
    """The syntax of a function or class, whose annotations keep the names of their aliases."""
    return definitions(inspect.getfile(sys.modules[thing.__module__]))[thing.__name__]


def documented_fields(record: ast.ClassDef) -> Iterator[tuple[ast.AnnAssign, str]]:
    for field, after in pairwise([*record.body, None]):
        if isinstance(field, ast.AnnAssign) and not ast.unparse(field.target).startswith("_"):
            yield field, ast.literal_eval(after.value) if isinstance(after, ast.Expr) else ""


def meaning(node: Any) -> str:
    """A docstring, up to its example."""
    return (ast.get_docstring(node) or "").split(">>>")[0].strip()


def signature(function: ast.FunctionDef) -> str:
    result = " -> " + ast.unparse(function.returns).replace("'", "")
    if any("property" in ast.unparse(decorator) for decorator in function.decorator_list):
        return function.name + result.replace(" ->", ":")
    parameters = re.sub(r"^(self|cls|draw: DrawFn)(, )?", "", ast.unparse(function.args))
    return f"{function.name}({parameters.replace('=', ' = ')}){result}"


def members(record: ast.ClassDef) -> Iterator[str]:
    described = [
        (f"{ast.unparse(field.target)}: {ast.unparse(field.annotation)}", note)
        for field, note in documented_fields(record)
    ] + [
        (signature(method), meaning(method))
        for method in record.body
        if isinstance(method, ast.FunctionDef) and not method.name.startswith("_")
    ]
    shown = ((head, note) for head, note in described if not WORKINGS.search(head))
    return (" ".join([f"- `{head}`", *note.split()]) for head, note in shown)


def api(*packages: str) -> str:
    """The public functions and classes that are defined in some packages of dtref."""
    public = {**vars(dtref), **{name: getattr(testing, name) for name in testing.__all__}}
    public |= {record.__name__: record for record in RESULTS}
    parts = []
    for name, thing in public.items():
        if not (inspect.isfunction(thing) or inspect.isclass(thing)):
            continue
        package = "testing" if name in testing.__all__ else thing.__module__.split(".")[1]
        if package not in packages:
            continue
        node = definition(thing)
        file = Path(inspect.getfile(sys.modules[thing.__module__])).relative_to(
            Path(dtref.__file__).parent
        )
        parts.append(f"### {name}")
        if isinstance(node, ast.FunctionDef):
            parts.append(f"`{signature(node)}`")
        parts.append(f"{meaning(node)} [Source](../dtref/{file.as_posix()})")
        if thing is dtref.Rules:
            parts.append("[Its settings](rules.md) have their own page.")
        elif isinstance(node, ast.ClassDef):
            parts.append("\n".join(members(node)))
    return "\n\n".join(filter(None, parts))


def impurities() -> str:
    """Entropy, Gini and error of two classes, against the share of one."""
    left, right, top, bottom, steps = 44, 404, 20, 260, 200

    def point(p: Any, value: Any) -> tuple[float, float]:
        return left + float(p) * (right - left), bottom - float(value) * (bottom - top)

    def text(words: str, x: float, y: float, fill: str = FAINT) -> str:
        return element("text", words, x=x, y=y, fill=fill, text_anchor="middle")

    parts = [element("path", d=f"M{left} {top}V{bottom}H{right}", fill="none", stroke=RULE)]
    for tick in (0, 0.25, 0.5, 0.75, 1):
        x, y = point(tick, tick)
        parts += [text(f"{tick:g}", x, bottom + 18), text(f"{tick:g}", left - 20, y + 4)]
    parts.append(text("p, the share of one of two classes", (left + right) / 2, bottom + 38))
    for name, measure, colour, place in (
        ("entropy, in bits", dtref.entropy, ACCENT, 0.88),
        ("Gini", dtref.gini, "#b34d00", 0.54),
        ("error", dtref.misclassification_error, INK, 0.34),
    ):
        points = (point(Fraction(n, steps), measure([n, steps - n])) for n in range(steps + 1))
        line = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        parts.append(element("polyline", points=line, fill="none", stroke=colour, stroke_width=2))
        parts.append(text(name, *point(0.5, place), colour))
    return image("Entropy, Gini and error against p", right + 20, bottom + 50, parts)


REGIONS: dict[str, Callable[..., str]] = {
    function.__name__: function
    for function in (api, headlines, laws, misprints, non_laws, presets, proof_kinds, settings)
}


def filled(page: str) -> str:
    def region(match: re.Match[str]) -> str:
        name, *arguments = match[2].split()
        return f"{match[1]}\n{REGIONS[name](*arguments)}\n\n{match[3]}"

    return REGION.sub(region, page)


def stale() -> dict[Path, str]:
    """Each file that is out of date, with what it should hold."""
    tennis = datasets.load("playtennis")
    wanted = {
        **{page: filled(page.read_text(encoding="utf-8")) for page in PAGES},
        DOCS / "pictures/impurities.svg": impurities(),
        DOCS / "pictures/playtennis-id3.svg": dtref.to_svg(dtref.fit(tennis, dtref.ID3)),
        DOCS / "pictures/playtennis-cart.svg": dtref.to_svg(dtref.fit(tennis, dtref.CART)),
    }
    return {
        path: text
        for path, text in wanted.items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    }


if __name__ == "__main__":
    for path, text in stale().items():
        path.write_text(text, encoding="utf-8", newline="\n")
        print("wrote", path.relative_to(ROOT))
