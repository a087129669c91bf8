"""Entries at any index, and the matrices that are given by a formula for their entries."""

from flint import fmpq

from ..axioms import Law, axiom, require
from ..derivatives import linear_in_the_first
from ..evaluation import Value, is_exact
from ..logic import negate
from ..operators import REFUSED, Definition, Operator
from ..scopes import between, delta, each, last, table, unit
from ..terms import (
    ONE,
    TRUE,
    ZERO,
    Term,
    all_of,
    at_least,
    column_of,
    equal,
    everywhere,
    make,
    product,
    same_shape,
    same_square,
    shapeless,
    sized,
    whole_number,
)
from .definiteness import semidefinite
from .matrices import trace


def element(a: Term, i: Term, j: Term) -> Term:
    return make("element", a, i, j)


def _inside(a: Term, i: Term, j: Term) -> Term:
    pairs = ((i, a.rows), (j, a.columns))
    return all_of(TRUE if x is ZERO else between(x, ZERO, last(size)) for x, size in pairs)


def _value(a: Value, i: Value, j: Value) -> Value:
    if not is_exact(i, j):
        return None
    inside = i.q == j.q == 1 and 0 <= i < a.nrows() and 0 <= j < a.ncols()
    return a[int(i.p), int(j.p)] if inside else fmpq(0)


Operator(
    "element", ("mss", "s"), shapeless, _inside, everywhere, linear_in_the_first, _value, REFUSED
)


def hadamard(*factors: Term) -> Term:
    same_shape(*factors)
    shape = factors[0].rows, factors[0].columns
    return table(lambda i, j: product(element(each, i, j) for each in factors), *shape)


def diagonal_matrix(v: Term) -> Term:
    size = column_of(v)[0]
    return table(lambda i, j: delta(i, j) * element(v, i, ZERO), size, size)


def ones(rows: Term, columns: Term) -> Term:
    return table(lambda i, j: ONE, *sized(rows, columns))


def _map(body: Term, variable: Term, a: Term) -> Term:
    return table(
        lambda i, j: make("substitute", body, variable, element(a, i, j)), a.rows, a.columns
    )


def _tabulate(body: Term, row: Term, column: Term, *shape: Term) -> Term:
    return table(lambda i, j: make("substitute", body, row, i, column, j), *sized(*shape))


def _softmax(v: Term) -> Term:
    weights = table(lambda i, j: make("exp", element(v, i, j)), *column_of(v))
    return trace(ones(ONE, v.rows) * weights) ** -1 * weights


Definition("delta", ("ss", "s"), delta)
Definition("hadamard", ("m+", "m"), hadamard)
Definition("diagonal_matrix", ("m", "m"), diagonal_matrix)
Definition(
    "diagonal", ("m", "m"), lambda a: table(lambda i, j: element(a, i, i), same_square(a)[0], ONE)
)
Definition("ones", ("ss", "m"), ones)
Definition("map", ("ssm", "m"), _map)
Definition("tabulate", ("sssss", "m"), _tabulate)
Definition("softmax", ("m", "m"), _softmax)
Definition("hessian", ("sm", "m"), lambda f, x: make("jacobian", make("gradient", f, x), x))


def entries_agree(a: Term, b: Term) -> Term:
    def row(i: Term) -> Term:
        return each(lambda j: equal(element(a, i, j), element(b, i, j)), ZERO, last(a.columns))

    return each(row, ZERO, last(a.rows))


@axiom("mm")
def equal_entries(a: Term, b: Term) -> Law:
    """Matrices whose entries are equal are equal."""
    return Law([entries_agree(a, b)], equal(a, b))


@axiom("s")
def literal_element(value: Term) -> Law:
    """An element at literal indices inside the matrix is that entry."""
    require(value.operator == "element")
    a, *place = value.arguments
    return Law([], equal(value, make("entry", a, data=tuple(map(whole_number, place)))))


@axiom("m", converse=True)
def diagonal_semidefinite(v: Term) -> Law:
    """diag(v) is semidefinite exactly when no entry of v is negative."""
    signs = each(lambda i: at_least(element(v, i, ZERO), 0), ZERO, last(v.rows))
    return Law([semidefinite(diagonal_matrix(v))], signs)


@axiom("mm")
def schur_product(p: Term, q: Term) -> Law:
    """For semidefinite P and Q, P ⊙ Q is semidefinite."""
    return Law([semidefinite(p), semidefinite(q)], semidefinite(hadamard(p, q)))


@axiom("ms")
def permutation_columns(p: Term, index: Term) -> Law:
    """Each column, and each row, of an orthogonal matrix of 0s and 1s is a unit vector."""
    size, end = p.rows, last(p.rows)

    def has_a_unit(matrix: Term) -> Term:
        column = matrix * unit(size, ONE, index, ZERO)
        return negate(each(lambda k: negate(equal(column, unit(size, ONE, k, ZERO))), ZERO, end))

    premises = [make("orthogonal", p), equal(hadamard(p, p), p), between(index, ZERO, end)]
    return Law(premises, make("and", has_a_unit(p), has_a_unit(p.T)))
