"""The operands of a core term, which for a binder stand anywhere inside its body."""

from collections.abc import Callable, Sequence

from ...kernel.scopes import delta, instantiate
from ...kernel.terms import ONE, VARIABLES, ZERO, Term, fold, product, rebuild, replace, variable
from ...kernel.theories.matrices import eye
from ...kernel.theories.tables import element

ROW, COLUMN = variable("#row"), variable("#column")


def _inside(term: Term) -> Sequence[Term]:
    if term.operator in (*VARIABLES, "identity", "zero", "bound_matrix"):
        return ()
    return term.arguments[:1] if term.operator == "table" else term.arguments


def operands(term: Term) -> list[Term]:
    """Its largest closed scalars and matrices, but for numbers and the sizes of its shape."""
    seen: dict[Term, None] = {}

    def is_open(part: Term) -> bool:
        return part is term or part.sort == "f" or bool(part.loose)

    fold(term, lambda *_: None, seen, lambda part: _inside(part) if is_open(part) else ())
    return [part for part in seen if not is_open(part) and part.operator != "number"]


def with_operands(term: Term, value: Callable[[Term], Term]) -> Term:
    """The term with other operands. A size that is an operand too stays where it is a size."""
    values = {part: value(part) for part in operands(term)}

    def visit(part: Term, inside: list[Term]) -> Term:
        return rebuild(part, [*inside, *part.arguments[len(inside) :]])

    return fold(term, visit, values, _inside)


def place_in(matrix: Term) -> tuple[Term, Term]:
    """An arbitrary row and column."""
    return ZERO if matrix.rows is ONE else ROW, ZERO if matrix.columns is ONE else COLUMN


def entry(matrix: Term, row: Term, column: Term) -> Term:
    """A table's formula. Its δᵢⱼ is an entry of I, and beside that it is in j, as in index form."""
    body, same = instantiate(matrix.arguments[0], row, column), delta(row, column)
    if matrix.rows is not matrix.columns or row is ZERO:
        return body
    if body.operator == "multiply" and same in body.arguments:
        body = product(x if x is same else replace(x, {row: column}) for x in body.arguments)
    return replace(body, {same: element(eye(matrix.rows), row, column)})
