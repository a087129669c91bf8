"""How a notebook shows an object that is defined by SymPy expressions, such as a model."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any

import sympy

from ..kernel.terms import Term, make, variable
from ..notation import markdown
from ..notation.latex import latex, typeset_names
from ..notation.plain import show
from .errors import StatementError
from .from_sympy import Reader

MOST_ITEMS = 12
_SIGNS = {"↦": r"\mapsto", "≤": r"\leq", "<": "<", "=": "=", "∈ ℤ": r"\in \mathbb{Z}"}
_SIGNS |= {"∞": r"\infty", "-∞": r"-\infty", "with weight": r"\text{ with weight }"}
_SIGNS |= {"and": r"\text{ and }"}
_INFINITIES = {sympy.oo: "∞", -sympy.oo: "-∞"}


class _LenientReader(Reader):
    """Reads what no statement may contain, such as an integral, as a function of its arguments."""

    def _children(self, node: Any) -> Sequence[Any]:
        try:
            return super()._children(node)
        except StatementError:
            return list(node.args)

    def _convert(self, node: Any, parts: list[Term]) -> Term:
        try:
            return super()._convert(node, parts)
        except StatementError:
            if not parts or isinstance(node, sympy.MatrixSymbol):
                return variable(str(node))
            if any(part.sort != "s" for part in parts):
                raise
            return make("unknown", *parts, data=(type(node).__name__, (0,) * len(parts), "real"))


def mimebundle(title: str, rows: Mapping[str, Iterable[Any]]) -> dict[str, str]:
    """Markdown and plain text. An item is an expression, or a tuple of expressions and signs.

    The plain text is ours too, since Jupyter always asks for it and SymPy's has no size limit.
    """
    reader = _LenientReader()
    read = {
        label: [_pieces(reader, item) for item in islice(items, MOST_ITEMS + 1)]
        for label, items in rows.items()
    }
    pieces = (piece for items in read.values() for item in items for piece in item)
    names = typeset_names(*(piece for piece in pieces if isinstance(piece, Term)))

    def typeset(piece: Term | str) -> str:
        return (
            latex(piece, names=names) if isinstance(piece, Term) else _SIGNS.get(piece, r"\cdots")
        )

    lines, plain = [], [title]
    for label, items in read.items():
        items[MOST_ITEMS:] = [["…"]] if len(items) > MOST_ITEMS else []
        if items:
            lines.append((label, markdown.formulas([" ".join(map(typeset, x)) for x in items])))
            plain.append(f"  {label:11} " + ", ".join(" ".join(map(_plain, x)) for x in items))
    return {"text/markdown": markdown.card(f"**{title}**", lines), "text/plain": "\n".join(plain)}


def _plain(piece: Term | str) -> str:
    return show(piece) if isinstance(piece, Term) else piece


def _pieces(reader: Reader, item: Any) -> list[Term | str]:
    return [_piece(reader, each) for each in (item if isinstance(item, tuple) else (item,))]


def _piece(reader: Reader, value: Any) -> Term | str:
    if isinstance(value, str):
        return value
    if getattr(value, "is_Number", False) and value in _INFINITIES:
        return _INFINITIES[value]
    try:
        return reader.read(value)
    except StatementError:
        return "…"
