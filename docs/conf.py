"""Sphinx settings. Formulas become MathML as the manual is built, so a page needs no network."""

import re

from docutils import nodes
from latex2mathml.converter import convert

project = html_title = "dtref"
extensions = ["myst_parser"]
exclude_patterns = ["_build"]
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
smartquotes = False  # They would turn the two hyphens of an option into a dash.

html_theme = "furo"
html_static_path = ["_static"]
html_css_files = ["manual.css"]
html_math_renderer = "mathml"
html_show_copyright = False


def _spaced(latex):
    """The formula with the spacing of TeX, which latex2mathml does not give of itself."""
    latex = re.sub(r"\\log(_2)?", r"\\,\g<0>\\,", latex)
    return latex.replace(r"\iff", r"\;\iff\;").replace(r"\operatorname", r"\text")


def _mathml(tag, display):
    def visit(translator, node):
        formula = convert(_spaced(node.astext()), display=display)
        translator.body.append(f'<{tag} class="formula">{formula}</{tag}>')
        raise nodes.SkipNode

    return visit, None


def setup(app):
    app.add_html_math_renderer("mathml", _mathml("span", "inline"), _mathml("div", "block"))
