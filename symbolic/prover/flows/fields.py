"""Lemmas that give a formula for the field of an equation, at the point where its path is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...kernel.axioms import Law
from ...kernel.errors import Rejected
from ...kernel.lemmas import applied, variables_of
from ...kernel.terms import Term, all_of, conjuncts, equal, number, subterms
from ..base.effort import Effort
from ..base.steps import Step, all_proved, combine, restate
from ..context import Context
from ..goals import within
from .equations import Equation, relations_in


def formulas_for_fields(
    context: Context, lemma: Law, place: int, equations: Sequence[Equation], stated: Sequence[Term]
) -> Iterator[Step]:
    """The lemma's one variable that the statement lacks is the point. The rest keep their names."""
    known, names = set(subterms(*stated)), variables_of(lemma)
    foreign = [name for name in names if name not in known]
    for equation in equations if len(foreign) == 1 else ():
        fields = [x.arguments[1] for x in relations_in(equation.step.formula)]
        for path in (x for x in equation.paths if x.shape == foreign[0].shape):
            values = [path if name in foreign else name for name in names]
            try:
                needed, conclusion = applied(lemma, values)
            except Rejected:
                continue
            laws = [x for x in conjuncts(conclusion) if x.operator == "equal"]
            pairs = [
                (x, law) for x in fields for law in laws if _same(context, x, law.arguments[0])
            ]
            proofs = _shown(context, all_of(needed)) if pairs else None
            if proofs is not None:
                step = Step(conclusion, "lemma", (number(place), *values), tuple(proofs))
                for field, law in pairs:
                    yield combine(equal(field, law.arguments[1]), restate(law, step))


def _same(context: Context, one: Term, other: Term) -> bool:
    return one.shape == other.shape and not context.ring.algebra.expand(one - other)


def _shown(context: Context, formula: Term) -> list[Step] | None:
    def prove(need: Term) -> Step | None:
        return context.lookup(need) or within(context, need, Effort.LINEAR)

    return all_proved(prove, conjuncts(formula))
