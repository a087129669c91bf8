"""The real code, run beside the rule that was read from it. A mismatch raises.

The constants, the sizes and the scale of the gradients change from one trial to the next, so that
a value that was fixed while tracing shows.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..numeric.arrays import Array
from ..symbolic.kernel.terms import (
    ONE,
    TRUE,
    Term,
    at_least,
    equal,
    fold,
    number,
    rebuild,
    subterms,
    unequal,
)
from ..symbolic.kernel.variables import free_variables
from ..symbolic.learning.rules.recurrence import COUNTER, Recurrence
from ..symbolic.statements.errors import StatementError
from .errors import Mismatch, frames_of, refusal
from .evaluation import of_the_step, steps_of, value_of
from .floats import exact
from .keywords import Keywords
from .sizes import COLUMNS, ROWS, example
from .traced_rule import changed

STEPS, MOST_STEPS = 24, 2_000
MOST_ENTRIES = 2**22
_DRAWS = 40
# For each trial: the sizes that it prefers, and the scale of its gradients.
_TRIALS = (((5, 3), 1.0), ((2, 7), 0.03), ((1, 1), 20.0))


@dataclass(frozen=True)
class TrialSchedule:
    """A schedule with numbers for its constants. It takes a number, and no traced value."""

    function: Callable[[Any], float]

    def __call__(self, count: Any) -> float:
        return self.function(count)


@dataclass(frozen=True)
class Trial:
    """One run. The parameters are set anew before each step.

    In `keywords` a constant is a float, and a schedule is a function of the step's number.
    """

    keywords: dict[str, Any]
    parameters: Array  # (steps, rows, columns)
    gradients: Array


def check(
    outcomes: Sequence[Recurrence],
    keywords: Keywords,
    layer: bool,
    run: Callable[[Trial], Sequence[Any]],
    tolerance: float = 1e-7,
    steps: int = STEPS,
    thin: bool = False,
) -> None:
    """`run` gives the real code's steps. It raises `ValueError` for constants that it refuses.

    With `thin`, single rows and columns are tried too, which `squeeze` treats in their own way.
    """
    random = np.random.default_rng(0)
    for outcome in outcomes:
        count = max(steps, _steps_to_pass(outcome))
        compared, shapes = False, set[tuple[int, int]]()
        usual = _TRIALS[: max(len(_TRIALS) + 1 - len(outcomes), 1)]
        trials = [(_shape(outcome.sizes, wanted, layer), scale) for wanted, scale in usual]
        trials += [(x, 1.0) for x in _thin_shapes(outcome.sizes)] if thin and layer else []
        for shape, scale in trials:
            if shape in shapes:
                continue
            shapes.add(shape)
            length = max(min(count, MOST_ENTRIES // math.prod(shape)), 3)
            points = random.normal(size=(2, length, *shape))
            points[1] *= scale * np.exp(random.normal(size=(length, 1, 1)))
            compared |= _try(outcome, keywords, layer, run, tolerance, points, random)
        if not compared:
            raise refusal("its steps were not finite in any trial, so the reading is unchecked")


def _steps_to_pass(outcome: Recurrence) -> int:
    """A few more than the numbers that the step's number is compared with."""
    choices = ("greater", "greater_equal", "equal", "unequal", "min", "max")
    limits = [
        abs(float(part.data))
        for term in subterms(outcome.step, *outcome.following)
        if term.operator in choices and free_variables(term) == [COUNTER]
        for part in subterms(term)
        if part.operator == "number"
    ]
    return int(max((limit for limit in limits if limit < MOST_STEPS), default=0)) + 4


def _shape(sizes: Term, wanted: tuple[int, int], layer: bool) -> tuple[int, int]:
    """The wanted sizes if they meet the formula, or else some that are alike, and small."""

    def wishes() -> Iterator[list[Term]]:
        for rows, columns in (wanted, wanted[::-1]):
            yield [equal(ROWS, rows), equal(COLUMNS, columns if layer else 1)]
        for most in (2**power for power in range(3, 23, 2)):
            small = [at_least(number(most), ROWS), at_least(number(most), COLUMNS)]
            small.append(at_least(number(MOST_ENTRIES), ROWS * COLUMNS))
            if not layer:
                small.append(equal(COLUMNS, 1))
            elif wanted != (1, 1):
                yield [*small, unequal(ROWS, COLUMNS), at_least(ROWS, 2), at_least(COLUMNS, 2)]
            yield small

    if sizes is TRUE:
        return wanted if layer else (wanted[0], 1)
    for wish in wishes():
        if shape := example(sizes, *wish):
            return shape
    raise refusal(f"one of its branches needs over {MOST_ENTRIES:,} parameters to be checked")


