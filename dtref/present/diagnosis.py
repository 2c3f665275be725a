"""A diagnosis in words and as JSON."""

from dtref.formats.values import Json
from dtref.oracle.diagnosis.trees import Diagnosis
from dtref.present.page import Block, Heading, Lines, Page


def diagnosis_blocks(diagnosis: Diagnosis, title: str = "Diagnosis") -> list[Block]:
    lines = []
    for place, cause in enumerate(diagnosis.causes):
        lines.append(
            f"{'This fits too' if place else 'Every failure fits one cause'}: {cause.text}."
        )
        if cause.options:
            lines.append(f"  That is a convention. The answers conform under: {cause.options}")
    return [Heading(title, 3), Lines(lines or [f"{str(diagnosis).capitalize()}."])]


def diagnosis_json(diagnosis: Diagnosis | None) -> dict[str, Json]:
    """The likeliest cause as a sentence, and all that fit as a list."""
    if diagnosis is None:
        return {"diagnosis": None, "causes": []}
    options = next((cause.options for cause in diagnosis.causes), "")
    return {
        "diagnosis": str(diagnosis) + f"; it conforms under {options}" * bool(options),
        "causes": [{"cause": c.text, "options": c.options or None} for c in diagnosis.causes],
    }


def with_diagnosis(page: Page, diagnosis: Diagnosis | None) -> Page:
    """An audit's page, ending with its diagnosis if it has one."""
    if diagnosis is None:
        return page
    return Page(
        page.title, [*page.blocks, *diagnosis_blocks(diagnosis, "Diagnosis, from this one tree")]
    )
