"""The statement that a rule is covariant, for some steps or for all, and how to prove it."""

import dataclasses
from collections.abc import Sequence
from typing import Protocol

from ...kernel.meaning import Witness, meaning
from ...kernel.terms import ZERO, Statement, Term, all_of, conjuncts, dimensions, equal, replace
from ...kernel.variables import free_variables
from ...prover.prove import prove_statement
from ...prover.recurrences.process import COUNTER, Process
from ...prover.recurrences.vacuity import first_impossible_step
from ...prover.transport.plan import UNCHANGED, Kind, Motions, Plan, Quantity, Target
from ...statements.statement import Reading, assemble
from ...verdicts.verdict import Finding, Status, Verdict, finding_of, issue
from . import all_steps
from .charts import charts_of
from .map_classes import MapClass, Pair
from .recurrence import Recurrence, quantities
from .rule import OUTPUTS, PARAMETERS
from .symbolic_steps import SymbolicSteps

_NO_EXAMPLE = "no small model and map refute it, and it was not proved for all dimensions"


class Claim(Protocol):
    """That one rule is covariant, at one outcome of its comparisons of sizes."""

    def by_parts(self, timeout: float) -> Verdict | None:
        """A proof from the law of each subterm. Where that cannot work, None comes at once."""

    def by_search(self, timeout: float) -> Verdict:
        """What the general prover finds. It is never a refutation."""

    def undecided(self) -> Verdict:
        """The statement, with no attempt at it."""


def only_if_true(verdict: Verdict) -> Verdict:
    """The statement is wider than the claim, so a counterexample to it need not be one to that."""
    finding = finding_of(verdict)
    if finding.status is not Status.REFUTED:
        return verdict
    return issue(Finding(finding.statement, Status.UNDECIDED, "nothing", notes=(_NO_EXAMPLE,)))


class FirstSteps:
    """The steps, written out one by one."""

    _steps = ""  # What the scope says of them.

    def __init__(self, traced: SymbolicSteps, maps: MapClass | Pair, on: str) -> None:
        charts = self._charts = charts_of(traced, maps, on)
        self._targets = [
            Target(
                charts.claim(replace(step, charts.in_f), replace(step, charts.in_g), count),
                step,
                charts.kind_of(step),
            )
            for count, step in enumerate(traced.roots)
        ]
        hypotheses = charts.hypotheses(*(replace(step, charts.in_g) for step in traced.roots))
        goal = all_of(target.formula for target in self._targets)
        self._reading = assemble(traced.reader, goal, hypotheses)

    def by_parts(self, timeout: float) -> Verdict | None:
        charts, kinds = self._charts, self._charts.kinds()
        fits = (x.kind in kinds.of(meaning(x.root).value) for x in self._targets)
        if charts.motions is None or not all(fits):
            return None
        plan = Plan(charts.motions, charts.quantities, tuple(self._targets))
        return self._scoped(prove_statement(self._reading, timeout, plan=plan)) or None

    def by_search(self, timeout: float) -> Verdict:
        return self._scoped(only_if_true(prove_statement(self._reading, timeout)))

    def _scoped(self, verdict: Verdict) -> Verdict:
        finding = finding_of(verdict)
        if finding.status is Status.UNDECIDED:
            return verdict
        scope = self._steps + self._charts.scope(finding.statement)
        return issue(dataclasses.replace(finding, scope=scope))

    def undecided(self) -> Verdict:
        statement = self._reading.statement
        return issue(Finding(statement, Status.UNDECIDED, "nothing", notes=(_NO_EXAMPLE,)))


