"""Characters as atoms, and neighbours that print as one thing: a number, a sign or a word."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace

from ...text.tokens import plain_name
from .atoms import Atom, Atoms, without_gaps
from .commands import LETTERS
from .tokens import Stream, Token

_PAIRS = {
    **{(":", "="): "=", ("=", ":"): "=", ("<", "="): "≤", (">", "="): "≥", ("/not", "="): "≠"},
    **{(".", "."): "…", ("…", "."): "…"},
}


def is_digit(token: Token) -> bool:
    return token.text.isdigit() and token.text.isascii()


def letter(token: Token, font: str) -> Atom:
    text = LETTERS.get(token.text) or plain_name(token.text)
    if "MATHEMATICAL BOLD" in unicodedata.name(text[0], ""):
        font = "boldsymbol" if "ITALIC" in unicodedata.name(text[0]) else "mathbf"
        text = unicodedata.normalize("NFKC", text)
    elif text in ("𝔼", "ℝ"):
        text, font = unicodedata.normalize("NFKC", text), "mathbb"
    return Atom("letter", text, token.place, font)


def add_number(row: list[Atom], stream: Stream, first: Token, font: str) -> None:
    tokens, has_point = [first], False
    while token := stream.next():
        tokens.append(token)
        if not (is_digit(token) or (token.text == "." and not has_point)):
            break
        has_point |= token.text == "."
    digits = re.match(r"[0-9]+(?:\.[0-9]+)?", "".join(each.text for each in tokens))
    assert digits
    stream.push(tokens[digits.end() :])
    _refuse_an_exponent(stream, digits[0])
    text = digits[0]
    if row and row[-1].is_sign(".") and not (row[1:] and row[-2].ends_a_value):
        if "." in text:
            first.place.refuse(f".{text} is no number")
        row.pop()
        text = f"0.{text}"
    row.append(Atom("number", text, first.place, font))


def _refuse_an_exponent(stream: Stream, digits: str) -> None:
    if not stream.sees("e"):
        return
    ahead = [token for _ in range(3) if (token := stream.next())]
    stream.push(ahead)
    if found := re.match(r"e[-+]?[0-9]", "".join(" " * x.is_spaced + x.text for x in ahead)):
        ahead[0].place.refuse(f"is the e of {digits}{found[0]} Euler's? Write \\times 10^{{...}}")


def add_atom(row: list[Atom], atom: Atom) -> None:
    """Two characters that are one sign become one atom."""
    pair = (row[-1].text, atom.text) if row and row[-1].kind == atom.kind == "sign" else ("", "")
    if pair in _PAIRS:
        row[-1] = replace(atom, text=_PAIRS[pair])
    else:
        row.append(atom)


def divided(row: Sequence[Atom]) -> Sequence[Atom]:
    """`{a \\over b}` is a fraction."""
    for at, atom in enumerate(row):
        if atom.is_sign("over"):
            sides = without_gaps(row[:at]), without_gaps(row[at + 1 :])
            return [Atom("fraction", "\\frac", atom.place, parts=sides)]
    return row


def with_words(row: Sequence[Atom]) -> Atoms:
    """The upright letters of `{\\rm tr}` are one word."""
    is_upright = all(x.kind == "letter" and x.font == "mathrm" and x.text.isascii() for x in row)
    is_marked = any(atom.has_scripts or atom.accents for atom in row[:-1])
    word = "".join(atom.text for atom in row) if is_upright and not is_marked else ""
    return (replace(row[-1], kind="word", text=word, font=""),) if word[1:] else tuple(row)
