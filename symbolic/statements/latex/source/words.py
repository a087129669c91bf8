"""The argument of \\text or of a font, where it is words and no mathematics."""

import re
from collections.abc import Sequence

from .atoms import Atom, Atoms
from .commands import FONTS, SIGNS, TEXTS
from .tokens import Token

_WORD = re.compile(r"[A-Za-z][A-Za-z0-9](?:[A-Za-z0-9]|\\?_)*")
_ONE_NAME = re.compile(r"\w+|\\[A-Za-z]+")
_BRACKETED = re.compile(r"\([A-Za-z ]{4,}\)")
_BEFORE_A_FORMULA = re.compile(r"(and|or|if|when|for)\s*\$[^$]*\$[\s.,;]*")


def _printed(tokens: Sequence[Token]) -> str:
    spaced = "".join(" " * token.is_spaced + token.text for token in tokens)
    return " ".join(re.sub(r"\\[ ,;:]|~", " ", spaced).split())


def _is_text(command: Token) -> bool:
    return command.text.startswith("\\text") or command.text in TEXTS


def before_a_formula(
    command: Token, tokens: Sequence[Token], is_in_cases: bool
) -> tuple[Atom, list[Token]] | None:
    """The word and the formula of \\text{and $x > 0$}, or of a case's \\text{if $x > 0$}."""
    said = _BEFORE_A_FORMULA.fullmatch(_printed(tokens)) if _is_text(command) else None
    if not said or not (is_in_cases or said[1] in SIGNS):
        return None
    start = next(at for at, token in enumerate(tokens) if "$" in token.text)
    word = Atom("sign" if said[1] in SIGNS else "word", said[1], command.place)
    return word, [token for token in tokens[start:] if token.text != "$"]


def as_words(command: Token, tokens: Sequence[Token]) -> Atoms | None:
    """None if it is mathematics in a font."""
    text, place = _printed(tokens), command.place
    joins_letters = FONTS.get(command.text, "mathrm") in ("mathrm", "mathit")
    if joins_letters and text in ("and", "or", "not"):
        return (Atom("sign", text, place),)
    if joins_letters and _WORD.fullmatch(text):
        return (Atom("word", text.replace("\\", ""), place),)
    is_prose = _is_text(command) or (joins_letters and _BRACKETED.fullmatch(text))
    if not is_prose or _ONE_NAME.fullmatch(text):
        return None
    return (Atom("sign" if text in (",", ".", ";") else "text", text, place),) if text else ()
