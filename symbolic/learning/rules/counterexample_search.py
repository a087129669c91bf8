"""Counterexamples for rules: small exact models and maps, which the kernel then confirms.

The steps are evaluated as they stand, at each chart's values. A statement is built only for a
point that is seen to fail.
"""

import dataclasses
from collections.abc import Iterator, Sequence
from functools import partial
from random import Random
from typing import Any, NamedTuple

from flint import ctx, fmpq

from ...kernel.evaluation import evaluate, literal_term
from ...kernel.meaning import meaning, with_functions
from ...kernel.terms import ONE, Term, all_of, conjuncts, equal, replace, subterms
from ...kernel.variables import free_variables, functions
from ...prover.prove import prove_statement
from ...statements.statement import assemble
from ...verdicts import witness_values
from ...verdicts.verdict import Status, Verdict, finding_of, issue
from . import real_runs
from .constants import Constants, truth
from .layouts import Drawn, LayerLayout, Layout, Point, VectorLayout
from .map_classes import BY_NAME, SIDES, MapClass, Pair
from .maps import Given
from .recurrence import quantities
from .symbolic_steps import SymbolicSteps, Values, defined, matrix_variable

_WORK = 8_000  # Subterms to evaluate, over all draws, before each layout has had its fewest.
_FEWEST_DRAWS, _MOST_DRAWS = 3, 20
_TRIES_AT_A_STEP = 6
_MOST_UNCONFIRMED, _MOST_UNSEEN = 3, 12  # By the kernel, and by the real code.
_LARGEST_SIZE = 8  # Where the hypotheses rule out the usual sizes.
_BITS = 256
_ROUNDING = 1e-13
_SCALES = (fmpq(1), fmpq(10), fmpq(1, 10), fmpq(1000), fmpq(1, 1000))


class Candidate(NamedTuple):
    """A point at which the claim is seen to fail."""

    step: int  # The first that differs, from 1.
    constants: dict[Term | str, Term]  # With a body in `slot`s for each function, by name.
    chart: Any
    visits: list[Drawn]  # One for each step of the statement.
    in_g: list[Any]  # For each of those steps, an `at` of exact values.
    in_f: list[Any]
    steps: list[Any]  # The values of the two that differ.


def refute_covariance(
    outcomes: Sequence[SymbolicSteps],
    under: MapClass | Given | Pair,
    on: str,
    timeout: float,
    shortest: bool = False,
) -> Verdict | None:
    """A refutation with its `example`. If `shortest`, it ends at the first step that differs."""
    return _refute([_Search(each, under, on, timeout, shortest) for each in outcomes])


def refute_sameness(
    outcomes: Sequence[SymbolicSteps], timeout: float, shortest: bool = False
) -> Verdict | None:
    """The same for two rules, in one chart."""
    still = SIDES["identity"]
    under = Pair(still, still) if outcomes[0].is_layer else BY_NAME["translation"]
    return _refute([_Search(each, under, "everywhere", timeout, shortest) for each in outcomes])


def _refute(searches: list["_Search"]) -> Verdict | None:
    """The confirmed point that fails earliest, and of those the first drawn."""
    random, best, unconfirmed, unseen = Random(0), None, 0, 0
    horizon = len(searches[0].trace.points)
    for search, layout, turn, is_wild in _trials(searches):
        with ctx.workprec(_BITS):
            candidate = search.trial(random, layout, turn, is_wild, horizon)
            if candidate is None or search.is_below_rounding(layout, candidate):
                continue
        if (runs := search.on_real_code(layout, candidate)) is None:
            unseen += 1
        elif (verdict := search.confirmed(layout, candidate, runs)) is None:
            unconfirmed += 1
        else:
            best, horizon = verdict, candidate.step - 1
        if horizon == 0 or unconfirmed == _MOST_UNCONFIRMED or unseen == _MOST_UNSEEN:
            break
    return best


