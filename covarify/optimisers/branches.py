"""Python's `if` on a traced value: the code is traced again for each answer.

Sizes may be compared. So may constants, where their declared signs give the answer, where one
answer only raises, as in a check of their range, or where the answer changes nothing.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import sympy

from ..symbolic.kernel.logic import negate
from ..symbolic.kernel.terms import FALSE, TRUE, Term, all_of
from ..symbolic.kernel.variables import free_variables
from ..symbolic.learning.rules.recurrence import Recurrence
from ..symbolic.notation.plain import show
from ..symbolic.statements.errors import StatementError
from ..symbolic.statements.to_sympy import to_sympy
from .errors import Unreadable, frames_here, place, refusal
from .sizes import COLUMNS, ROWS, example

MOST_TRACES = 64
ON_A_VALUE = (
    "Python branches on a value that is only known when it runs, such as a gradient or the step's "
    "number. Write the choice with `where`"
)


class Path:
    """The answers of one trace. It repeats `answers`, and then says yes to each open question."""

    def __init__(self, answers: list[bool], originals: Mapping[Term | str, Any]) -> None:
        self.answers, self._originals = answers, originals
        self.sizes: list[Term] = []
        self.constants: dict[Term, str] = {}  # With the line that asked.
        self._settled = {TRUE: True, FALSE: False}

    def decide(self, formula: Term, line: str | None = None) -> bool:
        """Whether the formula holds in this trace."""
        if formula not in self._settled:
            answer = self._answer(formula, line)
            self._settled |= {formula: answer, negate(formula): not answer}
        return self._settled[formula]

    def _answer(self, formula: Term, line: str | None) -> bool:
        variables = set(free_variables(formula))
        is_of_sizes = bool(variables) and variables <= {ROWS, COLUMNS}
        if is_of_sizes:
            for answer, contrary in ((True, negate(formula)), (False, formula)):
                if example(*self.sizes, contrary) is None:
                    return answer
        elif not variables <= self._originals.keys():
            raise Unreadable(ON_A_VALUE)
        elif (known := to_sympy(formula, self._originals).doit()) in (sympy.true, sympy.false):
            return bool(known)
        asked = len(self.sizes) + len(self.constants)
        if asked >= MOST_TRACES:
            raise Unreadable("it loops for as long as a size or a constant says")
        if asked == len(self.answers):
            self.answers.append(True)
        taken = formula if self.answers[asked] else negate(formula)
        if is_of_sizes:
            self.sizes.append(taken)
        else:
            self.constants[taken] = place(frames_here()) if line is None else line
        return self.answers[asked]


def for_each_outcome(
    trace: Callable[[Path], Recurrence], originals: Mapping[Term | str, Any]
) -> list[Recurrence]:
    """One recurrence for each outcome of the comparisons of sizes. Together they cover all."""
    waiting: list[list[bool]] = [[]]
    found: dict[tuple[tuple[Term, str], ...], list[Recurrence]] = {}
    failure: Exception | None = None
    for _ in range(MOST_TRACES):
        start = len(waiting[-1])
        path = Path(waiting.pop(), originals)
        try:
            recurrence = replace(trace(path), sizes=all_of(path.sizes))
            found.setdefault(tuple(path.constants.items()), []).append(recurrence)
        except (ValueError, AssertionError) as error:
            if isinstance(error, StatementError) or path.sizes or not path.constants:
                raise
            failure = error
        waiting += [[*path.answers[:k], False] for k in range(start, len(path.answers))]
        if not waiting:
            break
    else:
        raise refusal(f"its comparisons of sizes and constants have over {MOST_TRACES} outcomes")
    if not found:
        assert failure
        raise failure
    (answers, outcomes), *others = found.items()
    for other, differing in others:
        if differing != outcomes:
            formula, line = next(pair for pair in answers if pair not in other)
            raise refusal(
                f"Python branches on whether {show(formula)}. Give a number there, or a symbol "
                f"whose declared sign settles it{line}"
            )
    return outcomes
