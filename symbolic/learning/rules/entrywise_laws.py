"""How an entrywise operation follows a change of chart, given how its operands do.

These are the only facts about entrywise operations that a proof of covariance uses:

- equal operands give equal results;
- permuting the operands' parameter axes permutes the result's;
- under a positive scaling, a function of degree j in its entries scales by the j-th power, the
  diagonal of PᵏMPᵏ is P²ᵏ times that of M, and diag(Pᵏv) = Pᵏ·diag(v).
"""

from collections.abc import Callable
from typing import NamedTuple

from ...kernel.terms import Term, equal, greater, make, replace, variable
from ...verdicts.verdict import Verdict
from .entrywise import Entrywise, entry
from .symbolic_steps import Values, defined

_WEIGHTS = {"permutation": (1, 0), "scaling": (0, 1, -1, 2, -2)}


class Laws(NamedTuple):
    """`prove(goal, given)` works under the claim's own hypotheses if `given` is None."""

    kind: str
    map_jacobian: Term
    size: Term
    prove: Callable[[Term, list[Term] | None], Verdict]
    lemmas: list[Verdict]

    def _power(self, weight: int) -> Term:
        base = self.map_jacobian.T if weight > 0 else make("inverse", self.map_jacobian.T)
        return base if abs(weight) == 1 else base ** abs(weight)

    def moved(self, matrix: Term, weight: int) -> Term:
        """With (Pᵀ)^weight applied to each axis that runs over the parameters."""
        if weight and matrix.rows is self.size:
            matrix = self._power(weight) * matrix
        return matrix * self._power(weight).T if weight and matrix.columns is self.size else matrix

    def _holds(self, goal: Term, given: list[Term] | None = None) -> bool:
        verdict = self.prove(goal, given)
        self.lemmas.extend([verdict] if verdict else [])
        return bool(verdict)

    def _weight(self, in_g: Term, in_f: Term) -> int | None:
        for weight in _WEIGHTS.get(self.kind, (0,)):
            expected = self.moved(in_g, weight)
            if expected is in_f or (
                expected.shape == in_f.shape and self._holds(equal(in_f, expected))
            ):
                return weight
        return None

    def _degree(self, body: Term, weights: list[int]) -> int | None:
        scale = variable("scale′")
        entries = [variable(f"u{index + 1}′") for index in range(len(weights))]
        scaled = [scale**weight * each for weight, each in zip(weights, entries, strict=True)]
        plain, moved = (
            replace(body, {entry(index): value for index, value in enumerate(values)})
            for values in (entries, scaled)
        )
        given = [greater(scale, 0), *defined(plain)]
        degrees = dict.fromkeys((sum(weights), 0, 1, -1, 2, -2))
        return next(
            (j for j in degrees if self._holds(equal(moved, scale**j * plain), given)), None
        )

    def follow(self, operation: Entrywise, in_g: Values, in_f: Values) -> Term | None:
        """The operation's result in f's chart, through its result in g's."""
        name, kind, operands, body = operation
        found = [self._weight(replace(each, in_g), replace(each, in_f)) for each in operands]
        weights = [weight for weight in found if weight is not None]
        if len(weights) < len(operands) or replace(body, in_f) is not replace(body, in_g):
            return None
        if not any(weights):
            return name
        if self.kind == "permutation":
            return self.moved(name, 1) if all(weights) else None
        if kind == "diagonal":
            return self.moved(name, 2 * weights[0])
        if kind == "diagonal_matrix":
            odd = weights[0] % 2
            return self._power(weights[0]) * name if odd else self.moved(name, weights[0] // 2)
        degree = self._degree(body, weights)
        return None if degree is None else self.moved(name, degree)
