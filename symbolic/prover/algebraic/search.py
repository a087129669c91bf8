"""A formula, by clearing its denominators and then trying each way to simplify what is left."""

from __future__ import annotations

import copy
from collections.abc import Iterable

from ...kernel.logic import negate
from ...kernel.terms import Term, at_least, greater, number, replace, subterms, unequal
from ..base.polynomials import MOST_MULTIPLE, Polynomial, Ring
from ..base.samples import Samples
from ..base.steps import (
    Step,
    all_proved,
    assume,
    axiom,
    by_contradiction,
    by_substitution,
    cases,
    combine,
    is_scalar_relation,
    nonzero,
    parts,
    restate,
    root_sign,
)
from ..scalar import factor_signs
from ..scalar.facts import ScalarFacts
from . import cones, constraints, holder, raising
from .definitions import Definitions, radicals


class Search:
    """The facts on one branch of a proof, and the methods that use them."""

    def __init__(self, ring: Ring, samples: Samples, facts: Iterable[Step]) -> None:
        self.ring = ring
        self.system: ScalarFacts = Definitions(ring, samples)
        self.known: dict[int, Step] = {}
        self.stated: list[Term] = []  # The relations among the facts, as they were typed.
        self._defined: set[int] = set()
        self._answers: dict[Term, Step | None] = {}
        self.add(*facts)

    def copy(self) -> Search:
        other = copy.copy(self)
        other.system, other.known = self.system.copy(), dict(self.known)
        other.stated, other._defined = list(self.stated), set(self._defined)
        other._answers = {goal: step for goal, step in self._answers.items() if step}
        return other

    def add(self, *facts: Step) -> None:
        steps = [part for fact in facts for part in parts(fact)]
        self.known |= {self.ring.algebra.key(step.formula): step for step in steps}
        relations = [step for step in steps if is_scalar_relation(step.formula)]
        self.stated += [step.formula for step in relations]
        # The smaller ones say that the atoms of the larger ones are defined.
        for step in sorted(relations, key=lambda step: len(subterms(step.formula))):
            self.define(step.formula)
            self.system.add(step)
        self._answers = {goal: step for goal, step in self._answers.items() if step}

    def assuming(self, formula: Term) -> Search:
        other = self.copy()
        other.system.samples = self.system.samples.where(formula)
        other.add(assume(formula))
        return other

    def prove(self, goal: Term) -> Step | None:
        if step := self.system.absurdity or self.known.get(self.ring.algebra.key(goal)):
            return restate(goal, step)
        if self.system.samples.refute(goal):
            return None
        if goal.operator == "and":
            proofs = all_proved(self.prove, goal.arguments)
            return None if proofs is None else restate(goal, *proofs)
        if goal.operator == "or" and goal.arguments:
            return self._disjunction(goal)
        if not is_scalar_relation(goal):
            return None
        if choice := next((term for term in subterms(goal) if term.operator == "if"), None):
            return self._by_branches(goal, choice)
        self.define(goal)
        if step := factor_signs.establish(self.system, goal, 0):
            return step
        with self.ring.budget.share(0.6):
            if step := holder.prove(self, goal):
                return step
        return self.by_factors(goal)

    def by_factors(self, goal: Term) -> Step | None:
        """A relation whose atoms are all defined."""
        return factor_signs.establish(self.system, goal, 0, self._reduced)

    def _reduced(self, goal: Term) -> Step | None:
        """p > 0 or p ≥ 0, where p has no denominator."""
        if goal not in self._answers:
            self._answers[goal] = None
            self._answers[goal] = (
                constraints.by_homogenising(self, goal)
                or raising.prove(self, goal)
                or self._on_cones(goal)
                or constraints.by_eliminating(self, goal)
                or constraints.by_roots_of_variables(self, goal)
            )
        return self._answers[goal]

    def _on_cones(self, goal: Term) -> Step | None:
        if not radicals(self.system, self.ring.of(goal)):
            with self.ring.budget.share(0.5 if self.system.equations else 1):
                return cones.prove(self.system, goal)
        return None

    def _disjunction(self, goal: Term) -> Step | None:
        *others, last = goal.arguments
        denial = self.copy()
        denial.system.samples = self.system.samples.where(*map(negate, others))
        denial.add(*(restate(negate(other), assume(negate(goal))) for other in others))
        step = denial.prove(last)
        return by_contradiction(goal, restate(goal, step)) if step else None

    def _by_branches(self, goal: Term, choice: Term) -> Step | None:
        split, branches = axiom("excluded_middle", choice.arguments[0]), []
        laws = zip(("if_true", "if_false"), choice.arguments[1:], strict=True)
        for case, (name, value) in zip(split.formula.arguments, laws, strict=True):
            if not (step := self.assuming(case).prove(replace(goal, {choice: value}))):
                return None
            same = axiom(name, choice, using=[assume(case)])
            branches.append(by_substitution(goal, [same], step))
        return cases(goal, split, branches)

    def define(self, term: Term) -> None:
        """Add the law of each reciprocal and root. One that may be undefined stays a mere atom."""
        for atom in self.ring.of(term).degrees:
            power = self.ring.atoms[atom]
            if atom in self._defined or power.operator != "power":
                continue
            self._defined.add(atom)
            base, exponent = power.arguments
            if exponent.operator == "number" and exponent.data.height_bits() <= 7:
                self.define(base)
                if exponent.data == -1:
                    self._define_reciprocal(atom, base)
                elif 1 < exponent.data.q <= MOST_MULTIPLE:
                    self._define_root(atom, base, exponent)

    def _define_reciprocal(self, atom: int, base: Term) -> None:
        # A denominator whose sign is known need not be squared.
        signed = self.prove(greater(base, 0)) or self.prove(greater(-base, 0))
        wanted = unequal(base, 0)
        if step := restate(wanted, nonzero(signed)) if signed else self.prove(wanted):
            self.system.add(signed or step)
            self.system.add(axiom("reciprocal", base, using=[step]), atom)

    def _define_root(self, atom: int, base: Term, exponent: Term) -> None:
        positive = self.prove(greater(base, 0))
        wanted = at_least(base, 0)
        if not (step := combine(wanted, positive) if positive else self.prove(wanted)):
            return
        if exponent.data.p != 1:
            law = axiom("rational_power", base, exponent, using=[step])
            self.define(law.formula.arguments[1])
            self.system.add(law, atom)
            return
        root, degree = self.ring.atoms[atom], int(exponent.data.q)
        law = axiom("root", base, number(degree), using=[step])
        sign, power = parts(law)
        self.system.add(root_sign(root, degree, law, positive) if positive else sign)
        self.system.add(power, self._replaced_by_its_root(base, atom))

    def _replaced_by_its_root(self, base: Term, root: int) -> int:
        """x = (√x)² leaves no radical at all, unless x has a part in another rule."""
        rules = self.system.rules.by_atom.values()
        for atom in self.ring.of(base).degrees:
            is_alone = self.ring.of(base) == Polynomial.of(atom) and base.operator == "variable"
            if is_alone and all(atom not in rule.polynomial.degrees for rule in rules):
                return atom
        return root
