"""Python's `if` on constants or on the step's number: both ways are read, and joined by `where`."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import sympy

from ...symbolic.kernel.logic import negate
from ...symbolic.kernel.terms import Term, subterms
from ...symbolic.kernel.variables import free_variables
from ...symbolic.learning.rules.recurrence import COUNTER
from ...symbolic.statements.to_sympy import to_sympy
from ..errors import Unreadable, frames_here, refusal

Result = TypeVar("Result")
Answers = dict[Term, bool]
MOST_QUESTIONS, MOST_RUNS = 24, 400


class Fork(Exception):
    """A run has met a question that its answers leave open."""

    def __init__(self, formula: Term, answers: Answers) -> None:
        self.formula, self.answers, self.frames = formula, answers, frames_here()


def recall(formula: Term, answers: Answers) -> bool:
    if formula in answers:
        return answers[formula]
    if (opposite := negate(formula)) in answers:
        return not answers[opposite]
    raise Fork(formula, answers)


def explored(
    run: Callable[[Answers], Result], join: Callable[[Term, Result, Result], Result]
) -> Result:
    """Runs the code again for each answer to each `Fork` on the answers that it was given."""
    runs = 0

    def explore(answers: Answers) -> Result:
        nonlocal runs
        runs += 1
        try:
            return run(answers)
        except Fork as caught:
            if caught.answers is not answers:
                raise
            fork = caught
        if len(answers) >= MOST_QUESTIONS or runs > MOST_RUNS:
            reason = "it branches too often, or loops for as long as a constant or the step says"
            raise refusal(reason, fork.frames)
        then, otherwise = (explore(answers | {fork.formula: each}) for each in (True, False))
        try:
            return join(fork.formula, then, otherwise)
        except Unreadable as error:
            raise refusal(error, fork.frames) from None

    return explore({})


class Signs:
    """What the declared signs of the constants settle."""

    def __init__(self, originals: Mapping[Term | str, Any]) -> None:
        self._originals = originals
        self._count = sympy.Dummy("t", integer=True, nonnegative=True)
        self._known: dict[tuple[Term, int], bool | None] = {}

    def settle(self, formula: Term, start: int = 0) -> bool | None:
        """Whether the formula holds at each step from `start` on, at none, or neither is plain."""
        if (formula, start) not in self._known:
            self._known[formula, start] = None
            # SymPy takes seconds to give up on the sign of an expression in βᵗ.
            exponents = (x.arguments[1] for x in subterms(formula) if x.operator == "power")
            is_plain = COUNTER not in subterms(*exponents)
            if is_plain and set(free_variables(formula)) <= {COUNTER, *self._originals}:
                relation = to_sympy(formula, {**self._originals, COUNTER: self._count})
                try:
                    value = relation.subs(self._count, self._count + start).doit()
                except TypeError:  # SymPy does not order what is not real.
                    return None
                if value in (sympy.true, sympy.false):
                    self._known[formula, start] = bool(value)
        return self._known[formula, start]
