"""A layer in two charts: W_g = P·W_f·Qᵀ, so that a_f = Qᵀa_g and δ_f = Pᵀδ_g."""

from typing import NamedTuple

from ...kernel.scopes import each, last
from ...kernel.terms import ONE, ZERO, Term, equal, greater, make, product
from .map_classes import MapClass, Pair
from .rule import LayerAt


class Side(NamedTuple):
    """P or Q, with what its class says of it. The identity has no `matrix` and no `inverse`."""

    matrix: Term | None = None
    inverse: Term | None = None
    facts: tuple[Term, ...] = ()


def with_entries(matrix: Term, kind: MapClass, name: str) -> tuple[Term, list[Term]]:
    """The member, and what its class says of its entries. `name` is for a scaling's diagonal."""
    if kind.name == "permutation":
        return matrix, [equal(make("hadamard", matrix, matrix), matrix)]
    if kind.name != "scaling":
        return matrix, []
    scales = make("matrix_variable", matrix.rows, ONE, data=name)
    positive = each(lambda i: greater(make("element", scales, i, ZERO), 0), ZERO, last(scales.rows))
    return make("diagonal_matrix", scales), [positive]


def _side(kind: MapClass, name: str, size: Term, by_entries: bool) -> Side:
    """Any member of the class. Unless `by_entries`, the facts admit more than the class.

    Then a permutation is any orthogonal matrix, and a scaling is any positive definite one.
    """
    if kind.predicate is None:
        return Side()
    matrix = make("matrix_variable", size, size, data=name)
    matrix, facts = with_entries(matrix, kind, f"{name.lower()}′") if by_entries else (matrix, [])
    inverse = matrix.T if kind.predicate == "orthogonal" else make("inverse", matrix)
    return Side(matrix, inverse, (*facts, make(kind.predicate, matrix)))


class LayerCharts(NamedTuple):
    """The change from f's chart to g's. Each `at` has terms for fields, and is in g's chart."""

    left: Side
    right: Side

    @property
    def facts(self) -> list[Term]:
        return [*self.left.facts, *self.right.facts]

    def pushed(self, step: Term) -> Term:
        """P·step·Qᵀ: what a step in f's chart does to g's weight."""
        return _product(self.left.matrix, step, _transposed(self.right.matrix))

    def pulled(self, gradient: Term) -> Term:
        """Pᵀ·gradient·Q."""
        return _product(_transposed(self.left.matrix), gradient, self.right.matrix)

    def in_f(self, at: LayerAt, factored: bool) -> dict[Term, Term]:
        """Each quantity in f's chart. `factored` is as for `in_g`."""
        return {
            at.weight: _product(self.left.inverse, at.weight, _transposed(self.right.inverse)),
            at.inputs: _product(_transposed(self.right.matrix), at.inputs),
            at.output_gradients: _product(_transposed(self.left.matrix), at.output_gradients),
            at.gradient: self.pulled(in_g(at, factored).get(at.gradient, at.gradient)),
        }


def layer_charts(pair: Pair, rows: Term, columns: Term, by_entries: bool) -> LayerCharts:
    return LayerCharts(
        _side(pair.left, "P", rows, by_entries), _side(pair.right, "Q", columns, by_entries)
    )


def in_g(at: LayerAt, factored: bool) -> dict[Term, Term]:
    """The gradient as ΔAᵀ, if `factored`.

    Where neither the rule nor a hypothesis reads Δ, A or N, it may as well stay one free matrix,
    since every matrix is such a product.
    """
    return {at.gradient: at.output_gradients * at.inputs.T} if factored else {}


def _transposed(matrix: Term | None) -> Term | None:
    if matrix is None:
        return None
    return matrix.arguments[0] if matrix.operator == "transpose" else matrix.T


def _product(*factors: Term | None) -> Term:
    return product(factor for factor in factors if factor is not None)
