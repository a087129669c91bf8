"""Derivatives, sums, "for all" and entrywise maps: the forms of a text that name a variable."""

from ...kernel.errors import Rejected
from ...kernel.terms import ONE, VARIABLES, ZERO, Term, dimensions, make, whole_number
from ..from_sympy import MOST_ORDER
from .matrices import column, known
from .shapes import DECLARE, describe, lowered, scalar, settled, value


def bound(name: Term, body: Term) -> Term:
    if name.operator not in VARIABLES:
        raise Rejected("what varies here must be a variable: one name, and no constant such as e")
    if name in dimensions(body):
        raise Rejected(f"{name.data} is the size of a matrix, so it cannot vary. Use a new name")
    return name


def over_range(operator: str, body: Term, index: Term, low: Term, high: Term) -> Term:
    if bound(index, body).shape:
        raise Rejected(f"{index.data} is a matrix, so it cannot be an index. Use a new name")
    return make(operator, settled(body), index, scalar(low), scalar(high))


def entrywise(body: Term, name: Term, matrix: Term) -> Term:
    if bound(name, body).shape:
        raise Rejected(f"{name.data} is a matrix, so it cannot stand for an entry. Use a new name")
    return make("map", scalar(body), name, known(matrix))


def derivative(body: Term, *rest: Term) -> Term:
    targets: list[Term] = []
    for last, part in zip((body, *rest), rest, strict=False):
        if part.operator == "variable":
            targets.append(bound(part, body))
        elif targets and last is targets[-1] and 0 < (whole_number(part) or 0) <= MOST_ORDER:
            targets += [last] * (int(part.data.p) - 1)
        elif part.operator == "matrix_variable":
            raise Rejected(f"{part.data} is a matrix. Write grad(y, X), or jacobian(y, x)")
        else:
            raise Rejected(
                f"write diff(y, x) or diff(y, x, 2): x a variable, order 1 to {MOST_ORDER}"
            )
    if body.operator in VARIABLES and body not in targets:
        raise Rejected(f"{body.data} is a variable. Write {body.data}(x) if it is a function")
    body = lowered(settled(value(body)))
    for target in targets:
        body = make("derivative", body, target)
    return body


def in_matrix(operator: str, body: Term, name: Term) -> Term:
    """A gradient, a Hessian or a Jacobian."""
    if not bound(name, body).shape:
        raise Rejected(f"{name.data} is a scalar, so write diff(y, {name.data}). {DECLARE}")
    if operator != "gradient":
        column(name, f"a {operator.title()}", "Write grad(y, X) for the gradient in a matrix")
    if operator == "jacobian":
        if not value(body).shape:
            raise Rejected("a Jacobian needs a column, not a scalar. Write grad(y, x)'")
        return make(operator, column(body, "a Jacobian", "Write vec(A) for its entries"), name)
    if lowered(value(body)).shape:
        has_jacobian = body.columns is name.columns is ONE
        raise Rejected(
            f"this derivative must be of a scalar, not of {describe(body)} in "
            f"{describe(name)}. {'Write jacobian(y, x), or take' if has_jacobian else 'Take'} "
            "a trace, an inner product or an entry"
        )
    return make(operator, lowered(body), name)


def at_point(slope: Term, point: Term) -> Term:
    """A derivative, with the point put for its variable afterwards."""
    name = slope.arguments[1]
    point = settled(value(point)) if name.shape else lowered(value(point))
    if name.shape and point is ZERO:
        point = make("zero", *name.shape)
    if point.shape != name.shape:
        raise Rejected(f"{name.data} is {describe(name)}, but the point is {describe(point)}")
    return slope if point is name else make("substitute", slope, name, point)
