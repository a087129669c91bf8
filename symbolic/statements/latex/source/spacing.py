"""Spaces, row ends and their options, which print nothing but may part two statements."""

import re

from .atoms import Atom
from .commands import GAPS
from .tokens import Stream, Token

SPACES = ("\\;", "\\:", "\\>", "\\ ", "\\\n", "\\\t", "~", "\\enspace", "\\enskip", "\\thickspace")
ROW_ENDS = ("\\\\", "\\cr", "\\newline")
_LENGTH = re.compile(r"[-+]?[0-9.]*[a-z]{0,2}")
_ROW_SPACE = r"[-+]?[0-9.]*(?:pt|mm|cm|in|ex|em|\\jot|\\[a-z]*skip[a-z]*)"


def skip_option(stream: Stream, pattern: str) -> None:
    """Take `[...]` only if it is an option. Otherwise it is a bracket of the formula."""
    seen: list[Token] = []
    while len(seen) < 20 and (token := stream.next()):
        seen.append(token)
        if seen[0].text != "[" or token.text == "]":
            break
    if not re.fullmatch(rf"\[(?:{pattern})\]", "".join(token.text for token in seen)):
        stream.push(seen)


def skip_length(stream: Stream) -> None:
    length = ""
    while (token := stream.next()) and _LENGTH.fullmatch(length + token.text):
        length += token.text
    stream.push([token] if token else [])


def gap(stream: Stream, token: Token) -> Atom:
    if token.text in ("\\\\", "\\hspace"):
        stream.takes("*", if_spaced=False)
    if token.text == "\\\\":
        skip_option(stream, _ROW_SPACE)
    elif token.text == "\\hspace":
        stream.argument(token)
    elif token.text == "\\hskip":
        skip_length(stream)
    name = "\\\\" if token.text in ROW_ENDS else GAPS.get(token.text, token.text)
    return Atom("gap", name, token.place)


def run_of_spaces(stream: Stream, first: Token) -> list[Atom]:
    """One means nothing. Three are as wide as a \\quad, and two may be meant as either."""
    count = 1
    while stream.sees(*SPACES, "\\,"):
        stream.next()
        count += 1
    if count == 1 or stream.sees("^", "_"):
        return []
    return [Atom("gap", "quad" if count > 2 else "space", first.place)]
