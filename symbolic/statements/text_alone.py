"""The text reader alone, for the command line, where loading SymPy is most of a small claim's time.

It takes only what needs nothing of `statement.assemble` but to be put together. For all else, and
for every error, it gives None, and `read_statement` has the word.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, NoReturn

from ..kernel.errors import Rejected
from ..kernel.terms import (
    CLASSES,
    MEANS,
    TRUE,
    Statement,
    Term,
    dimensions,
    make,
    number,
    subterms,
    variable,
)
from ..notation.spellings import RANGES
from .errors import StatementError
from .reading import Reading
from .text.names import MOST_NOTES
from .text.to_terms import read_texts
from .text.tokens import LATEX, Source

Matrix = tuple[str, str | int, str | int]  # Its name, rows and columns.
_CHECKED_ON_ASSEMBLY = (*RANGES, *MEANS, *CLASSES, "power_of")


class _RealSymbols:
    """What `Symbols` is to text, if each name is a real number or a matrix."""

    def __init__(self) -> None:
        self.originals: dict[Term | str, Any] = {}
        self.supports: dict[Term, Term] = {}
        self._terms: dict[str, Term] = {}

    def real(self, name: str, *sizes: Term) -> Term:
        term = make("matrix_variable", *sizes, data=name) if sizes else variable(name)
        if name.startswith("#") or self._terms.setdefault(name, term) is not term:
            raise StatementError(f"{name} is taken")
        self.originals[term] = SimpleNamespace(name=name)
        return term

    def assumptions(self, variables: list[Term]) -> tuple[Term, ...]:
        return ()

    def bound(self, name: str) -> NoReturn:
        raise StatementError("a binder of ours needs SymPy")


def read_plainly(goal: str, given: Sequence[str], matrices: Sequence[Matrix]) -> Reading | None:
    """The statement and notes that `read_statement` would give. It has no SymPy originals."""
    if any(map(LATEX.search, (goal, *given))):
        return None
    symbols = _RealSymbols()
    reader: Any = SimpleNamespace(symbols=symbols)
    try:
        for name, *shape in matrices:
            symbols.real(
                name, *(symbols.real(x) if isinstance(x, str) else number(x) for x in shape)
            )
        texts = [Source(text, "the text") for text in (goal, *given)]
        (first, *rest), names = read_texts(reader, texts)
    except (StatementError, Rejected):
        return None
    terms = subterms(first, *rest)
    whole = {size for term in terms for size in term.shape or ()}
    is_checked = any(term.operator in _CHECKED_ON_ASSEMBLY for term in terms)
    if is_checked or not whole.issuperset(dimensions(first, *rest)):
        return None
    kept = tuple(dict.fromkeys(formula for formula in rest if formula is not TRUE))
    return Reading(Statement(first, kept), {}, tuple(names.notes[:MOST_NOTES]))