def _trials(searches: list["_Search"]) -> Iterator[tuple["_Search", Layout, int, bool]]:
    """Small sizes first. Then the same again, with values large and tiny, to pass thresholds."""
    plans = [(search, each) for search in searches for each in search.layouts(len(searches) > 1)]
    plans.sort(key=lambda plan: sum(plan[1].sizes))
    for is_wild in (False, True):
        for search, layout in plans:
            draws = min(max(_WORK // (len(plans) * search.cost), _FEWEST_DRAWS), _MOST_DRAWS)
            for turn in range(draws // 2 + 1 if is_wild else draws):
                yield search, layout, turn, is_wild


class _Step(NamedTuple):
    """One step's terms, in a form that can be evaluated."""

    given: Term
    defined: list[Term]  # For each of the two steps that are compared.
    values: list[Term]


class _Search:
    """The search within one outcome of the comparisons of sizes."""

    def __init__(
        self, trace: SymbolicSteps, under: Any, on: str, timeout: float, shortest: bool
    ) -> None:
        self.trace, self.under, self.on = trace, under, on
        self.timeout, self.shortest = timeout, shortest
        self.is_covariance = len(trace.steps) == 1
        self.compared = list(zip(trace.steps[0], trace.steps[-1], strict=True))
        self.constants = Constants(trace, timeout)
        self.given = _by_step(trace)
        self.steps = [list(self._prepared(bodies)) for bodies in self.constants.bodies]
        terms = subterms(*(value for step in self.steps[0] for value in step.values))
        self.cost = len(terms)
        numbers = {abs(term.data) for term in terms if term.operator == "number"}
        extremes = [each for each in sorted(numbers) if each and not 1 / _SCALES[1] < each < 10]
        self.scales = [*_SCALES, *(each * 2 for each in extremes[-2:]), *extremes[:2]]
        stated = (term.data for term in subterms(*trace.given) if term.operator == "number")
        self.scales += [each for each in stated if each > 0 and each != 1]

    def _prepared(self, bodies: dict[Term | str, Term]) -> Iterator[_Step]:
        for given, pair in zip(self.given, self.compared, strict=True):
            # No point shows a "for all". The kernel will still want it.
            shown = (each for each in given if each.operator != "forall")
            cores = [meaning(step) for step in pair]
            yield _Step(
                with_functions(all_of(map(truth, shown)), bodies),
                [with_functions(core.defined, bodies) for core in cores],
                [with_functions(core.value, bodies) for core in cores],
            )

    def layouts(self, has_rivals: bool) -> list[Layout]:
        """At sizes that the hypotheses allow. With rival outcomes, f's must fit this one too."""
        trace = self.trace
        kind: Any = LayerLayout if trace.is_layer else VectorLayout
        rows, columns = trace.points[0].theta.shape
        names = [trace.outputs, rows, columns] if trace.is_layer else [trace.outputs, rows]
        parts = (part for each in trace.given for part in conjuncts(each))
        limits = all_of(
            truth(each)
            for each in parts
            if set(free_variables(each)) <= set(names) and not functions(each)
        )

        def fits(sizes: tuple[int, ...]) -> bool:
            charts = [sizes, sizes[::2]] if has_rivals and not trace.is_layer else [sizes]
            points = (dict(zip(names, map(fmpq, each), strict=False)) for each in charts)
            return all(evaluate(limits, point) for point in points)

        found = list(filter(fits, kind.candidates(trace, self.under, self.on, None)))
        if not found:
            more = list(filter(fits, kind.candidates(trace, self.under, self.on, _LARGEST_SIZE)))
            # With enough examples for a full rank, too.
            found = [*more[:2], *[each for each in more[2:] if each[0] >= max(each[1:])][:2]]
        if self.constants.matrices and not trace.is_layer:  # They have one size in both charts.
            found = [each for each in found if each[1] == each[2]]
        return [kind(trace, self.under, self.on, sizes) for sizes in found]

    def trial(
        self, random: Random, layout: Layout, turn: int, is_wild: bool, horizon: int
    ) -> Candidate | None:
        """Draw constants, a map and one point after another. Give up if `horizon` steps agree."""
        sizes = {size: value for size, value in layout.in_g.items() if not size.shape}
        constants = self.constants.draw(random, turn + is_wild, sizes)
        if constants is None:
            return None
        choice = turn % len(self.steps)
        scales = self.scales if is_wild else _SCALES[:1]
        if is_wild and turn % 2 == 0:
            scales = [random.choice(scales[1:])]
        chart, visits, first = layout.chart(random), [], 0
        charts = self._charts(layout)
        fixed = {key: evaluate(value, {}) for key, value in constants.items()}
        known = [fixed | {size: each[size].data for size in sizes} for each in charts]
        for index, step in enumerate(self.steps[choice]):
            for _ in range(_TRIES_AT_A_STEP):
                drawn = layout.visit(random, chart, index, scales)
                if drawn and (moved := self._moved(known, charts, index, step, drawn.point)):
                    break
            else:
                return None
            known = moved
            visits.append(drawn)
            if not first and self._differ(layout, index, step, known, drawn.point):
                first = index + 1
            if self.shortest if first else index + 1 == horizon:
                break
        if not first:
            return None
        in_f, in_g = (
            [type(at)(*map(each.get, quantities(at))) for at in self.trace.points[: len(visits)]]
            for each in known
        )
        chosen: dict[Term | str, Term] = {**self.constants.bodies[choice]}
        chosen.update(constants.items())
        pairs = zip(self.steps[choice][first - 1].values, known, strict=True)
        steps = [evaluate(*pair) for pair in pairs]
        return Candidate(first, chosen, chart, visits, in_g, in_f, steps)

    def _charts(self, layout: Layout) -> tuple[Values, Values]:
        """Of the two steps that are compared."""
        return layout.in_f if self.is_covariance else layout.in_g, layout.in_g

    def _moved(
        self, known: list[Point], charts: Sequence[Values], index: int, step: _Step, point: Point
    ) -> list[Point] | None:
        """Each side's values with this step's, if the hypotheses hold and the steps are defined."""
        at, point = quantities(self.trace.points[index]), dict(point)
        left, right = (
            values | {each: evaluate(chart[each], point) for each in at}
            for values, chart in zip(known, charts, strict=True)
        )
        left = left if self.is_covariance else right
        needs = (step.given, right), (step.defined[1], right), (step.defined[0], left)
        return [left, right] if all(evaluate(*need) for need in needs) else None

    def _differ(
        self, layout: Layout, index: int, step: _Step, known: list[Point], point: Point
    ) -> bool:
        values = [evaluate(*each) for each in zip(step.values, known, strict=True)]
        return evaluate(*self._claim_of(layout, index, values, point)) is False

    def _claim_of(
        self, layout: Layout, index: int, values: Sequence[Any], point: Point
    ) -> tuple[Term, Point]:
        """One step's equation, and the point at which the two steps have these values."""
        theta = self.trace.points[index].theta
        names = [
            matrix_variable(f"#{place}", chart[theta].rows, chart[theta].columns)
            for place, chart in enumerate(self._charts(layout))
        ]
        return self._equation(layout, index, *names), point | dict(zip(names, values, strict=True))

    def _equation(self, layout: Layout, index: int, left: Term, right: Term) -> Term:
        return layout.covariant(index, left, right) if self.is_covariance else equal(left, right)

    def _gap(self, layout: Layout, candidate: Candidate, steps: Sequence[Any]) -> Any:
        """How far the claim is from holding, with these for the two steps that differ."""
        index = candidate.step - 1
        equation, point = self._claim_of(layout, index, steps, candidate.visits[index].point)
        return evaluate(equation.arguments[0] - equation.arguments[1], point)

    def is_below_rounding(self, layout: Layout, candidate: Candidate) -> bool:
        """Then it is no use to run real code. An `eps` of 10⁻³⁰ makes most points like that."""
        if not any(map(real_runs.has_code, self.trace.rules)):
            return False
        gap = self._gap(layout, candidate, candidate.steps)
        return real_runs.largest(gap) < _ROUNDING * max(map(real_runs.largest, candidate.steps))

    def on_real_code(self, layout: Layout, candidate: Candidate) -> list[real_runs.Run] | None:
        """A run of each rule that is from code, or None unless they show the difference too."""
        originals, count = self.trace.reader.symbols.originals, candidate.step
        constants = {originals[x].name: y for x, y in candidate.constants.items() if x in originals}
        gap, runs = partial(self._gap, layout, candidate), []
        rules = [*self.trace.rules] * (2 if self.is_covariance else 1)
        for side, (rule, points) in enumerate(zip(rules, (candidate.in_f, candidate.in_g))):  # noqa: B905
            if real_runs.has_code(rule):
                run = real_runs.run_of(rule, constants, points[:count])
                with ctx.workprec(_BITS):
                    if run is None or not real_runs.shows(run, side, candidate.steps, gap):
                        return None
                runs.append(run)
        return runs

    def confirmed(
        self, layout: Layout, candidate: Candidate, runs: list[real_runs.Run]
    ) -> Verdict | None:
        """The refutation at this point, if the kernel agrees. A candidate is accepted only here."""
        count, (in_f, in_g) = len(candidate.visits), self._charts(layout)
        pairs = [(replace(a, in_f), replace(b, in_g)) for a, b in self.compared[:count]]
        equations = [self._equation(layout, index, *pair) for index, pair in enumerate(pairs)]
        given = [replace(each, in_g) for step in self.given[:count] for each in step]
        point = {key: value for visit in candidate.visits for key, value in visit.point.items()}
        if self.is_covariance:
            needs = defined(*(step for _, step in pairs))
            given = [*layout.of_the_map(point), *given, *filter(free_variables, needs)]
        reading = assemble(self.trace.reader, all_of(equations), given)
        values = {
            replace(key, in_g) if isinstance(key, Term) else key: value
            for key, value in candidate.constants.items()
        }
        values.update((key, literal_term(value) or ONE) for key, value in point.items())
        formulas = reading.statement.formulas
        keys: list[Term | str] = [*free_variables(*formulas), *functions(*formulas)]
        hint = {key: values[key] for key in keys}
        finding = finding_of(prove_statement(reading, self.timeout, hint))
        if finding.status is not Status.REFUTED or finding.witness != hint:
            return None
        if self.is_covariance:
            example = layout.example(candidate.chart, [each.source for each in candidate.visits])
            if example is None:
                return None
            finding = dataclasses.replace(finding, example=example)
        if self.shortest or count > 1:
            note = f"the steps first differ at step {candidate.step}"
            sides = finding.sides or tuple(
                witness_values.sides(equations[candidate.step - 1], hint)
            )
            finding = dataclasses.replace(finding, sides=sides, notes=(*finding.notes, note))
        if runs:
            example = finding.example or real_runs.Difference(())
            finding = dataclasses.replace(
                finding,
                example=dataclasses.replace(example, runs=tuple(runs)),
                notes=(*finding.notes, *real_runs.notes(runs, self.is_covariance)),
            )
        return issue(finding)


def _by_step(trace: SymbolicSteps) -> list[list[Term]]:
    """Each hypothesis, at the last step whose quantities it has."""
    steps = {each: index for index, at in enumerate(trace.points) for each in quantities(at)}
    groups: list[list[Term]] = [[] for _ in trace.points]
    for formula in trace.given:
        groups[max(steps.get(each, 0) for each in subterms(formula))].append(formula)
    return groups
