"""Sums, products, powers and relations as people write them, with the shapes made to fit.

A 1×1 matrix serves as a scalar, 0 as a zero matrix, and `I` takes its size from its neighbours.
"""

from ...kernel.errors import Rejected
from ...kernel.terms import ONE, ZERO, Term, make, product, replace, size_text, variable

_OPEN_SIZE = variable("?")
IDENTITY = make("identity", _OPEN_SIZE)
E = make("exp", ONE)
DECLARE = "Declare a matrix with --matrix A:m,n (in Python, use its MatrixSymbol in the statement)"


def describe(term: Term) -> str:
    if term.shape is None:
        return "a scalar" if term.sort == "s" else "a claim"
    return f"a {size_text(term.rows)}×{size_text(term.columns)} matrix"


def is_open(term: Term) -> bool:
    return term.shape is not None and term.rows is _OPEN_SIZE


def sized(term: Term, size: Term) -> Term:
    return replace(term, {_OPEN_SIZE: size}) if is_open(term) else term


def settled(term: Term) -> Term:
    if is_open(term):
        raise Rejected("the size of I cannot be told here. Write Identity(n)")
    return term


def value(term: Term) -> Term:
    if term.sort == "f":
        raise Rejected("a claim cannot serve as a value. Join claims with and, or, => or <=>")
    return term


def lowered(term: Term) -> Term:
    return make("trace", term) if term.shape == (ONE, ONE) else term


def scalar(term: Term, fix: str = "") -> Term:
    if lowered(value(term)).shape:
        raise Rejected(f"a scalar is needed here, not {describe(term)}{fix and '. '}{fix}")
    return lowered(term)


def matrix(term: Term) -> Term:
    if term.shape is None:
        raise Rejected(f"a matrix is needed here, not {describe(term)}. {DECLARE}")
    return term


def claim(term: Term) -> Term:
    if term.sort != "f":
        raise Rejected(
            f"a claim is needed here, not {describe(term)}. Compare it with =, <= or >= "
            "(=> means implies)"
        )
    return term


def alike(terms: list[Term]) -> list[Term]:
    """The terms of a sum, or the sides of an equation, in one shape."""
    shaped = [value(term) for term in terms if term is not ZERO]
    if any(term.shape is None for term in shaped):
        terms = shaped = [lowered(term) for term in terms]
    matrices = [term for term in shaped if term.shape]
    if not matrices:
        return terms
    model = next((term for term in matrices if not is_open(term)), matrices[0])
    zero = make("zero", model.rows, model.columns)
    fitted = [zero if term is ZERO else sized(term, model.rows) for term in terms]
    for term in fitted:
        if term.shape != model.shape:
            fix = "Is a transpose missing?" if term.shape else f"Multiply it by I? {DECLARE}"
            raise Rejected(f"{describe(model)} does not fit {describe(term)}. {fix}")
    return fitted


def relation(operator: str, left: Term, right: Term) -> Term:
    if operator in ("equal", "unequal"):
        return make(operator, *map(settled, alike([left, right])))
    fix = "For matrices, write A ⪰ B, which is positive_semidefinite(A - B), or A ≻ B"
    return make(operator, scalar(left, fix), scalar(right, fix))


def multiplied(factors: list[Term]) -> Term:
    """The product, from left to right."""
    done: list[Term] = []
    shape = None
    for factor in map(value, factors):
        if shape and factor.shape and shape[1] is not factor.rows:
            so_far = product(done)
            if shape == (ONE, ONE):
                done, shape = [lowered(so_far)], None
            elif factor.shape == (ONE, ONE):
                factor = lowered(factor)
            elif is_open(so_far):
                done, shape = [sized(so_far, factor.rows)], (factor.rows, factor.rows)
            elif is_open(factor):
                factor = sized(factor, shape[1])
            else:
                sides = f"{describe(so_far)} by {describe(factor)}"
                raise Rejected(f"cannot multiply {sides}. Is a transpose missing?")
        if factor.shape:
            shape = (shape or factor.shape)[0], factor.columns
        done.append(factor)
    return product(done)


def reciprocal(divisor: Term) -> Term:
    if divisor is ZERO:
        raise Rejected("this divides by zero")
    return scalar(divisor, "Multiply by inv(A) in place of dividing by A") ** -1
