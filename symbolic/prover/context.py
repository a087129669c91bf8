"""All that is known at one point of a proof, kept closed under the cheap inferences."""

from __future__ import annotations

import copy
from collections.abc import Sequence
from typing import Any

from ..kernel.logic import negate
from ..kernel.terms import FALSE, SCOPES, Term, equal
from .atoms import exp_log, facts, integers
from .atoms.multiples import Direction
from .base.polynomials import Ring
from .base.samples import Samples
from .base.steps import (
    Step,
    all_proved,
    assume,
    axiom,
    cases,
    clash,
    is_scalar_relation,
    parts,
    restate,
)
from .indices.links import Links
from .indices.words import Words
from .matrix.facts import MatrixFacts
from .scalar import factor_signs, signs_as_typed
from .scalar.facts import ScalarFacts
from .structured.facts import StructuredFacts, law_of_letters

MOST_ROUNDS = 8


class Context:
    """The facts on one branch of a proof. `system` has the scalar ones, `matrices` the rest."""

    def __init__(self, ring: Ring, samples: Samples, words: Words) -> None:
        self.ring = ring
        self.system = ScalarFacts(ring, samples)
        self.matrices = MatrixFacts(self, law_of_letters)
        self.structured = StructuredFacts(self, Links(words))
        self.known: dict[int, Step] = {}
        self.disjunctions: list[Step] = []
        self.integers: list[Step] = []
        self.roots: list[Term] = []  # The square roots that no simpler ones replace.
        self.units: dict[Direction, tuple[Any, ...]] = {}
        # For each atom met: the atoms in its arguments when it was described.
        self.described: dict[int, tuple[int, ...]] = {}
        # The atoms to describe again once `system.version` has moved on from this number.
        self.unfinished: dict[int, int] = {}
        self.used: set[object] = set()  # Methods and lemmas that need not be tried again.
        self.depth = 0  # How many derivatives deep this context lies.
        self.is_settling = False
        self._waiting: list[Step] = []

    def copy(self) -> Context:
        other = copy.copy(self)
        for name, value in vars(self).items():
            if isinstance(value, dict | list | set | ScalarFacts):
                setattr(other, name, value.copy())
        other.is_settling = False
        other.matrices = self.matrices.copy(other)
        other.structured = self.structured.copy(other)
        return other

    def assuming(self, formula: Term) -> Context:
        other = self.copy()
        other.system.samples = self.samples.where(formula)
        other.add(assume(formula))
        return other

    @property
    def samples(self) -> Samples:
        return self.system.samples

    @property
    def absurdity(self) -> Step | None:
        return self.system.absurdity

    def lookup(self, formula: Term) -> Step | None:
        step = self.absurdity or self.known.get(self.ring.algebra.key(formula))
        return restate(formula, step) if step else None

    def add(self, step: Step) -> None:
        """Take note of a fact. `settle` works out what follows from it."""
        for part in parts(step):
            formula, key = part.formula, self.ring.algebra.key(part.formula)
            if key in self.known or self.absurdity:
                continue
            if opposite := self.lookup(negate(formula)):
                self.system.absurdity = clash(part, opposite)
            self.known[key] = part
            if formula is FALSE:
                self.system.absurdity = part
            elif formula.operator == "or":
                self.disjunctions.append(part)
            elif is_scalar_relation(formula):
                self._waiting.append(part)
                if formula.operator != "equal":
                    self.system.add(part)
            elif formula.operator == "integer":
                self.integers.append(part)
            elif formula.operator in ("each", "always"):
                self.structured.add_universal(part)
            elif formula.operator == "not" and formula.arguments[0].operator in SCOPES:
                continue  # That something fails somewhere is of no use yet.
            else:
                self.matrices.add(part)

    def remember(self, step: Step) -> None:
        """Keep a fact for `lookup` only: rewriting it as rules arrive costs too much."""
        self.known[self.ring.algebra.key(step.formula)] = step

    def define(self, step: Step, atom: Term) -> None:
        """Add facts about an atom at once, solving their equations for it where possible."""
        for part in sorted(parts(step), key=lambda part: part.formula.operator == "equal"):
            self.introduce(part.formula)
            self.system.add(part, next(iter(self.ring.of(atom).degrees), None))

    def introduce(self, term: Term) -> None:
        """Describe the atoms of a scalar or a relation, unless that is done."""
        for atom in self.ring.of(term).degrees:
            if atom not in self.described and not self.absurdity:
                self._add_facts(atom)

    def _add_facts(self, atom: int) -> None:
        term = self.ring.atoms[atom]
        self.described[atom] = ()
        self.unfinished.pop(atom, None)
        if term.operator == "variable" or term in self.ring.algebra.opaque:
            return
        self.ring.budget.spend(10)
        if term.operator in ("series", "element", "spectral_norm"):
            self.structured.add_facts(term)
            return
        if term.operator == "apply":
            self.structured.meet(term)
        if any(argument.shape for argument in term.arguments):
            self.matrices.add_facts(atom)
            return
        if not facts.add_facts(self, term):
            self.unfinished[atom] = self.system.version
        if term.operator != "if":
            rules = self.system.rules
            quotients = [rules.reduce(self.ring.of(argument)) for argument in term.arguments]
            pieces = [piece for each in quotients for piece in (each.numerator, *each.denominator)]
            self.described[atom] = tuple(other for piece in pieces for other in piece.degrees)

    def reconsider(self, operators: Sequence[str]) -> None:
        for atom in self.described:
            if self.ring.atoms[atom].operator in operators:
                self.unfinished[atom] = -1

    def _is_stale(self, atom: int) -> bool:
        rules = self.system.rules.by_atom
        rewritten = (
            other in rules and rules[other].polynomial.degrees[other] == 1
            for other in self.described[atom]
        )
        return self.unfinished.get(atom, self.system.version) != self.system.version or any(
            rewritten
        )

    def congruent(self, old: Term, new: Term) -> Step | None:
        """old = new, if rewriting shows that their arguments are equal."""

        def vanishes(formula: Term) -> Step | None:
            self.introduce(formula)
            return self.system.vanishes(formula)

        pairs = zip(old.arguments, new.arguments, strict=True)
        proofs = all_proved(vanishes, (equal(a, b) for a, b in pairs if a is not b))
        return None if proofs is None else axiom("congruence", old, new, using=proofs)

    def side_condition(self, formula: Term, degree: int = 2) -> Step | None:
        """A proof without case splits, cheap enough to be tried at any time."""
        if step := self.lookup(formula):
            return step
        if formula.operator in ("and", "or"):
            proofs = []
            for part in formula.arguments:
                step = self.side_condition(part, degree)
                if bool(step) == (formula.operator == "or"):
                    return restate(formula, step) if step else None
                proofs += [step] if step else []
            return restate(formula, *proofs) if formula.operator == "and" else None
        if formula.operator == "integer":
            return integers.is_integer(self, formula.arguments[0])
        if not is_scalar_relation(formula):
            return None
        if degree and (step := signs_as_typed.prove(self, formula, deep=False)):
            return step
        self.introduce(formula)
        step = factor_signs.establish(self.system, formula, 0)
        if step or not degree or formula.operator == "equal" or self.samples.refute(formula):
            return step
        return signs_as_typed.prove(self, formula) or factor_signs.establish(
            self.system, formula, degree
        )

    def settle(self) -> None:
        for _ in range(MOST_ROUNDS):
            before = self.system.version, len(self.known), self.matrices.version
            self._take_in()
            self.structured.open_sums()
            self.structured.settle()
            for atom in list(self.described):
                if self._is_stale(atom) and not self.absurdity:
                    self._add_facts(atom)
            for step in list(self.disjunctions):
                self._propagate(step)
            after = self.system.version, len(self.known), self.matrices.version
            if self.absurdity or (after == before and not self._waiting):
                return

    def _take_in(self) -> None:
        was_settling, self.is_settling = self.is_settling, True
        try:
            while self._waiting and not self.absurdity:
                self._take(self._waiting.pop(0))
            self.matrices.settle()
        finally:
            self.is_settling = was_settling

    def _take(self, step: Step) -> None:
        self.introduce(step.formula)
        self.matrices.add_vanishing_norms(step.formula)
        for sharper in integers.tightened(self, step):
            self.system.add(sharper)
        if step.formula.operator != "equal":
            return
        free = set(self.described) - set(self.system.rules.by_atom)
        self.system.add(step)
        # Once exp(x) is rewritten to 2, only its logarithm still says what x is.
        for atom in sorted(free & set(self.system.rules.by_atom)):
            term = self.ring.atoms[atom]
            if term.operator in ("exp", "log"):
                self.add(exp_log.inverse_law(self, term))

    def _propagate(self, split: Step) -> None:
        """Drop a disjunction that is known to hold, and use one that has a single case left."""
        options = split.formula.arguments
        if self.absurdity or any(self.lookup(option) for option in options):
            self.disjunctions.remove(split)
            return
        denials = [
            self.side_condition(negate(option), int(option.operator == "equal"))
            for option in options
        ]
        left = [option for option, denial in zip(options, denials, strict=True) if not denial]
        if len(left) <= 1:
            goal = left[0] if left else FALSE
            branches = [
                clash(assume(option), denial) if denial else assume(option)
                for option, denial in zip(options, denials, strict=True)
            ]
            self.disjunctions.remove(split)
            self.add(cases(goal, split, branches))
