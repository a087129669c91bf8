"""The terms in which an unknown function, or one of its derivatives, is applied."""

from collections.abc import Sequence

from ...kernel.terms import FUNCTIONS, Term, make
from ...verdicts.applications import inputs
from .values import cached_subterms


def applications(term: Term) -> list[Term]:
    return [each for each in cached_subterms(term) if each.operator in FUNCTIONS]


def underived(application: Term, at: Sequence[Term] | None = None) -> Term:
    """The function itself, at the same inputs or at these."""
    name, at = application.data[0], inputs(application) if at is None else at
    if application.operator == "apply":
        return make("apply", *at, data=(name, (0,) * len(at), application.data[2]))
    return make("mapping", *application.arguments[:2], *at, data=(name, ()))
