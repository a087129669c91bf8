"""The proof that a witness does what is asked of it."""

from flint import ctx

from ..kernel.evaluation import evaluate
from ..kernel.inference import PRECISIONS, holds_on
from ..kernel.terms import TRUE, Statement, Term, conjuncts
from .attempt import Setting, opening_context, within
from .base.effort import Budget, Effort
from .base.samples import Samples
from .base.steps import Step, evaluated, restate


def establish_closed(formula: Term, budget: Budget) -> Step | None:
    """A formula about constants: by evaluation where that decides, and by steps where not."""
    if holds_on(formula, {}):
        return evaluated(formula)
    with ctx.workprec(PRECISIONS[-1]):
        if evaluate(formula, {}) is False:
            return None
    context = opening_context(Statement(TRUE), Samples(), budget, Setting(by_entries=True))
    proofs = []
    for part in conjuncts(formula):
        step = evaluated(part) if holds_on(part, {}) else within(context, part, Effort.LINEAR)
        if not step:
            return None
        proofs.append(step)
    return restate(formula, *proofs)
