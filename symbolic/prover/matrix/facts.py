"""What a context knows about matrices, and the traffic between that and its scalars."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...kernel.normal_form import Word
from ...kernel.terms import ONE, SCOPES, ZERO, Term, equal, unequal
from ...kernel.theories.matrices import trace
from ..base.polynomials import Polynomial
from ..base.steps import Step, Summand, axiom, clash, combine
from ..base.values import closed_subterms
from . import by_entries, definiteness, determinants, inverses, long_products, peeling, traces
from .completion import Laws, Rewriter
from .equations import Equation, coefficients, summands, word_term

if TYPE_CHECKING:
    from ..context import Context

FIRST_PAIRS = 40
_MULTIPLIED_OUT = ("add", "multiply", "transpose", "power", "identity", "zero")
# Each primitive of matrices that the normal form does not multiply out.
FACTS: dict[str, Callable[[MatrixFacts, Term], None]] = {
    "determinant": determinants.add_facts,
    **dict.fromkeys(("inverse", "pseudoinverse"), inverses.add_facts),
}


class MatrixFacts:
    """Equations between matrices as rewrite rules, and which matrices are semidefinite."""

    def __init__(self, context: Context, laws: Laws) -> None:
        self.context = context
        self.rewriter = Rewriter(context.ring, self._nonzero, laws)
        self.by_entries = False  # Whether matrices of a literal size are written out.
        self.stated: frozenset[Term] = frozenset()  # The subterms of the hypotheses.
        self.active = False
        self.met: list[Term] = []  # The letters.
        self.facts: list[Step] = []
        self.semidefinite: dict[Term, Step] = {}
        self.denials: list[Step] = []
        self.inverses: list[Term] = []
        # The traces to rewrite again once `rewriter.version` has moved on from this number.
        self.traces: dict[int, int] = {}
        self.determinants: list[Term] = []
        self.squares: list[definiteness.Square] = []  # Those not yet known to vanish.
        self.done: set[object] = set()
        self._waiting: list[Step] = []
        self._imported = 0

    def copy(self, context: Context) -> MatrixFacts:
        other = copy.copy(self)
        other.context = context
        other.rewriter = self.rewriter.copy(other._nonzero)
        for name, value in vars(self).items():
            if isinstance(value, dict | list | set):
                setattr(other, name, value.copy())
        return other

    @property
    def version(self) -> tuple[int, ...]:
        return self.rewriter.version, len(self.facts), len(self.traces), len(self.determinants)

    def _nonzero(self, term: Term) -> Step | None:
        return self.context.side_condition(unequal(term, 0), 1)

    def once(self, *key: object) -> bool:
        """True the first time that it is asked about this key."""
        fresh = key not in self.done
        self.done.add(key)
        return fresh

    def add(self, step: Step) -> None:
        self.facts.append(step)
        if by_entries.applies(self, step.formula):
            by_entries.add(self.context, step)
            return
        self.active = True
        self._waiting.append(step)
        operator = step.formula.operator
        if operator in ("unequal", "not"):
            self.denials.append(step)
        elif operator == "positive_semidefinite":
            self.semidefinite[step.formula.arguments[0]] = step
            self.equate(axiom("semidefinite_symmetric", *step.formula.arguments, using=[step]))
        elif operator == "equal":
            self.equate(step)
        elif operator not in ("defined", "smooth"):
            if operator == "invertible":
                for factor in long_products.invertible_factors(self, step):
                    self.context.add(factor)
            unfolded = axiom("definition", step.formula, using=[step])
            self.context.add(unfolded)
            if operator in ("invertible", "orthogonal"):
                left = unfolded.formula.arguments[0]
                self.equate(axiom("one_sided_inverse", *left.arguments, using=[unfolded]))

    def equate(self, step: Step) -> None:
        self.rewriter.add(Equation.of(self.context.ring, step))

    def introduce(self, term: Term) -> None:
        """Describe the inverses and scalars inside a matrix or a formula, innermost first."""
        if (term.sort == "f" and term.operator in SCOPES) or by_entries.applies(self, term):
            return
        self.active = True
        algebra = self.context.ring.algebra
        for part in closed_subterms(term):
            self.add_letter_facts(part)
        for side in term.arguments if term.sort == "f" else [term]:
            if side.sort == "f":
                self.introduce(side)
                continue
            for scalars, _ in algebra.expand(side):
                for atom in scalars:
                    self.context.introduce(algebra.atoms[atom])

    def add_letter_facts(self, term: Term) -> None:
        is_letter = term.shape and term.operator not in _MULTIPLIED_OUT
        if not is_letter or by_entries.applies(self, term):
            return
        if self.once("letter", *self.context.ring.algebra.expand(term)):
            self.met.append(term)
            if term.operator in FACTS:
                FACTS[term.operator](self, term)
                return
            for argument in () if term.operator in SCOPES else term.arguments:
                if argument.shape:
                    self.introduce(argument)
            self.rewriter.has_laws |= term.operator in ("kronecker", "vec", "expm")
            self.context.structured.add_facts(term)

    def is_replaced(self, matrix: Term) -> bool:
        replaced = self.rewriter.replaced
        return bool(replaced) and any(
            x in replaced for _, x in self.context.ring.algebra.expand(matrix)
        )

    def replace_letter(self, step: Step) -> None:
        """From now on, write the right side for the letter on the left, even if it is longer."""
        self.introduce(step.formula.arguments[1])
        self.rewriter.replace_letter(
            Equation.of(self.context.ring, step), step.formula.arguments[0]
        )

    def rewritten(self, goal: Term) -> Step | None:
        """The equation by rewriting, with the scalar prover for the coefficients that are left."""
        context, ring = self.context, self.context.ring
        self.import_scalars()
        left, right = goal.arguments
        rest, uses = self.rewriter.reduce(ring.algebra.expand(left - right))
        leftovers: list[Summand] = []
        for word, coefficient in coefficients(rest).items():
            if not coefficient.degrees:
                return None
            if not (step := context.side_condition(ring.relation("equal", coefficient))):
                return None
            leftovers.append((step, self.word(word, left.rows)))
        return combine(goal, *summands(ring, uses, left.shape, -1), *leftovers)

    def add_facts(self, atom: int) -> None:
        """For a scalar that is made of matrices."""
        term = self.context.ring.atoms[atom]
        if by_entries.applies(self, term) or term.operator == "entry":
            by_entries.add_facts(self, term)
        elif term.operator == "trace":
            traces.add_facts(self, atom)
        else:
            for matrix in (argument for argument in term.arguments if argument.shape):
                self.introduce(matrix)
            FACTS[term.operator](self, term)

    def add_vanishing_norms(self, relation: Term) -> None:
        """For a fact such as ‖Ax − b‖² = 0, from which Ax = b is to follow."""
        left, right = relation.arguments
        is_zero = relation.operator == "equal" and ZERO in (left, right)
        if self.active and (is_zero or (relation.operator == "greater_equal" and left is ZERO)):
            definiteness.watch_typed_norms(self, relation)

    def metrics(self, size: Term) -> list[Step]:
        """Proofs that the identity, and each other known matrix of this size, is semidefinite."""
        known = [step for matrix, step in self.semidefinite.items() if matrix.rows is size]
        return [axiom("identity_semidefinite", size), *known]

    def word(self, word: Word, size: Term = ONE) -> Term:
        return word_term(self.context.ring, word, size)

    def doubtful_factors(self) -> list[Polynomial]:
        """Scalars that would let rules be divided through, were they known not to be zero."""
        ring, system = self.context.ring, self.context.system
        leads = [self.rewriter.lead(r) for r in self.rewriter.all_rules() if r.word and r.scalars]
        reduced = [system.rules.reduce(lead).numerator for lead in leads]
        factors = [factor for lead in reduced for factor, _ in ring.factor(lead)[1]]
        doubts = by_entries.doubtful_determinants(self)
        return [factor for factor in [*doubts, *factors] if not system.is_nonzero(factor)]

    def settle(self) -> None:
        context, rewriter = self.context, self.rewriter
        if not self.active:
            return
        while self._waiting and not context.absurdity:
            step = self._waiting.pop(0)
            self.introduce(step.formula)
            if step.formula.operator == "equal":
                inverses.commute(self, step)
        self.import_scalars()
        rewriter.retry_divisions()
        rewriter.complete(FIRST_PAIRS - rewriter.pairs_done)
        inverses.link(self)
        traces.refresh(self)
        determinants.refresh(self)
        definiteness.find_vanishing(self)
        peeling.add_scalar_bounds(self)
        while rewriter.scalar_findings:
            step = rewriter.scalar_findings.pop().proof(context.ring)
            context.add(combine(equal(trace(step.difference), 0), step))
        for denial in self.denials:
            unequal_sides = denial.formula.operator == "unequal"
            if unequal_sides and (same := rewriter.rewrites(equal(*denial.formula.arguments))):
                context.add(clash(same, denial))

    def import_scalars(self) -> None:
        history = self.context.system.history
        while self._imported < len(history):
            self._imported += 1
            self.equate(history[self._imported - 1])
