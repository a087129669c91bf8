"""A formula as HTML that wraps at any width. Browsers never break a line inside <math>.

So a wide row is cut at its weakest operators, and each wide piece becomes a box that is cut in
turn. The browser moves a whole box to the next line before it breaks one open.
"""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from xml.etree.ElementTree import Element, tostring

from markupsafe import Markup

from .mathml import RELATIONS, SCRIPTED, element, mathml

_WIDEST = 10.0  # In em. A piece of this width fits in an indented line on a phone.
_LETTER, _SIGN, _SCRIPT = 0.56, 1.3, 0.75
_SIGNS = {*RELATIONS, *"⇒⇔+−⊙⊗×"}
_CONNECTIVES = {*"⇒⇔", "\xa0and\xa0", "\xa0or\xa0"}
_TABLES = {"matrix": "grid bracketed", "cases": "grid braced"}
_WORD = re.compile(r"[^\xa0]{1,12}\xa0?|\xa0")

# Whether a line may break between two elements, from the best place to the worst.
_CUTS: tuple[Callable[[Element, Element], bool], ...] = (
    lambda before, after: before.text == ":" or after.text in _CONNECTIVES,
    lambda before, after: after.tag == "mtext" and (after.text or "").startswith("\xa0"),
    lambda before, after: before.text == ",",
    lambda before, after: after.text in RELATIONS,
    lambda before, after: after.text in _SIGNS and after.get("form") != "prefix",
    lambda before, after: before.tag == "mspace" or before.text in ("·", "⋅"),
)


@lru_cache(maxsize=4096)
def formula(latex: str) -> Markup:
    try:
        box = element("span", *_flowed(mathml(latex)), class_="formula")
        return Markup(tostring(box, "unicode", method="html"))
    except RecursionError:  # Connectives have no names, so they may nest to any depth.
        return Markup("<code>{}</code>").format(latex)


def _width(*parts: Element) -> float:
    return sum(map(_own_width, parts))


def _own_width(part: Element) -> float:
    if part.tag == "mtable":
        rows = [[_width(cell) + 1 for cell in row] for row in part]
        return float(sum(map(max, zip(*rows, strict=False))))
    if part.tag in ("mfrac", "mover"):
        return max(map(_width, part)) + 0.2
    if part.tag in SCRIPTED:
        return _width(part[0]) + _SCRIPT * max(map(_width, part[1:]))
    if len(part) or part.tag == "mspace":
        return _width(*part) or 0.2
    return _SIGN if part.text in _SIGNS else _LETTER * len(part.text or "")


def _flowed(row: Sequence[Element]) -> list[Element]:
    if _width(*row) <= _WIDEST:
        return [_math(row)] if row else []
    for can_cut in _CUTS:
        places = [place for place in range(1, len(row)) if can_cut(row[place - 1], row[place])]
        if places:
            ends = zip([0, *places], [*places, len(row)], strict=True)
            return [_piece(row[start:end]) for start, end in ends]
    place = max(range(len(row)), key=lambda place: _width(row[place]))
    before, widest, after = row[:place], row[place], row[place + 1 :]
    if _width(widest) <= _WIDEST / 3:  # Many small things, as in the brackets that close a nest.
        return [*_flowed(row[: len(row) // 2]), *_flowed(row[len(row) // 2 :])]
    if opened := _opened(widest):
        return _flowed([*before, *opened, *after])
    return [*_flowed(before), *_boxes(widest), *_flowed(after)]


def _math(row: Sequence[Element]) -> Element:
    if row[0].text in _SIGNS and row[0].tag == "mo":
        row[0].attrib.setdefault("form", "infix")
    return element("math", *row)


def _piece(row: Sequence[Element]) -> Element:
    first, *others = _flowed(row)
    return element("span", first, *others) if others else first


def _opened(part: Element) -> list[Element]:
    """The same in a row of smaller elements, if it can be that."""
    if part.tag in ("mrow", "mstyle") and not part.get("class"):
        for fence in (each for each in part if each.get("style")):
            fence.set("style", "--lines:1.7")  # What is tall may now be on another line.
        return list(part)
    if part.tag in SCRIPTED and max(map(_width, part[1:])) <= _WIDEST:
        *body, last = _opened(part[0]) or [part[0]]
        return [*body, element(part.tag, last, *part[1:])] if last is not part[0] else []
    if len(part) or len(words := _WORD.findall(part.text or "")) < 2:
        return []
    gap = element("mspace")
    return [x for word in words for x in (gap, element(part.tag, text=word, **part.attrib))][1:]


def _boxes(part: Element) -> list[Element]:
    """A fraction, a root, a matrix or a script in HTML, so that what is inside it can wrap."""

    def box(kind: str, *inside: Element) -> Element:
        return element("span", *_flowed(inside), class_=kind)

    if _width(part) <= _WIDEST or not len(part):
        return [_math([part])]
    if part.tag == "mfrac":
        bar = element("span", text="/", class_="bar")
        return [element("span", box("above", part[0]), bar, box("below", part[1]), class_="ratio")]
    if part.get("class") == "root":
        sign = element("span", text="√")
        return [element("span", sign, box("radicand", *part[1]), class_="root")]
    if kind := _TABLES.get(part.get("class", "")):
        table = part[1]
        cells = [box("cell", *cell) for row in table for cell in row]
        grid = element("span", *cells, class_=kind, style=f"--columns:{len(table[0])}")
        return [element("span", grid, class_="scrolling")]
    if part.tag not in SCRIPTED:
        return [_math([part])]
    boxes = [*_flowed(part[:1]), *([box("lower", part[1])] if part.tag != "msup" else [])]
    if part.tag != "msub":  # On a line of its own, an exponent would not look raised.
        boxes.append(
            box("upper", element("mtext", text="^("), part[-1], element("mtext", text=")"))
        )
    return boxes
