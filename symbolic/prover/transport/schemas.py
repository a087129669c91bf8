"""Steps that the kernel checks without multiplying anything out.

A law is proved once, of letters, and becomes a "for all". Each use of it is an instance.
"""

from collections.abc import Callable, Sequence

from ...kernel.scopes import between, instantiate
from ...kernel.terms import SCOPES, TRUE, Term, conjuncts, equal, make, replace, subterms, variable
from ..base.quantifiers import for_all, generalised
from ..base.steps import Step, assume, axiom, by_substitution, cases, combine, replacements, restate


class NoLaw(Exception):
    """The rule cannot be followed part by part."""


def letters(terms: Sequence[Term]) -> list[Term]:
    """One for each term, of its shape. No user's name starts like theirs."""
    return [
        make("matrix_variable" if term.shape else "variable", *term.shape or (), data=f"#part{k}")
        for k, term in enumerate(terms)
    ]


class Schemas:
    """The laws of letters that have been proved so far."""

    def __init__(self) -> None:
        self._proved: dict[tuple[Term, Term, tuple[Term, ...]], Step] = {}

    def instance(
        self,
        law: Term,
        values: Sequence[Term],
        prove: Callable[[Term], Step],
        premise: Term = TRUE,
        using: Sequence[Step] = (),
    ) -> Step:
        """A law of `letters(values)`, at the values. `prove` may assume the premise."""
        names = letters(values)
        key = law, premise, tuple(names)
        if key not in self._proved:
            step, guard = restate(law, prove(law)), premise
            for name in reversed(names):
                step, guard = for_all(name, guard, step), TRUE
            self._proved[key] = step
        step = self._proved[key]
        for place, value in enumerate(values, start=1):
            guards = using if place == len(values) else ()
            step = axiom("instance", step.formula, value, using=[step, *guards])
        return step

    def same(self, term: Term) -> Step:
        """x = x."""
        if term.operator not in SCOPES:
            return axiom("congruence", term, term)
        return self.instance(equal(*letters([term]) * 2), [term], combine)

    def left_side(self, term: Term, laws: Sequence[Step]) -> Step:
        """That the term is what the laws make of it, even if their left sides occur in that."""
        result = replace(term, replacements(laws))
        changed = {sides(law)[0] for law in laws if not _is_trivial(law)}
        if changed.isdisjoint(subterms(result)):
            return rewritten(equal(term, result), laws, lambda _: self.same(result))
        [letter] = letters([term])
        return self.instance(
            equal(term, letter),
            [result],
            lambda law: rewritten(law, laws, assume),
            equal(result, letter),
            [self.same(result)],
        )

    def flipped(self, step: Step) -> Step:
        """b = a, from a = b."""
        a, b = step.formula.arguments
        return axiom("congruence", equal(a, a), equal(b, a), using=[step, self.same(a)])


def sides(equation: Step) -> tuple[Term, Term]:
    return equation.formula.arguments[0], equation.formula.arguments[1]


def _is_trivial(equation: Step) -> bool:
    return equation.formula.arguments[0] is equation.formula.arguments[1]


def linked(*equations: Step) -> Step:
    """a = z, from a = b, b = c and so on."""
    step, *rest = [x for x in equations if not _is_trivial(x)] or equations[:1]
    for link in rest:
        longer = equal(step.formula.arguments[0], link.formula.arguments[1])
        step = axiom("congruence", step.formula, longer, using=[step, link])
    return step


def rewritten(formula: Term, laws: Sequence[Step], prove: Callable[[Term], Step]) -> Step:
    """The formula, from what it becomes when each law's right side is written for its left."""
    laws = [law for law in laws if not _is_trivial(law)]
    return by_substitution(formula, laws, prove(replace(formula, replacements(laws))))


def discharged(step: Step, premise: Step) -> Step:
    """The step, with a proof in place of its assumption of the premise's formula."""
    return cases(step.formula, restate(make("or", premise.formula), premise), [step])


def index_at(depth: int, name: str = "index") -> Term:
    return variable(f"#{name}{depth}")


def at_index(step: Step, index: Term) -> Step:
    """A "for all" over a range, at an index that is assumed to lie in it."""
    inside = assume(between(index, *step.formula.arguments[1:]))
    return axiom("instance", step.formula, index, using=[step, inside])


def weakened(step: Step, goal: Term, depth: int = 0) -> Step | None:
    """The goal, if it is the step's formula with some conjuncts left out, at any depth.

    That is how a hypothesis differs from what the kernel grants, which is also its domain.
    """
    known = conjuncts(step.formula)
    if goal in known:
        return restate(goal, step)
    if goal.operator == "and":
        proofs = [weakened(step, part, depth) for part in goal.arguments]
        return restate(goal, *filter(None, proofs)) if all(proofs) else None
    for part in reversed(known):
        if part.operator == goal.operator == "each" and part.arguments[1:] == goal.arguments[1:]:
            index = index_at(depth, "any_index")
            body = instantiate(goal.arguments[0], index)
            if inner := weakened(at_index(restate(part, step), index), body, depth + 1):
                return generalised(goal, index, inner)
        if part.operator == goal.operator == "or" and len(part.arguments) == len(goal.arguments):
            branches = []
            for case, own in zip(part.arguments, goal.arguments, strict=True):
                if not (branch := weakened(assume(case), own, depth)):
                    break
                branches.append(branch)
            else:
                return cases(goal, restate(part, step), branches)
    return None
