"""What is known about the real atoms: rewrite rules, signs, and the equations left over."""

from __future__ import annotations

import copy
from collections import deque

from ...kernel.logic import negate
from ...kernel.terms import FALSE, Term, number, unequal
from ..base.polynomials import Polynomial, Ring, expanded
from ..base.samples import Samples
from ..base.steps import (
    Step,
    assume,
    axiom,
    by_contradiction,
    cases,
    clash,
    combine,
    is_strict,
    multiplied,
    nonzero,
    restate,
)
from .factored import Normal, normalise
from .rewrite_rules import Rule, Rules
from .termwise_signs import UNKNOWN, Signed, recorded_sign, termwise_sign


class ScalarFacts:
    """Each stored polynomial is reduced, and is exactly the difference of its step's sides."""

    def __init__(self, ring: Ring, samples: Samples) -> None:
        self.ring, self.samples = ring, samples
        self.rules = Rules(ring)
        self.inequalities: dict[Polynomial, Step] = {}
        self.nonzero: dict[Polynomial, Step] = {}
        self.equations: dict[Polynomial, Step] = {}  # Those that could not become rules.
        self.history: list[Step] = []  # Every equation that was kept, in order.
        self.absurdity: Step | None = None
        self.constants: dict[Term, bool] = {}
        self.version = 0
        self._signs: dict[Polynomial, Signed] = {}
        self._queue: deque[tuple[Step, int | None]] = deque()

    def copy(self) -> ScalarFacts:
        self.ring.budget.spend(10)
        other = copy.copy(self)
        other.rules = Rules(self.ring, self.rules.by_atom)
        for name in ("inequalities", "nonzero", "equations", "history", "_signs", "_queue"):
            setattr(other, name, getattr(self, name).copy())
        return other

    def assuming(self, formula: Term) -> ScalarFacts:
        other = self.copy()
        other.samples = self.samples.where(formula)
        other.add(assume(formula))
        return other

    def add(self, step: Step, defines: int | None = None) -> None:
        """Record a relation. An equation that `defines` an atom eliminates that one if it can."""
        self._queue.append((step, defines))
        while self._queue and not self.absurdity:
            self.ring.budget.spend(10)
            self._record(*self._queue.popleft())

    def sign(self, polynomial: Polynomial) -> Signed:
        """The sign of a reduced polynomial, if it is recorded or evident."""
        side, step = recorded_sign(self, polynomial)
        if step and is_strict(step):
            return side, step
        if polynomial not in self._signs:
            self._signs[polynomial] = termwise_sign(self, polynomial)
        own, evident = self._signs[polynomial]
        if evident and (is_strict(evident) or not step):
            side, step = own, evident
        if step and not is_strict(step) and polynomial in self.nonzero:
            step = axiom(
                "strictly_positive", step.difference, using=[step, self.nonzero[polynomial]]
            )
        return side, step

    def strict_sign(self, polynomial: Polynomial) -> Signed:
        side, step = self.sign(polynomial)
        return (side, step) if step and is_strict(step) else UNKNOWN

    def is_nonzero(self, factor: Polynomial) -> Step | None:
        if factor in self.nonzero:
            return self.nonzero[factor]
        _, step = self.strict_sign(factor)
        return restate(self.ring.relation("unequal", factor), nonzero(step)) if step else None

    def vanishes(self, formula: Term) -> Step | None:
        """An equation, if rewriting alone shows it."""
        quotient = self.rules.reduce(self.ring.of(formula))
        if quotient.numerator:
            return None
        return combine(formula, quotient.link) if quotient.link else combine(formula)

    def _record(self, step: Step, defines: int | None) -> None:
        kind = step.formula.operator
        normal = normalise(self, self.ring.of(step.formula))
        if not normal.factors:
            holds = {"equal": [0], "unequal": [-1, 1], "greater": [1], "greater_equal": [0, 1]}
            if normal.sign not in holds[kind]:
                self._refute(normal.forward(step), normal.sign)
            return
        step = normal.forward(step)
        if kind == "equal":
            self._record_equation(step, normal, defines)
            return
        if kind != "greater_equal":
            self._record_nonzero(step if kind == "unequal" else nonzero(step), normal)
        if kind == "greater" and any(power > 1 for _, power in normal.factors):
            self._queue.append((step, None))
        elif kind != "unequal":
            self._record_inequality(step, normal)

    def _refute(self, step: Step, sign: int) -> None:
        if step.formula.operator == "unequal":
            self.absurdity = clash(step, combine(negate(step.formula)))
        else:
            flip = step.formula.operator == "equal" and sign > 0
            self.absurdity = combine(FALSE, (step, number(-1 if flip else 1)))

    def _changed(self, factor: Polynomial) -> None:
        """Look again at what has this factor, now that more is known about it."""
        self.version += 1
        self._signs = {}
        ring = self.ring
        for polynomial in list(self.inequalities):
            factors = ring.factor(polynomial)[1]
            if factors != [(factor, 1)] and any(factor == each for each, _ in factors):
                self._queue.append((self.inequalities.pop(polynomial), None))
        for polynomial in list(self.equations):
            if set(factor.degrees) <= set(polynomial.degrees):
                self._queue.append((self.equations.pop(polynomial), None))

    def _record_nonzero(self, step: Step, normal: Normal) -> None:
        terms = [self.ring.term(factor) for factor, power in normal.factors for _ in range(power)]
        each = axiom("product_nonzero_converse", *terms, using=[step]) if terms[1:] else step
        for factor, _ in normal.factors:
            if factor not in self.nonzero:
                self.nonzero[factor] = restate(unequal(self.ring.term(factor), 0), each)
                self._changed(factor)

    def _record_inequality(self, step: Step, normal: Normal) -> None:
        ring, core = self.ring, normal.core
        if all(power % 2 == 0 for _, power in normal.factors):
            if normal.sign < 0:
                root = ring.term(expanded([(f, power // 2) for f, power in normal.factors]))
                self._pinch(step, axiom("square", root))
            return
        if len(normal.factors) == 1 and normal.factors[0][1] > 1:
            base, power = normal.factors[0]
            goal = ring.relation("greater_equal", base.scaled(normal.sign))
            opposite = multiplied([assume(negate(goal))] * power)
            self._queue.append((by_contradiction(goal, combine(FALSE, step, opposite)), None))
            return
        side, known = self.sign(core)
        if known and side < 0:
            self._pinch(step, known)
        elif core not in self.inequalities or is_strict(step):
            self.inequalities[core] = step
            self.version += 1
            if len(normal.factors) == 1:
                self._changed(normal.factors[0][0])
            if core.degree == 1 and len(core.terms) == 2 and core.constant < 0:
                # x > 3 is also x > 0, which is what the signs of monomials are read from.
                bare = core - Polynomial.of(times=core.constant)
                self._queue.append((combine(ring.relation("greater", bare), step), None))

    def _pinch(self, step: Step, opposite: Step) -> None:
        if is_strict(step) or is_strict(opposite):
            self.absurdity = combine(FALSE, step, opposite)
        else:
            zero = axiom("antisymmetry", step.difference, using=[step, opposite])
            self._queue.append((zero, None))

    def _record_equation(self, step: Step, normal: Normal, defines: int | None) -> None:
        ring = self.ring
        open_factors = [factor for factor, _ in normal.factors if factor not in self.nonzero]
        if len(open_factors) > 1:
            self._keep(normal.core, step)
            return
        terms = [ring.term(factor) for factor, power in normal.factors for _ in range(power)]
        goal = ring.relation("equal", open_factors[0]) if open_factors else FALSE
        if terms[1:] or not open_factors:
            split = axiom("product_zero", *terms, using=[step])
            closed = [
                self.nonzero[factor] for factor, _ in normal.factors if factor in self.nonzero
            ]
            branches = [restate(goal, assume(case), *closed) for case in split.formula.arguments]
            step = cases(goal, split, branches)
        if open_factors:
            self._solve(open_factors[0], restate(goal, step), defines)
        else:
            self.absurdity = step

    def _keep(self, polynomial: Polynomial, step: Step) -> None:
        self.equations[polynomial] = step
        self.version += 1
        if all(self.ring.of(old.formula) != polynomial for old in self.history):
            self.history.append(step)

    def _preference(
        self, polynomial: Polynomial, atom: int, defines: int | None
    ) -> tuple[int, ...] | None:
        """Lower is better to eliminate. None rules the atom out."""
        ring, term = self.ring, self.ring.atoms[atom]
        others = [other for other in polynomial.degrees if other != atom]
        degree, lead = polynomial.degrees[atom], polynomial.leading(atom)
        moving = [other for other in others if ring.inside(other)]
        # x = y·exp(x) must not rewrite x, but √x may take the place of x.
        nested = [other for other in moving if ring.atoms[other].operator != "power"]
        if (moving and not ring.inside(atom)) or any(term in ring.inside(each) for each in nested):
            return None
        if any(self.rules.leads_to(other, atom) for other in others):
            return None
        own = atom == defines
        return degree, not own, bool(lead.degrees), term.operator != "variable", -atom

    def _solve(self, polynomial: Polynomial, step: Step, defines: int | None) -> None:
        ranked = [(self._preference(polynomial, a, defines), a) for a in polynomial.degrees]
        for _, atom in sorted(pair for pair in ranked if pair[0] is not None):
            factors = self.ring.factor(polynomial.leading(atom))[1]
            proofs = {f: proof for f, _ in factors if (proof := self.is_nonzero(f))}
            if len(proofs) == len(factors):
                self._install(atom, Rule(polynomial, step, proofs))
                return
        self._keep(polynomial, step)

    def _install(self, atom: int, rule: Rule) -> None:
        """Add the rule, and take back whatever it rewrites, to be recorded again."""
        self.version += 1
        self._signs = {}
        self.history.append(rule.step)
        degree, stale = rule.polynomial.degrees[atom], []
        for other, old in list(self.rules.by_atom.items()):
            if other == atom or old.polynomial.leading(other).degrees.get(atom, 0) >= degree:
                self.rules.put(other, None)
                stale.append((old.step, other))
        self.rules.put(atom, rule)
        again: list[tuple[Step, int | None]] = []
        for table in (self.inequalities, self.nonzero, self.equations):
            for polynomial in list(table):
                if polynomial.degrees.get(atom, 0) >= degree:
                    again.append((table.pop(polynomial), None))
        self._queue.extendleft(reversed([*again, *stale]))
