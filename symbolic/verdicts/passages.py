"""Lines of words and formulas that keep their terms, so that they can be typeset or shown whole."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from ..kernel.terms import Term
from ..notation.plain import Printer, show
from . import pickling  # noqa: F401 (passages come from the worker)

Phrase = tuple[str | Term, ...]
WIDTH = 160


class Passage(str):
    """A line of a proof. As a string it is plain text, with each long formula cut.

    `label` is its number, or is empty under a numbered line, or is None outside those.
    """

    pieces: Phrase
    reason: Phrase
    label: str | None
    indent: int


def passage(
    *pieces: str | Term, reason: Phrase = (), label: str | None = None, indent: int = 0
) -> Passage:
    """
    >>> from covarify.symbolic.kernel.terms import variable
    >>> print(passage("Take ", variable("x") ** 2, reason=("why not",), label="(1)"))
       (1) Take x²   [why not]
    """
    brief = partial(show, limit=WIDTH)
    line = Passage(laid_out(label, indent, spelled(pieces, brief), spelled(reason, brief)))
    line.pieces, line.reason, line.label, line.indent = pieces, reason, label, indent
    return line


def respelled(line: Passage, printer: Printer) -> str:
    """By a printer that knows the other lines, where e, π or I may be a user's name."""
    brief = partial(printer.brief, limit=WIDTH)
    return laid_out(
        line.label, line.indent, spelled(line.pieces, brief), spelled(line.reason, brief)
    )


def as_passage(line: str) -> Passage:
    if isinstance(line, Passage):
        return line
    return passage(line.lstrip(" "), indent=len(line) - len(line.lstrip(" ")))


def laid_out(label: str | None, indent: int, text: str, reason: str) -> str:
    margin = "" if label is None else f"{label:>6} "
    return margin + " " * indent + text + (f"   [{reason}]" if reason else "")


def spelled(phrase: Phrase, write: Callable[[Term], str] = show) -> str:
    return "".join(piece if isinstance(piece, str) else write(piece) for piece in phrase)


def joined(phrases: Iterable[Sequence[str | Term]], separator: str = ", ") -> Phrase:
    return tuple(piece for phrase in phrases for piece in (separator, *phrase))[1:]


def together(terms: Sequence[Term]) -> Phrase:
    """One term, or several as a tuple."""
    listed = joined((term,) for term in terms)
    return ("(", *listed, ")") if terms[1:] else listed
