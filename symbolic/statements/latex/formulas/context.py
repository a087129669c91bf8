"""What a formula is read against."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ....kernel.terms import FUNCTIONS, ONE, VARIABLES, Term, inputs_of, subterms
from ....notation.binders import names_among
from .names import Names


def name_of(term: Term) -> str | None:
    """Of a variable, or of the function that is applied."""
    if term.operator in FUNCTIONS:
        return str(term.data[0])
    return term.data if term.operator in VARIABLES else None


def head_of(side: Term) -> str | None:
    """The name, if the side of an equation is a variable, or a function at a point."""
    if side.operator == "trace" and side.arguments[0].shape == (ONE, ONE):
        side = side.arguments[0]  # The scalar value of a function of a matrix.
    is_a_slope = side.operator == "apply" and any(side.data[1])
    return None if is_a_slope else name_of(side)


def whole_of(side: Term) -> Term:
    """The matrix, if this is an entry of one."""
    return side.arguments[0] if side.operator in ("entry", "element") else side


def names_in(*terms: Term) -> set[str]:
    """Those of the variables, the sizes and the functions."""
    return names_among(subterms(*terms))


def point_of(application: Term) -> tuple[Term, ...]:
    return inputs_of(application) if application.operator == "mapping" else application.arguments


class Use(NamedTuple):
    """How a function's arguments were written, which is how a paper tells its densities apart."""

    bar: str  # Which, and where.
    semicolons: tuple[int, ...]  # The arguments that one follows.
    # The rest is only for a conditional, such as p(x | y).
    spelling: str = ""
    letters: tuple[frozenset[str], ...] = ()  # Of each argument, without scripts and accents.
    is_named_by_scripts: bool = False


@dataclass
class Context:
    """Where names are open, reading adds to them."""

    names: Names
    measures: dict[str, str]  # Which variables each named measure is of, and the reverse.
    hypotheses: Sequence[Term] = ()
    uses: dict[str, frozenset[Use]] = field(default_factory=dict)  # Of each function.

    @cached_property
    def definite(self) -> set[Term]:
        return {x.arguments[0] for x in self.hypotheses if x.operator == "positive_definite"}

    def own_inputs(self, function: str) -> tuple[Term, ...] | None:
        """The variables in which the hypotheses define the function, if they agree on those."""
        sides = (x.arguments[0] for x in subterms(*self.hypotheses) if x.operator == "equal")
        points = {point_of(x) for x in sides if x.operator in FUNCTIONS and x.data[0] == function}
        points = {point for point in points if all(x.operator in VARIABLES for x in point)}
        return points.pop() if len(points) == 1 else None
