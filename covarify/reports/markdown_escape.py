"""Pieces of Markdown in which any text stays text."""

import re
from collections.abc import Iterable, Sequence

from ..symbolic.notation.escape import printable
from .plain import split_paragraphs

# An underscore inside a word is no markup, so names stay easy to search for.
_SPECIAL = re.compile(r"[\\`*\[\]<>&#|~$]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|:(?=\S)")
_LIST_NUMBER = re.compile(r"^(\d+)([.)])")


def text(content: str) -> str:
    """The content on one line, with nothing that Markdown, HTML or a math plugin would act on."""
    line = _SPECIAL.sub(r"\\\g<0>", printable(" ".join(content.split())))
    return _LIST_NUMBER.sub(r"\1\\\2", line)


def paragraphs(content: str | None) -> list[str]:
    return [text(each) for each in split_paragraphs(content)]


def block(content: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    return f"{fence}text\n{content}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *([text(cell) for cell in row] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
