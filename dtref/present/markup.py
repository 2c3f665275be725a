"""Elements of HTML and SVG."""

from html import escape

from dtref.present.page import visible

FONTS = "'Helvetica Neue', Arial, 'Liberation Sans', 'DejaVu Sans', 'Noto Sans CJK SC', sans-serif"
INK, FAINT, RULE, ACCENT = "#1f2328", "#59636e", "#aab2bb", "#0b62b8"


def escaped(text: str) -> str:
    return escape(visible(text))


def element(tag: str, *inner: str, **attributes: str | float) -> str:
    """An element around markup. In an attribute's name, `_` stands for `-`.

    >>> element("text", escaped("a<b"), font_size=12)
    '<text font-size="12">a&lt;b</text>'
    """
    written = "".join(
        f' {name.strip("_").replace("_", "-")}="'
        f'{escaped(value) if isinstance(value, str) else round(value, 1)}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{written}>{''.join(inner)}</{tag}>"


def image(title: str, width: float, height: float, parts: list[str]) -> str:
    """A whole SVG image, on white."""
    return element(
        "svg",
        element("title", escaped(title)),
        element("rect", width=width, height=height, fill="#fff"),
        "\n".join(parts),
        xmlns="http://www.w3.org/2000/svg",
        width=round(width),
        height=round(height),
        viewBox=f"0 0 {round(width)} {round(height)}",
        style=f"min-width: {round(width * 0.66)}px",  # A page may shrink it this far.
        role="img",
        font_family=FONTS,
        font_size=13,
        fill=INK,
    )
