"""A derivative in something that is no variable: a matrix's entry, or a function's value."""

from ..kernel.entries import entries, has_literal_size
from ..kernel.terms import BINDERS, NAMING, Term, make, named_by, replace, subterms
from ..notation.plain import show
from .errors import StatementError

_BINDING = (*BINDERS, *NAMING, "hessian")


def with_slot(body: Term, target: Term, slot: Term) -> Term:
    """The body with `slot` in the place of `target`, however the body comes to depend on it."""
    if target.operator == "entry" and target.arguments[0].operator == "matrix_variable":
        return _vary_entry(body, target, slot)
    application = target
    while application.operator == "derivative":
        application = application.arguments[0]
    if application.operator != "apply":
        raise StatementError(
            f"a Derivative cannot be taken in {show(target, 80)}. Take it in a Symbol, an entry of "
            "a MatrixSymbol, or a value such as f(x)"
        )
    return _vary_value(body, target, application, slot)


def _vary_entry(body: Term, target: Term, slot: Term) -> Term:
    (matrix,) = target.arguments
    users = [term for term in subterms(body) if matrix in term.arguments]
    if all(term.operator == "entry" for term in users):
        return replace(body, {target: slot})
    binders = (x for x in users if x.operator in _BINDING)
    if binder := next((x for x in binders if matrix in named_by(x.operator, x.arguments)), None):
        raise StatementError(
            f"a Derivative in {show(target, 80)} cannot be taken of {show(binder, 80)}, which "
            f"binds {matrix.data}. Use cv.grad, and take an entry of that"
        )
    if not has_literal_size(matrix):
        raise StatementError(
            f"a Derivative in {show(target, 80)} needs {show(matrix, 80)} to have a fixed size, "
            "such as 2×2"
        )
    grid = entries(matrix)
    cells = [slot if cell is target else cell for row in grid for cell in row]
    written_out = make("matrix", *cells, data=(len(grid), len(grid[0])))
    own = {term: term for term in users if term.operator == "entry"}
    return replace(body, {**own, target: slot, matrix: written_out})


def _vary_value(body: Term, target: Term, application: Term, slot: Term) -> Term:
    """Any other use of the function must plainly be another value, as f(y) is beside f(x)."""
    name, inside = application.data[0], set(subterms(target))

    def uses(root: Term) -> list[Term]:
        return [t for t in subterms(root) if t.operator == "apply" and t.data[0] == name]

    varied = replace(body, {target: slot})
    binders = [t for t in subterms(varied) if t.operator in _BINDING]
    hidden = any(
        uses(binder.arguments[0])
        or (
            inside & set(named_by(binder.operator, binder.arguments))
            and slot in subterms(binder.arguments[0])
        )
        for binder in binders
    )
    others = [each for each in uses(varied) if each not in inside]
    points = [point for each in (*others, application) for point in each.arguments]
    if hidden or (others and any(each.operator not in ("variable", "number") for each in points)):
        raise StatementError(
            f"a Derivative in {show(target, 80)} is ambiguous, since {show(application, 80)} may "
            "stand inside it in another form too. Use a Symbol for the value"
        )
    return varied
