"""A rule, called once on symbols, as kernel terms that any chart can be substituted into."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice, product
from typing import Any

from ...kernel.meaning import meaning
from ...kernel.terms import MEANS, NAMING, TRUE, Term, all_of, conjuncts, make, named_by, subterms
from ...statements.errors import StatementError
from ...statements.from_sympy import Reader
from ...statements.statement import as_list, read_formula
from ...statements.symbols import Symbols
from .recurrence import is_traced, quantities, recurrences_of
from .rule import (
    OUTPUTS,
    PARAMETERS,
    LayerAt,
    as_rule,
    is_taken,
    require_kind,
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
    points: list[Any]  # An `At` or a `LayerAt` for each step, with terms for fields.
    steps: list[list[Term]]  # For each rule.
    given: list[Term]
    outputs: Term
    parameters: Term
    rules: Sequence[Any] = ()

    @property
    def roots(self) -> list[Term]:
        return [step for steps in self.steps for step in steps]

    @property
    def is_layer(self) -> bool:
        return isinstance(self.points[0], LayerAt)

    @property
    def reads_examples(self) -> bool:
        """Whether N, or a quantity with a row or a column for each example, plays any part."""
        return self.uses(self.outputs)

    def uses(self, term: Term) -> bool:
        return term in subterms(*self.roots, *self.given)


def symbolic_outcomes(
    rules: Sequence[Any], steps: Any, given: Any, layer: bool = False, most: int = MOST_STEPS
) -> list[SymbolicSteps]:
    """One for each outcome of the rules' comparisons of sizes, which is among its `given`."""
    if isinstance(steps, bool) or not isinstance(steps, int) or not 1 <= steps <= most:
        raise ValueError(
            f'steps must be a whole number from 1 to {MOST_STEPS}, or "all", not {steps!r}'
        )
    for rule in rules:
        require_kind(rule, layer)
    reader = Reader(Symbols(partial(is_taken, layer=layer)))
    symbols = [symbolic_point(f"_{k}" if steps > 1 else "", layer) for k in range(1, steps + 1)]
    points = [type(at)(*map(reader.read, quantities(at))) for at in symbols]
    moves = []
    for rule in (as_rule(each) for each in rules if not is_traced(each)):
        state = rule.init(symbols[0])
        for at in symbols:
            step, state = take_step(rule, at, state)
            moves.append(step)
    stated = [each for at in symbols for each in stated_at(at, given)]
    fitted = with_our_sizes(*moves, *stated, layer=layer, symbols=reader.symbols)
    read = iter([*map(reader.read, fitted[: len(moves)])])
    choices = [
        _unrolled(rule, reader, points) if is_traced(rule) else [([*islice(read, steps)], TRUE)]
        for rule in rules
    ]
    stated = with_our_sizes(*stated, layer=layer, symbols=reader.symbols)
    hypotheses = [read_formula(reader, each, "a hypothesis") for each in stated]
    sizes = reader.read(OUTPUTS), reader.read(PARAMETERS)
    outcomes = []
    for choice in product(*choices):
        taken = [each for each, _ in choice]
        refuse_binders(points, *hypotheses, *(step for each in taken for step in each))
        compared = conjuncts(all_of(each for _, each in choice))
        assumed = [*compared, *hypotheses]
        outcomes.append(SymbolicSteps(reader, points, taken, assumed, *sizes, rules))
    return outcomes


def stated_at(at: Any, given: Any) -> list[Any]:
    stated = as_list(given(at) if callable(given) else given)
    if any(isinstance(each, str) for each in stated):
        raise StatementError("the hypotheses of a rule must be SymPy relations, not text")
    return stated


def _unrolled(rule: Any, reader: Reader, points: list[Any]) -> list[tuple[list[Term], Term]]:
    moved = [dict(zip(quantities(points[0]), quantities(at), strict=True)) for at in points]
    found = recurrences_of(rule, reader, points[0])
    return [([*each.unrolled(moved)], each.sizes) for each in found]


def refuse_binders(points: list[Any], *roots: Term) -> None:
    """A change of chart replaces the quantities of `at`, and says nothing of a measure."""
    known = {each for at in points for each in quantities(at)}
    for term in (each for each in subterms(*roots) if each.operator in NAMING):
        if term.operator in MEANS:
            raise StatementError(
                f"cv.{term.operator} cannot stand in a rule or its hypotheses. Use a symbol for it"
            )
        if bound := known.intersection(named_by(term.operator, term.arguments)):
            raise StatementError(
                f"{bound.pop().data} is a quantity of `at`, so it cannot be bound. Use a new symbol"
            )


def defined(*terms: Term) -> list[Term]:
    """What it takes for these terms to have values."""
    needs = [need for term in terms for need in conjuncts(meaning(term).defined)]
    return list(dict.fromkeys(needs))


def matrix_variable(name: str, rows: Term, columns: Term) -> Term:
    return make("matrix_variable", rows, columns, data=name)
