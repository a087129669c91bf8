"""A counterexample for a rule that was read from code, run on that code."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from typing import Any

from flint import fmpq, fmpq_mat

from ...kernel.evaluation import evaluate
from ...kernel.meaning import slot
from ...kernel.terms import Term, number, replace

Rows = list[list[float]]


@dataclass(frozen=True)
class Run:
    """What the library's own optimiser was given, and the steps that it took.

    The parameters are set anew before each step. In `keywords`, a schedule is the list of its
    values at those steps.
    """

    source: str
    keywords: dict[str, Any]
    parameters: list[Rows]
    gradients: list[Rows]
    steps: list[Rows]


@dataclass(frozen=True)
class Difference:
    """Two rules part at the last step of `runs`, which has one for each rule that is from code."""

    runs: tuple[Run, ...]


def has_code(rule: Any) -> bool:
    return hasattr(getattr(rule, "run", None), "keywords_at")


def run_of(rule: Any, constants: Mapping[str, Term], points: Sequence[Any]) -> Run | None:
    """None if the code rejects these constants. They go by name, and `points` are exact `at`s."""
    values: dict[str, Any] = {}
    for original in rule.originals.values():
        # One that these steps do not use may be anything of its kind.
        spare = number(1 if getattr(original, "is_integer", None) is True else fmpq(1, 2))
        spare = -spare if getattr(original, "is_nonpositive", None) is True else spare
        value = partial(_applied, constants.get(original.name, spare))
        values[original.name] = value() if getattr(original, "is_Symbol", False) else value
    parameters = [_rows(at.theta) for at in points]
    gradients = [_rows(at.gradient) for at in points]
    try:
        steps = rule.run(values, parameters, gradients)
    except (ValueError, AssertionError, ArithmeticError):
        return None
    keywords = rule.run.keywords_at(values, len(points))
    return Run(rule.source, keywords, parameters, gradients, [each.tolist() for each in steps])


def _exact(value: float) -> Any:
    return fmpq(*Fraction(value).as_integer_ratio())


def _applied(body: Term, *inputs: float) -> float:
    return float(
        evaluate(replace(body, {slot(k): number(_exact(x)) for k, x in enumerate(inputs)}), {})
    )


def _rows(matrix: Any) -> Rows:
    return [[float(entry) for entry in row] for row in matrix.tolist()]


def shows(run: Run, side: int, steps: Sequence[Any], gap: Callable[[Sequence[Any]], Any]) -> bool:
    """Whether the real step, in the place of `steps[side]`, leaves the two nearly as far apart.

    Then the difference is neither rounding nor a misreading.
    """
    try:
        real = fmpq_mat([[*map(_exact, row)] for row in run.steps[-1]])
    except (ValueError, OverflowError):  # It is not finite.
        return False
    expected = gap(steps)
    found = gap([real if index == side else step for index, step in enumerate(steps)])
    pairs = zip(found.entries(), expected.entries(), strict=True)
    return max(abs(float(x) - float(y)) for x, y in pairs) < largest(expected) / 4


def largest(matrix: Any) -> float:
    return max(abs(float(entry)) for entry in matrix.entries())


def notes(runs: Sequence[Run], in_two_charts: bool) -> list[str]:
    lines, count = list[str](), len(runs[0].steps)
    for chart, run in zip("fg", runs, strict=False):
        if in_two_charts or not lines:
            place = f"in {chart}'s chart, " if in_two_charts else ""
            given = [" then ".join(map(as_text, each)) for each in (run.parameters, run.gradients)]
            lines.append(f"{place}the parameters are {given[0]}, and the gradients {given[1]}")
        lines.append(f"run on {run.source}, step {count} is {as_text(run.steps[-1], 12)}")
    return lines


def as_text(rows: Rows, digits: int = 6) -> str:
    """A column as a tuple, and a matrix row by row."""
    text = [", ".join(f"{entry + 0:.{digits}g}" for entry in row) for row in rows]
    if len(rows[0]) > 1:
        return f"[{'; '.join(text)}]"
    return f"({', '.join(text)})" if text[1:] else text[0]
