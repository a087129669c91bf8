"""What is known before the search: how the axes move, and what the rule's quantities become."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ...kernel.terms import Term, make, product

# The powers (r, c) in a law X_f = M(r)·X_g·M(c)ᵀ. M(1) is Pᵀ, M(−1) is P⁻¹, and M(0) is I.
Kind = tuple[int, ...]
UNCHANGED: Kind = (0, 0)
POINT: Kind = ()  # The law of the parameters under a map with an offset: X_f = P⁻¹(X_g − b).
_MOST_SCALINGS = 4


class Motion(NamedTuple):
    """An invertible P that acts on each axis of its size.

    Its `nature` is "permutation", "orthogonal", "scaling" (a positive diagonal) or "linear".
    """

    matrix: Term
    nature: str

    @property
    def is_orthogonal(self) -> bool:
        return self.nature in ("permutation", "orthogonal")


class Motions:
    """The motion of each size. An axis of any other size stays as it is."""

    def __init__(self, *motions: Motion, offset: Term | None = None) -> None:
        self.offset = offset
        self.of = {motion.matrix.rows: motion for motion in motions}

    def nature(self, size: Term) -> str | None:
        return self.of[size].nature if size in self.of else None

    def powers(self, size: Term) -> list[int]:
        if size not in self.of or self.of[size].is_orthogonal:
            return [0, 1] if size in self.of else [0]
        most = _MOST_SCALINGS if self.nature(size) == "scaling" else 1
        return sorted(range(-most, most + 1), key=abs)

    def power(self, size: Term, power: int) -> int:
        """Of the powers that give the same matrix, the one in `powers`."""
        if size not in self.of:
            return 0
        return abs(power) if self.of[size].is_orthogonal else power

    def kind(self, term: Term, row: int, column: int) -> Kind:
        if not term.shape:
            return UNCHANGED
        return self.power(term.rows, row), self.power(term.columns, column)

    def distorts(self, size: Term, power: int) -> bool:
        """Whether lengths along this axis may change."""
        return bool(power) and not self.of[size].is_orthogonal

    def moved(self, term: Term, kind: Kind) -> Term:
        """The right side of the term's law."""
        if kind == POINT and self.offset:
            return self.moved(term - self.offset, self.kind(term, -1, 0))
        if kind == UNCHANGED:
            return term
        left, right = self._factors(term.rows, kind[0]), self._factors(term.columns, kind[1])
        flipped = [x.arguments[0] if x.operator == "transpose" else x.T for x in right]
        return product([*left, term, *flipped])

    def _factors(self, size: Term, power: int) -> list[Term]:
        if not power:
            return []
        matrix = self.of[size].matrix
        return [matrix.T if power > 0 else make("inverse", matrix)] * abs(power)


class Quantity(NamedTuple):
    """A variable of the rule: its value in each chart, and the laws that relate the two."""

    in_f: Term
    in_g: Term
    kinds: tuple[Kind, ...]


class Target(NamedTuple):
    """A part of the goal, which follows from this law of this part of the rule."""

    formula: Term
    root: Term
    kind: Kind


@dataclass(frozen=True)
class Plan:
    """A hint for the prover. The kernel checks the proof against the statement alone."""

    motions: Motions
    quantities: Mapping[Term, Quantity]
    targets: tuple[Target, ...]
    others: tuple[Term, ...] = ()  # Any further parts of the rule that the goal has.
