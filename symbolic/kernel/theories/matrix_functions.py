"""Roots, whole powers and the exponential of a square matrix."""

from flint import arb_mat

from ..axioms import Law, axiom, require
from ..derivatives import UNDER_A_TRACE, Slopes, only_the_first
from ..errors import Rejected
from ..evaluation import Value, alike, identity, is_exact, sign
from ..operators import REFUSED, Definition, Operator, primitive
from ..scopes import series, table
from ..terms import (
    ZERO,
    Shape,
    Term,
    all_of,
    any_of,
    at_least,
    equal,
    everywhere,
    make,
    number,
    rebuild,
    same_square,
    total,
    whole_number,
)
from .blocks import bands
from .definiteness import semidefinite
from .determinants import det
from .kronecker import kron, vec
from .matrices import eye, trace

MOST_DEGREE = 64
MOST_SPECTRUM_BITS = 2_000
FUNCTIONS_OF_A_MATRIX = ("matrix_root", "whole_power", "expm")


def root(a: Term, degree: Term) -> Term:
    return make("matrix_root", a, degree)


def expm(a: Term) -> Term:
    return make("expm", a)


def whole_power(a: Term, count: Term) -> Term:
    return make("whole_power", a, count)


def _power_of(a: Term, exponent: Term) -> Term:
    same_square(a)
    if exponent.operator != "number":
        return whole_power(a, exponent)
    base = a if exponent.data.q == 1 else root(a, number(exponent.data.q))
    base, count = make("inverse", base) if exponent.data < 0 else base, abs(exponent.data.p)
    return base if count == 1 else base ** number(count)


def eigenvalues(symmetric: Value) -> list[Value]:
    """The distinct ones of an exact symmetric matrix, exact where rational. Empty if too long."""
    found, polynomial = [], symmetric.charpoly()
    if max(each.height_bits() for each in polynomial.coeffs()) > MOST_SPECTRUM_BITS:
        return []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() == 1:
            found.append(-factor[0] / factor[1])
        else:
            found += [each.real for each, _ in factor.complex_roots()]
    return found


def _root_shape(a: Term, degree: Term) -> Shape:
    if not 1 < (whole_number(degree) or 0) <= MOST_DEGREE:
        raise Rejected(f"the degree of a matrix's root must be from 2 to {MOST_DEGREE}")
    return same_square(a)


def _root_value(a: Value, degree: Value) -> Value:
    """By Lagrange's interpolation at the eigenvalues."""
    if not is_exact(a) or not primitive("positive_semidefinite").value(a):
        return None
    spectrum = eigenvalues(a)
    roots = [primitive("power").value(each, 1 / degree) for each in spectrum]
    if not roots or any(each is None for each in roots):
        return None
    a, one, *_ = alike([a, identity(a.nrows()), *spectrum, *roots])
    result = 0 * one
    for place, (own, value) in enumerate(zip(spectrum, roots, strict=True)):
        part = one * value
        for other in spectrum[:place] + spectrum[place + 1 :]:
            part = part * (a - one * other) * (1 / (own - other))
        result = result + part
    return result


def _root_slope(s: Term, slopes: Slopes) -> Term:
    """The solution X of Σ SᵏXS^(q−1−k) = dA, through vec."""
    degree, size = int(s.arguments[1].data), s.rows
    linear_map = total(kron(s ** (degree - 1 - k), s**k) for k in range(degree))
    solution = make("inverse", linear_map) * vec(only_the_first(slopes))
    return table(lambda i, j: make("element", solution, j * size + i, ZERO), size, size)


def _power_value(a: Value, count: Value) -> Value:
    if not is_exact(count) or count.q != 1:
        return None
    if count < 0:
        a = primitive("inverse").value(a) if sign(a.det()) else None
    return None if a is None else primitive("power").value(a, abs(count))


def _power_slope(term: Term, slopes: Slopes) -> Term:
    (a, count), slope = term.arguments, only_the_first(slopes)
    return series(
        lambda k: whole_power(a, count - 1 - k) * slope * whole_power(a, k), ZERO, count - 1
    )


def exponential_slope(a: Term, e: Term) -> Term:
    """The upper right block of the exponential of [[A, E], [0, A]]."""
    first, second = bands([a.rows, a.rows])
    whole = total([first * a * first.T, first * e * second.T, second * a * second.T])
    return first.T * expm(whole) * second


def _exponential(a: Value) -> Value:
    return identity(a.nrows()) if is_exact(a) and not any(a.entries()) else arb_mat(a).exp()