def _thin_shapes(sizes: Term) -> Iterator[tuple[int, int]]:
    for short, long in ((ROWS, COLUMNS), (COLUMNS, ROWS)):
        if shape := example(
            sizes, equal(short, 1), at_least(long, 3), at_least(number(2**13), long)
        ):
            yield shape


def _try(
    outcome: Recurrence,
    keywords: Keywords,
    layer: bool,
    run: Callable[[Trial], Sequence[Any]],
    tolerance: float,
    points: Array,
    random: np.random.Generator,
) -> bool:
    """Whether anything could be compared."""
    failure = None
    for draw in range(_DRAWS):
        fix = _drawn(keywords, random, is_wide=draw >= _DRAWS // 2)
        given = keywords.filled(
            lambda constant: value_of(fix(constant.term)),  # noqa: B023 (called at once)
            lambda schedule: TrialSchedule(of_the_step(fix(schedule.term))),  # noqa: B023
        )
        ours = steps_of(changed(outcome, fix), layer, *points)
        if not np.isfinite(ours).all() and draw < _DRAWS // 4:
            continue
        try:
            theirs = np.array(run(Trial(given, *points.copy())), dtype=float)
        except StatementError:
            raise
        except (ValueError, AssertionError) as error:
            failure = error
            continue
        _compare(ours, theirs, given, tolerance)
        return bool(np.isfinite(ours).any())
    assert failure
    raise refusal(f"it raised on every trial: {failure}", frames_of(failure))


def _drawn(
    keywords: Keywords, random: np.random.Generator, is_wide: bool
) -> Callable[[Term], Term]:
    """What puts a number for each constant of a term, and a formula for each function."""

    def draw(original: Any) -> Term:
        size = 10 ** random.uniform(-1, 1) if is_wide else random.uniform(0.1, 0.9)
        if getattr(original, "is_integer", False):
            size = 2 * int(random.integers(1, 4)) + (not original.is_even)
        sign = -1 if getattr(original, "is_nonpositive", False) is True else 1
        return exact(0 if getattr(original, "is_zero", False) is True else round(sign * size, 4))

    values = {key: draw(original) for key, original in keywords.originals.items()}

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator == "apply":
            squares = sum((part**2 for part in parts), number(2))
            return values[term.data[0]] * (ONE - squares**-1)
        return values.get(term) or rebuild(term, parts)

    return lambda term: fold(term, visit)


def _compare(ours: Array, theirs: Array, given: dict[str, Any], tolerance: float) -> None:
    """Where the rule is undefined, it says nothing about the code."""
    largest = 0.0
    for count, (own, real) in enumerate(zip(ours, theirs.reshape(ours.shape), strict=True), 1):
        defined = np.isfinite(own)
        own, real = own[defined], real[defined]
        errors = np.nan_to_num(np.abs(own - real), nan=np.inf)
        # A step may be small by cancellation, and have the rounding error of the earlier ones.
        largest = max(largest / 4, np.abs(own).max(initial=0))
        if errors.max(initial=0) > tolerance * largest + 1e-14:
            worst = errors.argmax()
            numbers = [f"{k}={v}" for k, v in given.items() if isinstance(v, float | tuple)]
            raise Mismatch(
                f"the optimiser was misread: at step {count}, on {ours.shape[1]}×{ours.shape[2]} "
                f"parameters with {', '.join(numbers) or 'no constants'}, the code moves an entry "
                f"by {real[worst]:.10g} and the rule by {own[worst]:.10g}. The code may depend on "
                "something that tracing cannot see, such as a Python variable that changes, a "
                "random number, or the type of a keyword"
            )
