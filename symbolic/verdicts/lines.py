"""A verdict as lines of words and written formulas: plain data, for any medium to lay out."""

from typing import NamedTuple


class Math(str):
    """A formula in LaTeX. Any other string in a line is text."""


Spans = tuple[str, ...]


class Line(NamedTuple):
    """`label` and `indent` are those of a `Passage`."""

    spans: Spans
    reason: Spans = ()
    label: str | None = None
    indent: int = 0
    is_false: bool = False


class Document(NamedTuple):
    """The labelled rows of one statement, and then its proof or what stands in for one."""

    rows: list[tuple[str, list[Line]]]
    reasoning: list[Line]
