"""Derivatives, ranges, means, classes and maps: the forms of a text that name a variable."""

from ...kernel.errors import Rejected
from ...kernel.terms import MEANS, ONE, TRUE, VARIABLES, ZERO, Term, dimensions, make, whole_number
from ..limits import BY_RECURRENCE, MOST_ORDER
from .matrices import column, known
from .shapes import DECLARE, describe, lowered, scalar, settled, value

OVER_A_RANGE = {"sum": "sum", "product": "product", "prod": "product"}
# Each is called with a body, and then what it binds. Here, how to write it.
FORMS = {
    **{name: f"{name}(x[i], (i, 0, n - 1)), with both limits" for name in OVER_A_RANGE},
    **{name: f"{name}(z^2, z), or {name}(x*y, (x, y)) for a joint one" for name in MEANS},
    "convex": "convex(f(y), y)",
    "strongly_convex": "strongly_convex(f(y), y, mu)",
    **{name: f"{name}(f(y), y, L)" for name in ("lipschitz", "lipschitz_gradient")},
}
_SIGNS = ("greater", "greater_equal", "less", "less_equal")


def bound(name: Term, body: Term) -> Term:
    if name.operator not in VARIABLES:
        raise Rejected("what varies here must be a variable: one name, and no constant such as e")
    if name in dimensions(body):
        raise Rejected(f"{name.data} is the size of a matrix, so it cannot vary. Use a new name")
    return name


def over_range(operator: str, body: Term, index: Term, low: Term, high: Term) -> Term:
    if bound(index, body).shape:
        raise Rejected(f"{index.data} is a matrix, so it cannot be an index. Use a new name")
    body = scalar(body, BY_RECURRENCE) if operator == "product" else settled(body)
    return make(operator, body, index, scalar(low), scalar(high))


def signed(over: Term) -> tuple[Term, Term]:
    """The variable of `y` or of `y > 0`, and what is said of its sign."""
    if over.sort != "f":
        return over, TRUE
    if over.operator not in _SIGNS or over.arguments[1] is not ZERO:
        raise Rejected("only a sign can be given here, as in y > 0, y >= 0, y < 0 or y <= 0")
    return over.arguments[0], over


def average(operator: str, body: Term, variables: list[Term]) -> Term:
    if any(each.operator not in VARIABLES for each in variables):
        raise Rejected(
            f"write {FORMS[operator]}. It is over variables, and takes no limits: describe the "
            "measure in a hypothesis, or use sum"
        )
    if len(set(variables)) < len(variables):
        raise Rejected("a variable is listed twice here")
    return make(operator, settled(value(body)), *(bound(each, body) for each in variables))


def function_class(operator: str, body: Term, name: Term, region: Term, *constants: Term) -> Term:
    if region is not TRUE and region.operator not in _SIGNS:
        raise Rejected(
            f"{operator} needs all the points between two values of {name.data}, so that can have "
            "one sign, and no other assumption. Use a new name"
        )
    body = lowered(settled(value(body))) if operator == "lipschitz" else scalar(body)
    return make(operator, body, name, region, *map(scalar, constants))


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