class EveryStep:
    """By induction on the step. The invariant says how each state changes with the chart."""

    def __init__(
        self, step: all_steps.OneStep, rule: Recurrence, maps: MapClass | Pair, on: str
    ) -> None:
        self._reader, self._rule = step.reader, rule
        roots = [*rule.roots, *rule.states]
        charts = self._charts = charts_of(_as_steps(step, rule, roots), maps, on, True)
        f, g = rule.renamed("f").replaced(charts.in_f), rule.renamed("g").replaced(charts.in_g)
        values = [*charts.in_f.values(), *charts.in_g.values(), *quantities(step.at)]
        fixed = free_variables(*charts.fixed)
        given = charts.hypotheses(g.step, *g.following)
        self._process = Process(
            tuple(x for x in free_variables(*values) if x not in (*fixed, *dimensions(*values))),
            (*f.states, *g.states),
            (*f.first, *g.first),
            (*f.following, *g.following),
            tuple(given),
            charts.claim(f.step, g.step),
            at_start=tuple(x for x in charts.hypotheses(*g.first) if x not in given),
        )
        self._kinds = self._kinds_of_states(isinstance(maps, Pair) or maps.is_affine)
        self._motions = charts.motions or Motions()
        self._states = {
            own: Quantity(in_f, in_g, tuple(self._kinds[own]))
            for own, in_f, in_g in zip(rule.states, f.states, g.states, strict=True)
        }
        self._invariant = [self._law(x, kind) for x in rule.states for kind in self._kinds[x]]

    def _law(self, state: Term, kind: Kind) -> Term:
        in_f, in_g, _ = self._states[state]
        return equal(in_f, self._motions.moved(in_g, kind))

    def _kinds_of_states(self, is_affine: bool) -> dict[Term, Sequence[Kind]]:
        """The laws that the first states have, and that each step keeps."""
        charts, rule, kinds = self._charts, self._rule, self._charts.kinds()
        found: dict[Term, Sequence[Kind]] = {
            # A curved map has another Jacobian at each step, which no state can follow.
            state: [x for x in kinds.of(meaning(first).value) if is_affine or x == UNCHANGED]
            if replace(state, charts.in_f) is state
            else []
            for state, first in zip(rule.states, rule.first, strict=True)
        }
        while True:
            kinds = charts.kinds(found)
            kept: dict[Term, Sequence[Kind]] = {
                state: [x for x in found[state] if x in kinds.of(meaning(following).value)]
                for state, following in zip(rule.states, rule.following, strict=True)
            }
            if kept == found:
                return found
            found = kept

    def _plan(self) -> Plan | None:
        charts, rule, process = self._charts, self._rule, self._process
        if charts.motions is None:
            return None
        firsts = [replace(each, {COUNTER: ZERO}) for each in rule.first]
        targets = [Target(process.goal, rule.step, charts.kind_of(rule.step))]
        for state, first, following in zip(rule.states, firsts, rule.following, strict=True):
            for kind in self._kinds[state]:
                targets += [Target(process.at_first(self._law(state, kind)), first, kind)]
                targets += [Target(process.afterwards(self._law(state, kind)), following, kind)]
        known = charts.quantities | self._states
        return Plan(charts.motions, known, tuple(targets), (*firsts, *rule.following))

    def by_parts(self, timeout: float) -> Verdict | None:
        plan, step = self._plan(), self._rule.step
        kinds = self._charts.kinds(self._kinds).of(meaning(step).value)
        if plan is None or self._charts.kind_of(step) not in kinds:
            return None
        return self._by_induction(timeout, plan) or None

    def by_search(self, timeout: float) -> Verdict:
        return self._by_induction(timeout, None)

    def _by_induction(self, timeout: float, plan: Plan | None) -> Verdict:
        points: list[Witness | None] = []

        def prove(reading: Reading) -> Verdict:
            verdict = prove_statement(reading, timeout, plan=plan)
            points.append(finding_of(verdict).instance)
            return verdict

        process = all_steps.with_assumptions(self._reader, self._process)
        verdict = all_steps.by_induction(self._reader, process, self._invariant, prove)
        if not verdict:
            return verdict
        finding = finding_of(verdict)
        if points[0] and (count := first_impossible_step(process, points[0])):
            note = f"no run that meets the hypotheses at step {count} was found, so none may exist"
            finding = dataclasses.replace(finding, notes=(*finding.notes, note))
        whole = all_steps.goal_with_states(process)
        one_step = Statement(whole, (*process.given, *process.at_start), process.assumptions)
        return issue(
            dataclasses.replace(finding, scope=f"all steps; {self._charts.scope(one_step)}")
        )

    def undecided(self) -> Verdict:
        process = all_steps.with_assumptions(self._reader, self._process)
        return all_steps.undecided(process, _NO_EXAMPLE)


class AnyStep(FirstSteps):
    """A rule with no state and no counter takes every step by the same formula."""

    _steps = "all steps; "


def claims_of_all_steps(step: all_steps.OneStep, maps: MapClass | Pair, on: str) -> list[Claim]:
    return [
        EveryStep(step, rule, maps, on)
        if rule.has_memory
        else AnyStep(_as_steps(step, rule, [rule.step]), maps, on)
        for rule in step.recurrences[0]
    ]


def _as_steps(step: all_steps.OneStep, rule: Recurrence, roots: list[Term]) -> SymbolicSteps:
    sizes = step.reader.read(OUTPUTS), step.reader.read(PARAMETERS)
    given = [*conjuncts(rule.sizes), *step.given]
    return SymbolicSteps(step.reader, [step.at], [roots], given, *sizes)