Definition("power_of", ("ms", "m"), _power_of)
Operator(
    "matrix_root",
    signature=("ms", "m"),
    shape=_root_shape,
    domain=lambda a, degree: semidefinite(a),
    smooth=lambda a, degree: all_of([make("invertible", a), make("symmetric", a)]),
    derivative=_root_slope,
    value=_root_value,
    entries=REFUSED,
)
Operator(
    "whole_power",
    signature=("ms", "m"),
    shape=lambda a, count: same_square(a),
    domain=lambda a, k: all_of(
        [make("integer", k), any_of([at_least(k, 0), make("invertible", a)])]
    ),
    smooth=lambda a, count: at_least(count, 0),
    derivative=_power_slope,
    value=_power_value,
    entries=REFUSED,
)
Operator(
    "expm",
    signature=("m", "m"),
    shape=same_square,
    domain=everywhere,
    smooth=everywhere,
    derivative=lambda term, slopes: exponential_slope(term.arguments[0], only_the_first(slopes)),
    value=_exponential,
    entries=REFUSED,
)


def _root_under_a_trace(s: Term) -> Term:
    degree = s.arguments[1].data
    return number(1 / degree) * make("inverse", s) ** number(degree - 1)


def _power_under_a_trace(term: Term) -> Term:
    a, count = term.arguments
    return count * whole_power(a, count - 1)


UNDER_A_TRACE.update(
    expm=lambda term: term, matrix_root=_root_under_a_trace, whole_power=_power_under_a_trace
)


def _domains(*values: Term) -> list[Term]:
    require(all(value.operator in FUNCTIONS_OF_A_MATRIX for value in values))
    return [primitive(value.operator).domain(*value.arguments) for value in values]


@axiom("ms")
def matrix_root(a: Term, degree: Term) -> Law:
    """For a semidefinite A, its q-th root is semidefinite, and the q-th power of that is A."""
    s = root(a, degree)
    return Law([semidefinite(a)], make("and", semidefinite(s), equal(s**degree, a)))


@axiom("msm")
def matrix_root_unique(a: Term, degree: Term, s: Term) -> Law:
    """If S is semidefinite and its q-th power is A, then S is the q-th root of A."""
    return Law([semidefinite(s), equal(s**degree, a)], equal(root(a, degree), s))


@axiom("mms")
def matrix_root_monotone(a: Term, b: Term, degree: Term) -> Law:
    """If 0 ⪯ A ⪯ B, the q-th roots are in the same order (Löwner and Heinz)."""
    premises = [semidefinite(a), semidefinite(b - a)]
    return Law(premises, semidefinite(root(b, degree) - root(a, degree)))


@axiom("mmm")
def function_intertwines(value: Term, x: Term, b: Term) -> Law:
    """For a root, a whole power or the exponential g, AX = XB gives g(A)·X = X·g(B)."""
    require(value.operator in FUNCTIONS_OF_A_MATRIX)
    other = rebuild(value, [b, *value.arguments[1:]])
    premises = [*_domains(value, other), equal(value.arguments[0] * x, x * b)]
    return Law(premises, equal(value * x, x * other))


@axiom("m")
def function_transpose(value: Term) -> Law:
    """For a root, a whole power or the exponential g, g(A)ᵀ = g(Aᵀ)."""
    premises = _domains(value)
    return Law(
        premises, equal(value.T, rebuild(value, [value.arguments[0].T, *value.arguments[1:]]))
    )


@axiom("ms")
def whole_power_literal(a: Term, count: Term) -> Law:
    """For a literal k ≥ 0, Aᵏ is the product of k factors A."""
    return Law([], equal(whole_power(a, count), a**count))


@axiom("mss")
def whole_power_sum(a: Term, j: Term, k: Term) -> Law:
    """Wherever both powers exist, AʲAᵏ = A^(j + k)."""
    powers = whole_power(a, j), whole_power(a, k)
    return Law(_domains(*powers), equal(powers[0] * powers[1], whole_power(a, j + k)))


@axiom("ms")
def whole_power_determinant(a: Term, k: Term) -> Law:
    """det Aᵏ = (det A)ᵏ."""
    return Law(_domains(whole_power(a, k)), equal(det(whole_power(a, k)), det(a) ** k))


@axiom("mm")
def exponential_sum(a: Term, b: Term) -> Law:
    """If AB = BA, then exp(A)·exp(B) = exp(A + B)."""
    return Law([equal(a * b, b * a)], equal(expm(a) * expm(b), expm(a + b)))


@axiom("ss")
def exponential_scalar(c: Term, size: Term) -> Law:
    """exp(cI) = exp(c)·I."""
    return Law([], equal(expm(c * eye(size)), make("exp", c) * eye(size)))


@axiom("m")
def exponential_determinant(a: Term) -> Law:
    """det exp(A) = exp(tr A)."""
    return Law([], equal(det(expm(a)), make("exp", trace(a))))


@axiom("mm")
def exponential_commuting_slope(a: Term, e: Term) -> Law:
    """If AE = EA, the derivative of exp at A along E is E·exp(A)."""
    return Law([equal(a * e, e * a)], equal(exponential_slope(a, e), e * expm(a)))
