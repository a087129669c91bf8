"""Whether a leaf of some vector fields passes through every point.

Fields that are tangent to a leaf have brackets that are tangent to it, which gives refutations.
Proofs rest on Hermann's theorem: finitely many smooth fields have leaves if their brackets are
combinations of them with smooth coefficients. That is needed only near each point.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy
from sympy.core.function import AppliedUndef

from .. import stopwatch
from ..prover.prove import prove
from ..statements import arguments
from ..statements.vocabulary import equal
from ..verdicts.verdict import Finding, Status, Verdict, finding_of, issue, parts_of, weakest
from ..worker import Worker
from . import field_claims
from .brackets import Word
from .field_claims import all_equal

_WORKER = Worker(f"{__package__}.brackets")
_MOST_ADDED = 8
_STEP_SHARE = 0.3  # Of the time limit, so that one hard bracket does not hide an easy obstruction.
_CORNERS = (
    *(sympy.Abs, sympy.sign, sympy.Piecewise, sympy.Heaviside),
    *(sympy.Max, sympy.Min, sympy.floor, sympy.ceiling),
)
_KEEP_OPEN = (
    *(sympy.And, sympy.Or, sympy.Gt, sympy.Lt, sympy.Ne, sympy.Symbol, sympy.Add, sympy.Mul),
    *(sympy.exp, sympy.log, sympy.sin, sympy.cos, sympy.tan, sympy.atan, sympy.Abs),
    *(sympy.sinh, sympy.cosh, sympy.tanh, AppliedUndef),
)
_HERMANN = (
    "near each point where a field is not 0, the brackets are smooth combinations of fields in "
    "the span, so a leaf passes through it by Hermann's theorem, which is cited and not checked"
)


def integrable(fields: Any, coordinates: Any, given: Any = (), timeout: float = 10) -> Verdict:
    """A verdict: a leaf of `fields` passes through every point at which `given` holds.

    A leaf is a submanifold whose tangent space is the span of the fields at each of its points.
    `fields` is a list of vectors. Their rank may vary.

    >>> import covarify as cv, sympy
    >>> x, y = sympy.symbols("x y")
    >>> grushin = [[1, 0], [0, x]]
    >>> cv.integrable(grushin, [x, y]).counterexample[x]
    0
    >>> print(cv.integrable(grushin, [x, y], given=[x > 0]).status)
    proved
    """
    coordinates = field_claims.continuous(coordinates, "`coordinates`")
    vectors = [] if getattr(fields, "is_Matrix", False) else arguments.listed(fields, "`fields`")
    if not vectors:
        raise ValueError("`fields` must be a list of one or more vectors, such as [[-y, x]]")
    columns = [
        arguments.column(vector, f"field {position}", len(coordinates), "coordinate")
        for position, vector in enumerate(vectors, start=1)
    ]
    given = arguments.hypotheses(given)
    arguments.refuse_namesakes(*coordinates, *columns, *given)
    deadline = stopwatch.spent() + arguments.seconds(timeout)
    smooth = prove(_smooth(sympy.Matrix(columns), coordinates), given, timeout)
    problem = _Problem(columns, coordinates, given, timeout, deadline)
    try:
        return _decide(problem, smooth)
    except TimeoutError:
        return _undecided(smooth, f"the time limit of {timeout:g} s was reached")


@dataclass(frozen=True)
class _Problem:
    fields: Sequence[Any]
    coordinates: Sequence[Any]
    given: Sequence[Any]
    timeout: float
    deadline: float

    def seconds(self) -> float:
        if (left := self.deadline - stopwatch.spent()) <= 0:
            raise TimeoutError
        return min(left, self.timeout * _STEP_SHARE)

    def search(self, function: str, *details: Any) -> list[Any]:
        fields, seconds = self.fields, self.seconds()
        return _WORKER.run(function, fields, self.coordinates, *details, seconds=seconds)[0]

    def prove(self, goal: Any, hint: Any = None) -> Verdict:
        return prove(goal, self.given, self.seconds(), hint)

    def prove_nearby(self, goal: Any) -> Verdict:
        """Prove `goal` on an open set around the points of `given`: a leaf may leave those."""
        widened = {
            symbol: sympy.Symbol(symbol.name, real=True)
            for symbol in self.coordinates
            if (symbol.is_nonnegative or symbol.is_nonpositive) and not symbol.is_nonzero
        }
        region = [each for each in self.given if _is_open(each, self.coordinates)]
        if len(region) == len(self.given) and not widened:
            return self.prove(goal)
        goal, *region = (arguments.replaced(each, widened) for each in (goal, *region))
        verdict = prove(goal, region, self.seconds())
        domain = [each for each in verdict.conditions if _is_open(each, goal.free_symbols)]
        if domain:
            restored = {wide: symbol for symbol, wide in widened.items()}
            inside = sympy.And(*domain).xreplace(restored)
            if inside not in (sympy.true, sympy.false) and (within := self.prove(inside)):
                return weakest([prove(goal, [*region, *domain], self.seconds()), within])
        return verdict

    def field(self, word: Word, outermost: bool = True) -> list[Any]:
        """An iterated bracket, with its derivatives left to the kernel."""
        if len(word) == 1:
            return list(self.fields[word[0]])

        def along(field: Sequence[Any], entry: Any) -> Any:
            # Inner derivatives that are plainly 0 are left out, or the size would be exponential.
            moving = [outermost or entry.has(name) for name in self.coordinates]
            speeds = [speed if used else 0 for speed, used in zip(field, moving, strict=True)]
            return field_claims.along(speeds, entry, self.coordinates)

        first, second = list(self.fields[word[0]]), self.field(word[1:], outermost=False)
        return [along(first, b) - along(second, a) for a, b in zip(first, second, strict=True)]

    def normal(self) -> list[Any]:
        parts = sympy.Tuple(*self.fields, *self.coordinates, *self.given)
        stem = "normal_"
        while any(symbol.name.startswith(stem) for symbol in parts.free_symbols):
            stem += "_"
        return [sympy.Symbol(stem + symbol.name, real=True) for symbol in self.coordinates]

    def in_span(self, word: Word) -> Any:
        """Where the fields are smooth, whatever is normal to them is normal to this bracket."""
        normal = sympy.Matrix(self.normal())
        premises = [equal(normal.dot(field), 0) for field in self.fields]
        premises.append(_smooth(sympy.Matrix(self.fields), self.coordinates))
        return sympy.Implies(sympy.And(*premises), equal(normal.dot(self.field(word)), 0))


def _decide(problem: _Problem, smooth: Verdict) -> Verdict:
    """Close the fields under brackets, adding each bracket that is no smooth combination."""
    count = len(problem.fields)
    family: list[Word] = [(index,) for index in range(count)]
    queue: list[Word] = [(i, j) for j in range(count) for i in range(j)]
    parts, gaps = [], []
    for word in queue:
        combination, point = _combination(problem, family, word)
        if combination is not None:
            parts.append(combination)
            continue
        for deeper, normal in problem.search("obstruction", point) if point else []:
            goal = problem.in_span(deeper)
            values = {**point, **dict(zip(problem.normal(), normal, strict=True))}
            used = sympy.Tuple(goal, *problem.given).free_symbols
            hint = {key: value for key, value in values.items() if key in used}
            if (verdict := problem.prove(goal, hint)).status is Status.REFUTED:
                return _obstructed(verdict, deeper)
        if (verdict := problem.prove(problem.in_span(word))).status is Status.REFUTED:
            return _obstructed(verdict, word)
        if _holds(verdict) and _holds(verdict := problem.prove_nearby(problem.in_span(word))):
            parts.append(verdict)
        else:
            gaps.append(f"{_name(word)} was not shown to lie in the span near each point")
        if len(family) == count + _MOST_ADDED:
            gaps.append(f"{_MOST_ADDED} more brackets did not close the family of fields")
            break
        family.append(word)
        # By Jacobi's identity, brackets with the first fields are enough.
        queue += [(index, *word) for index in range(count)]
    verdict = weakest([*parts, smooth])
    # A field is defined at its corner, so "true wherever it is defined" would say too much.
    if not _holds(smooth) or (not verdict and sympy.Tuple(*problem.fields).has(*_CORNERS)):
        gaps.append("the fields were not shown to be smooth. Exclude their corners with `given`")
    return _undecided(smooth, gaps[0]) if gaps else _noted(verdict, _HERMANN)


def _combination(problem: _Problem, family: list[Word], word: Word) -> tuple[Verdict | None, Any]:
    """A proof that the bracket is locally a smooth combination, or else a point in doubt."""
    rows = problem.search("relations", family, word)
    parts = []
    if not any(row[0] == 1 for row in rows):
        # Where every field is 0 the point is its own leaf, and no coefficients are needed.
        size = sympy.Add(*(entry**2 for field in problem.fields for entry in field))
        usable = [sympy.Ne(row[0], 0, evaluate=False) for row in rows]
        cover = problem.prove(sympy.Or(*usable, equal(size, 0)))
        if not _holds(cover):
            anywhere = dict.fromkeys(sympy.Tuple(*problem.fields).free_symbols, sympy.S.One)
            return None, {**anywhere, **(cover.counterexample or {})}
        parts.append(cover)
    vectors = sympy.Matrix([problem.field(each) for each in family]).T
    for multiplier, *coefficients in rows:
        left = [multiplier * entry for entry in problem.field(word)]
        identity = all_equal(left, vectors * sympy.Matrix(coefficients))
        smooth = _smooth([multiplier, *coefficients], problem.coordinates)
        parts.insert(0, problem.prove_nearby(identity & smooth))
    verdict = weakest(parts)
    return verdict if _holds(verdict) else None, None


def _smooth(entries: Iterable[Any], coordinates: Sequence[Any]) -> Any:
    """Equations that say only that their sides exist, which the kernel grants where smooth."""
    slopes = [
        sympy.Derivative(entry, name)
        for entry in entries
        if not entry.is_Rational
        for name in [name for name in coordinates if entry.has(name)] or coordinates[:1]
    ] or [sympy.Derivative(coordinates[0], coordinates[0])]
    return all_equal(slopes, slopes)


def _is_open(condition: Any, coordinates: Iterable[Any]) -> bool:
    """Whether its form shows that a condition holds near each point where it holds."""
    if condition.free_symbols.isdisjoint(coordinates):
        return True
    if isinstance(condition, sympy.Pow):
        kept = condition.exp.is_Integer or condition.base.is_positive
    else:
        kept = isinstance(condition, _KEEP_OPEN)
    return bool(kept) and all(_is_open(part, coordinates) for part in condition.args)


def _holds(verdict: Verdict) -> bool:
    return verdict.status in (Status.PROVED, Status.CONDITIONAL)


def _name(word: Word) -> str:
    return f"X{word[0] + 1}" if len(word) == 1 else f"[X{word[0] + 1}, {_name(word[1:])}]"


def _noted(verdict: Verdict, note: str) -> Verdict:
    whole, (first, *rest) = finding_of(verdict), parts_of(verdict)
    whole, first = (replace(each, notes=(*each.notes, note)) for each in (whole, first))
    return issue(whole, (first, *rest))


def _obstructed(verdict: Verdict, word: Word) -> Verdict:
    note = f"no leaf passes through this point: {_name(word)} leaves the span of the fields there"
    return _noted(verdict, note)


def _undecided(smooth: Verdict, reason: str) -> Verdict:
    notes = ("neither leaves nor an obstruction were found", reason)
    return issue(Finding(finding_of(smooth).statement, Status.UNDECIDED, "nothing", notes=notes))
