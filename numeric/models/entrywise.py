"""The formulas of a learning rule in NumPy, with each entrywise operation as a stage of its own."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import sympy

from ...symbolic.kernel.terms import VARIABLES, Term, product, subterms, whole_number
from ...symbolic.learning.rules.entrywise import Entrywise, EntrywiseReader, entry
from ..arrays import Array
from ..compiler.lambdify import NumericReader
from ..compiler.source import generate
from ..derivatives import work_out
from ..linear_algebra import EIGENVALUE_CUTOFF, pseudoinverse

Values = dict[Term, Array]
_WHOLE_MATRIX: dict[str, Callable[[Array], Array]] = {
    "diagonal": lambda matrix: np.linalg.diagonal(matrix)[..., None],
    "diagonal_matrix": lambda column: column * np.eye(column.shape[-2]),
    "pseudoinverse": lambda matrix: pseudoinverse(matrix, EIGENVALUE_CUTOFF),
}


class StageReader(EntrywiseReader, NumericReader):
    """Reads `matrix` as diagonal, with `column` on its diagonal.

    A product with a diagonal matrix becomes a scaling, so that the matrix is never formed.
    """

    def __init__(self, matrix: Any, column: Any) -> None:
        super().__init__()
        self._matrix = matrix
        self._column = self.read(column)

    def _convert(self, node: Any, parts: list[Term]) -> Term:
        if isinstance(node, sympy.MatrixSymbol) and node == self._matrix:
            return self._diagonal_matrix(self._column)
        term = super()._convert(node, parts)
        if not term.shape:
            return term
        if term.operator == "multiply":
            return self._product(term.arguments)
        if term.operator == "pseudoinverse":
            return self._name("pseudoinverse", list(term.arguments), term.shape)
        if term.operator in ("transpose", "power") and (column := self._on(term.arguments[0])):
            count = 1 if term.operator == "transpose" else whole_number(term.arguments[1])
            if count is not None:
                return self._diagonal_matrix(self._map([column], entry(0) ** count))
        return term

    def _diagonal_matrix(self, column: Term) -> Term:
        return self._name("diagonal_matrix", [column], (column.rows, column.rows))

    def _on(self, matrix: Term) -> Term | None:
        """The diagonal of a matrix that is known to have nothing else."""
        for known in self.operations:
            if known.name is matrix and known.kind == "diagonal_matrix":
                return known.operands[0]
        return None

    def _product(self, factors: Sequence[Term]) -> Term:
        result, *rest = (factor for factor in factors if factor.shape)
        for factor in rest:
            if column := self._on(factor):
                result = self._map([result, column.T], entry(0) * entry(1))
            elif column := self._on(result):
                result = self._map([factor, column], entry(0) * entry(1))
            else:
                result = result * factor
        return product([*(factor for factor in factors if not factor.shape), result])


class Formulas:
    """Terms as a function of the values of `inputs`, which are only those that they need."""

    def __init__(self, terms: Sequence[Term], operations: Sequence[Entrywise]) -> None:
        wanted = set(_variables(*terms))
        self._stages: list[tuple[Term, Callable[[Values], Array]]] = []
        for operation in reversed(operations):
            if operation.name in wanted:
                wanted |= {*_variables(*operation.operands), *_constants(operation)}
                self._stages.insert(0, (operation.name, _stage(operation)))
        self.inputs = wanted - {operation.name for operation in operations}
        self._results = _compile(terms)

    def __call__(self, values: Values) -> list[Array]:
        values = dict(values)
        for name, stage in self._stages:
            values[name] = stage(values)
        return self._results(values)


def _variables(*terms: Term) -> list[Term]:
    found = subterms(*map(work_out, terms))
    return [term for term in found if term.operator in VARIABLES]


def _constants(operation: Entrywise) -> set[Term]:
    return set(_variables(operation.body)) - set(map(entry, range(len(operation.operands))))


def _compile(terms: Sequence[Term]) -> Callable[[Values], list[Array]]:
    inputs = _variables(*terms)
    function = generate(inputs, [work_out(term) for term in terms])
    return lambda values: function(*(values[term] for term in inputs))


def _stage(operation: Entrywise) -> Callable[[Values], Array]:
    operands = _compile(operation.operands)
    if operation.kind != "map":
        return lambda values: _WHOLE_MATRIX[operation.kind](*operands(values))
    body, constants = _compile([operation.body]), _constants(operation)

    def mapped(values: Values) -> Array:
        matrices = operands(values)
        entries = {entry(index): matrix for index, matrix in enumerate(matrices)}
        (result,) = body(entries | {term: values[term][..., None, None] for term in constants})
        return np.broadcast_arrays(result, *matrices)[0]

    return mapped
