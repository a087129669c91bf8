"""The steps of a proof that carry an idea, each with the earlier ones that it follows from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from ...kernel.axioms import AXIOMS, instantiate
from ...kernel.errors import Rejected
from ...kernel.inference import VARYING, rising
from ...kernel.meaning import meaning
from ...kernel.normal_form import Algebra
from ...kernel.replay import granted
from ...kernel.scopes import guard
from ...kernel.terms import (
    FALSE,
    ONE,
    ZERO,
    Statement,
    Term,
    at_least,
    conjuncts,
    dimensions,
    make,
    subterms,
)
from ...notation.conventional import balanced
from ...notation.measures import Measures
from ..base.steps import RELATIONS, Step, difference, ordered
from .reasons import BOOKKEEPING, PRODUCT_SIGNS, reason_for

_WORK = 2_000_000  # For multiplying out. Past it, fewer repeated lines are noticed.


@dataclass(eq=False)
class Line:
    """`formula` follows from `cites`, by `reason` or else by algebra, wherever `within` holds.

    `within` has the suppositions that are still open, and the variables that they introduce.
    """

    formula: Term
    reason: str = ""
    cites: Support = ()
    within: frozenset[Term] = frozenset()
    step: Step | None = None
    branches: list[Branch] = field(default_factory=list)
    wording: Term | None = None  # The formula as the statement has it.
    concludes: bool = False


@dataclass(frozen=True)
class Branch:
    """A part of a proof that holds under a supposition."""

    supposition: Line
    conclusion: Line


Support = tuple[Line, ...]


def joined(supports: Iterable[Iterable[Line]]) -> Support:
    return tuple(dict.fromkeys(line for support in supports for line in support))


class Outline:
    """Gives each part of each step's formula the lines that it follows from."""

    def __init__(self, statement: Statement, last: Step) -> None:
        self.steps = ordered(last)
        self.running = {step.terms[1] for step in self.steps if step.rule in VARYING}
        self._given = set(granted(statement))
        self._stated = {meaning(formula).value: formula for formula in statement.given}
        counts = Measures(*statement.formulas).counts
        sizes = dimensions(*statement.formulas)
        self._whole = {make("integer", each) for each in (*sizes, *counts)}
        self._counted = {*(at_least(x, 1) for x in sizes), *(at_least(x, 0) for x in counts)}
        self._algebra = Algebra((), _WORK)
        self._balanced = cache(balanced)
        self._normals: dict[Term, tuple[Any, Any]] = {}
        self._parts: dict[Step, dict[Term, Support]] = {}
        self._lines: dict[Any, list[Line]] = {}
        self._suppositions: dict[Term, Line] = {}
        self._local = {case for step in self.steps for case in _supposed(step)} - self._given
        for step in self.steps:
            self._parts[step] = self._read(step)

    def normal(self, term: Term) -> tuple[Any, Any]:
        """A key that the term's multiples share, and its own scale: 0 if it vanishes."""
        if term not in self._normals:
            try:
                polynomial = self._algebra.expand(term)
            except Rejected:
                polynomial = {term: ONE.data}  # type: ignore[dict-item]
            scale = polynomial[min(polynomial, key=hash)] if polynomial else ZERO.data
            key = frozenset((word, value / scale) for word, value in polynomial.items())
            self._normals[term] = key, scale
        return self._normals[term]

    def _key(self, formula: Term) -> Any:
        if formula.operator not in RELATIONS:
            return self._balanced(formula)
        key, scale = self.normal(difference(formula))
        return formula.operator, key, formula.operator in ("greater", "greater_equal") and scale > 0

    def is_implicit(self, formula: Term) -> bool:
        """That a size, or the number of a measure's atoms, is an integer."""
        while formula.operator in ("each", "always"):
            formula = formula.arguments[0]
        return formula in self._whole

    def support(self, *steps: Step) -> Support:
        return joined(lines for step in steps for lines in self._parts[step].values())

    def line_of(self, step: Step) -> Line | None:
        """The line that says what the step does, if there is one."""
        line, *others = self.support(step) or [None]
        is_same = line and not others and self._key(line.formula) == self._key(step.formula)
        return line if is_same else None

    def origin(self, line: Line) -> Step | None:
        """The step that derives an equation from the lines that it cites."""
        if line.step:
            return line.step if line.step.formula.operator == "equal" else None
        key, cites = self._key(line.formula), set(line.cites)
        equations = (step for step in self.steps if step.formula.operator == "equal")
        derived = (step for step in equations if cites.issuperset(self.support(step)))
        return next((step for step in derived if self._key(step.formula) == key), None)

    def conclusion(self, formula: Term, premises: Sequence[Step]) -> Line:
        """The line that ends an argument for the formula."""
        cites = self._needed(conjuncts(formula), premises)
        if len(cites) == 1 and self._key(cites[0].formula) in (self._key(formula), FALSE):
            line = cites[0]
            if line.formula is not FALSE and not line.reason:
                line.formula = formula
        else:
            line = Line(formula, "", cites, self._within(formula, cites))
        line.concludes = True
        return line

    def _needed(self, formulas: Sequence[Term], premises: Sequence[Step]) -> Support:
        """Of a premise with several parts, only those that are used."""
        parts = [pair for premise in premises for pair in self._parts[premise].items()]
        known = {self._key(part): support for part, support in parts}
        keys = [self._key(formula) for formula in formulas]
        if all(key in known for key in keys):
            return joined(known[key] for key in keys)
        return joined(support for _, support in parts)

    def _within(self, formula: Term, cites: Support) -> frozenset[Term]:
        mentioned = self.running.intersection(subterms(formula)) if self.running else ()
        return frozenset(mentioned).union(*(line.within for line in cites))

    def _line(self, formula: Term, reason: str, cites: Support, step: Step) -> Support:
        within = self._within(formula, cites)
        same = self._lines.setdefault(self._key(formula), [])
        if earlier := [line for line in same if line.within <= within]:
            return (earlier[0],)
        same.append(Line(formula, reason, cites, within, step))
        return (same[-1],)

    def _supposition(self, formula: Term) -> Line:
        within = self._within(formula, ()) | {formula}
        return self._suppositions.setdefault(formula, Line(formula, "supposed", (), within))

    def _read(self, step: Step) -> dict[Term, Support]:
        parts = conjuncts(step.formula)
        if step.rule == "assume":
            return {part: self._assumed(part, step) for part in parts}
        if step.rule == "restate":
            return {part: self._needed([part], step.premises) for part in parts}
        if all(map(self.is_implicit, parts)):
            return dict.fromkeys(parts, ())
        if step.rule in ("cases", *VARYING):
            return dict.fromkeys(parts, self._branching(step))
        if step.rule in AXIOMS:
            needed = instantiate(step.rule, step.terms).premises
            cites = self._needed([x for each in needed for x in conjuncts(each)], step.premises)
        else:
            cites = self.support(*step.premises)
        if step.rule in ("lemma", "by_indices"):
            cites = tuple(line for line in cites if line.formula not in self._counted)
        if self._is_bookkeeping(step, cites):
            return dict.fromkeys(parts, cites)
        return {
            part: () if self._is_trivial(part) else self._line(part, reason_for(step), cites, step)
            for part in parts
        }

    def _assumed(self, part: Term, step: Step) -> Support:
        if step.formula in self._local:
            return (self._supposition(step.formula),)
        if self._is_trivial(part):
            return ()
        reason = "condition"
        if step.formula in self._given:
            stated = any(part in conjuncts(formula) for formula in self._stated)
            reason = "given" if stated else "implicit in what is given"
        support = self._line(part, reason, (), step)
        if support[0].formula is part:
            support[0].wording = self._stated.get(part)
        return support

    def _is_trivial(self, formula: Term) -> bool:
        """A relation between rational numbers, or an identity of polynomials."""
        if self.is_implicit(formula):
            return True
        if formula.operator not in RELATIONS:
            return formula.operator == "integer" and formula.arguments[0].operator == "number"
        key, scale = self.normal(difference(formula))
        if not key:
            return formula.operator in ("equal", "greater_equal")
        holds = formula.operator == "unequal" or (formula.operator != "equal" and scale > 0)
        return holds and key == self.normal(ONE)[0]

    def _is_bookkeeping(self, step: Step, cites: Support) -> bool:
        if step.rule in PRODUCT_SIGNS:
            return sum(bool(self.support(premise)) for premise in step.premises) < 2
        if step.rule == "combine":
            multiplies = any(factor.shape for factor in step.terms[1:])
            used = sum(bool(self.support(premise)) for premise in step.premises)
            return not cites or (not multiplies and min(used, len(cites)) < 2)
        return step.rule in BOOKKEEPING

    def _branching(self, step: Step) -> Support:
        is_for_all = step.rule == "generalise"
        proofs = step.premises if is_for_all else step.premises[1:]
        cites, branches = () if is_for_all else self.support(step.premises[0]), []
        closed = {step.terms[1]} if step.rule in VARYING else set()
        within = self._within(step.formula, cites)
        for case, proof in zip(_supposed(step), proofs, strict=True):
            if not closed and not any(case in line.within for line in self.support(proof)):
                return self.support(proof)
            if proof.rule == "assume" and proof.formula is step.formula and not cites:
                continue  # The other branch supposes the opposite.
            end = self.conclusion(proof.formula, [proof])
            branches.append(Branch(self._supposition(case), end))
            within |= end.within - closed - {case}
        for line in self._lines.get(self._key(step.formula), ()):
            if line.within <= within:
                return (line,)
        reason = "by contradiction" if len(branches) == 1 else "in every case"
        reason = reason_for(step) if closed else reason
        return (Line(step.formula, reason, cites, within, step, branches),)


def _supposed(step: Step) -> Sequence[Term]:
    if step.rule == "generalise":
        return [guard(*step.terms)]
    if step.rule == "monotone":
        body, running, low, high = step.terms
        return rising(body, running, low, high, False)[:1]
    return step.premises[0].formula.arguments if step.rule == "cases" else ()
