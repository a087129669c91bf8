"""LaTeX as MathML in which any text stays text, and which needs no mathematics font.

Only such a font can stretch a bracket or a root, or has the italic and bold alphabets. So each of
those gets a class here, and the style sheet draws it with an ordinary font.
"""

import html
import re
import unicodedata
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

SCRIPTED = ("msub", "msup", "msubsup")
RELATIONS = {*"=≠<>≤≥∈→"}
_OPENING, _CLOSING = {*"([{⟨|‖"}, {*")]}⟩|‖"}
_BEFORE_A_SIGN = {*RELATIONS, *"⇒⇔+−([⟨,:"}
_ALPHABETS = {"BOLD": "bold", "SANS-SERIF": "sans", "ITALIC": "italic"}
# A quoted name has full-width twins for its markup. Few fonts have those, and none is needed here.
_AS_TYPED = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_SLANTED = ("LATIN", "GREEK SMALL", "GREEK LUNATE", "GREEK PHI", "GREEK THETA")


def mathml(latex: str) -> list[Element]:
    """The elements of the formula's outer row."""
    # Without the braces, the library detaches a matrix's exponent: [4]⁺ would read as [4] +.
    grouped = latex.replace(r"\begin{", r"{\begin{")
    grouped = re.sub(r"\\end\{\w+\}", r"\g<0>}", grouped)
    grouped = re.sub(r"\\mathrm(?=\{[A-Za-z]\})", r"\\text", grouped)  # Or it would be slanted.
    # The library's own `convert` writes < and & unescaped, so its tree is used.
    [row] = convert_to_element(grouped)
    for part in reversed(list(row.iter())):
        part.text = html.unescape(part.text or "")
        (_restyle if len(part) else _reletter)(part)
    return list(row)


def element(tag: str, *children: Element, text: str = "", **attributes: str) -> Element:
    made = Element(tag, {name.rstrip("_"): value for name, value in attributes.items()})
    made.text = text
    made.extend(children)
    return made


def _height(part: Element) -> float:
    """Roughly, in lines."""
    if part.tag == "mtable":
        return 1.15 * sum(map(_height, part))
    if part.tag == "mfrac":
        return sum(map(_height, part))
    return _height(part[0]) if part.tag in SCRIPTED else max(map(_height, part), default=1)


def _reletter(token: Element) -> None:
    text = token.text = (token.text or "").translate(_AS_TYPED)
    name = unicodedata.name(text, "") if len(text) == 1 else ""
    style = token.attrib.pop("mathvariant", "").upper()
    if name.startswith("MATHEMATICAL") and not re.search("DOUBLE|SCRIPT|BRACKET", name):
        token.text, style = unicodedata.normalize("NFKC", text), name
    elif token.tag == "mi" and not style and name.startswith(_SLANTED):
        style = "ITALIC"
    if classes := [word for key, word in _ALPHABETS.items() if key in style]:
        token.set("class", " ".join(classes))
    if text == "⊤":
        token.tag, token.text, token.attrib = "mtext", "T", {"class": "sans"}
    elif text in ("∑", "∏", "∫"):
        token.tag, token.attrib = "mtext", {"class": "large"}
    elif token.tag == "mi" and text in _BEFORE_A_SIGN - _OPENING:
        token.tag = "mo"
    if token.tag == "mo" and text in _OPENING | _CLOSING:
        token.attrib = {"stretchy": "false", "lspace": "0", "rspace": "0"}


def _restyle(parent: Element) -> None:
    children = list(parent)
    for before, each in pairwise([element("mo", text="("), *children]):
        if each.text == "−" and before.text in _BEFORE_A_SIGN:
            each.set("form", "prefix")
    if parent.tag == "msqrt":
        sign = element("mtext", text="√")
        parent.tag, parent[:] = "mrow", [sign, element("mrow", *children, class_="radicand")]
        parent.set("class", "root")
    elif parent.tag == "msup" and set("".join(children[1].itertext())) == {"′"}:
        # An ordinary font's prime is raised already.
        parent.tag, parent[1] = "mrow", element("mtext", text="".join(children[1].itertext()))
    elif parent.tag == "mover":
        parent.set("class", "accented")
    elif parent.tag == "mrow" and children[0].text in _OPENING:
        if [each.tag for each in children] == ["mo", "mtable", "mo"] and children[0].text == "[":
            parent.set("class", "matrix")
        elif [each.tag for each in children] == ["mo", "mtable"]:
            parent.set("class", "cases")
        elif children[-1].text in _CLOSING:
            lines = _height(parent)
            for fence in (children[0], children[-1]):
                if lines > 1:
                    fence.set("style", f"--lines:{lines:.1f}")
