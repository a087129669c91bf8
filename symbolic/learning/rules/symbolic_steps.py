"""A rule, called once on symbols, as kernel terms that any chart can be substituted into."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

from ...kernel.meaning import meaning
from ...kernel.terms import MEANS, NAMING, Term, conjuncts, make, named_by, subterms
from ...statements.errors import StatementError
from ...statements.from_sympy import Reader
from ...statements.statement import as_list, read_formula
from ...statements.symbols import Symbols
from .rule import (
    OUTPUTS,
    PARAMETERS,
    At,
    as_rule,
    is_taken,
    symbolic_point,
    take_step,
    with_our_sizes,
)

MOST_STEPS = 10
Values = dict[Term, Term]


@dataclass(frozen=True)
class SymbolicSteps:
    """The first steps of some rules, in terms of the quantities at each step."""

    reader: Reader
    points: list[At]  # One for each step, with terms for fields.
    steps: list[list[Term]]  # For each rule.
    given: list[Term]
    outputs: Term
    parameters: Term

    @property
    def roots(self) -> list[Term]:
        return [step for steps in self.steps for step in steps]

    def uses(self, term: Term) -> bool:
        return term in subterms(*self.roots, *self.given)


def symbolic_steps(rules: Sequence[Any], steps: int, given: Any) -> SymbolicSteps:
    if isinstance(steps, bool) or not isinstance(steps, int) or not 1 <= steps <= MOST_STEPS:
        raise ValueError(f"steps must be a whole number from 1 to {MOST_STEPS}, not {steps!r}")
    reader = Reader(Symbols(is_taken))
    symbols = [symbolic_point(f"_{index + 1}" if steps > 1 else "") for index in range(steps)]
    points = [At(*(reader.read(getattr(at, each.name)) for each in fields(At))) for at in symbols]
    moves = []
    for rule in map(as_rule, rules):
        state = rule.init(symbols[0])
        for at in symbols:
            step, state = take_step(rule, at, state)
            moves.append(step)
    stated = [each for at in symbols for each in as_list(given(at) if callable(given) else given)]
    if any(isinstance(each, str) for each in stated):
        raise StatementError("the hypotheses of a rule must be SymPy relations, not text")
    fitted = with_our_sizes(*moves, *stated)
    taken = [[*map(reader.read, fitted[i : i + steps])] for i in range(0, len(moves), steps)]
    hypotheses = [read_formula(reader, each, "a hypothesis") for each in fitted[len(moves) :]]
    _refuse_binders(points, *hypotheses, *(step for each in taken for step in each))
    return SymbolicSteps(
        reader, points, taken, hypotheses, reader.read(OUTPUTS), reader.read(PARAMETERS)
    )


def _refuse_binders(points: list[At], *roots: Term) -> None:
    """A change of chart replaces the quantities of `at`, and says nothing of a measure."""
    quantities = {getattr(at, each.name) for at in points for each in fields(At)}
    for term in (each for each in subterms(*roots) if each.operator in NAMING):
        if term.operator in MEANS:
            raise StatementError(
                f"cv.{term.operator} cannot stand in a rule or its hypotheses. Use a symbol for it"
            )
        if bound := quantities.intersection(named_by(term.operator, term.arguments)):
            raise StatementError(
                f"{bound.pop().data} is a quantity of `at`, so it cannot be bound. Use a new symbol"
            )


def defined(*terms: Term) -> list[Term]:
    """What it takes for these terms to have values."""
    needs = [need for term in terms for need in conjuncts(meaning(term).defined)]
    return list(dict.fromkeys(needs))


def matrix_variable(name: str, rows: Term, columns: Term) -> Term:
    return make("matrix_variable", rows, columns, data=name)
