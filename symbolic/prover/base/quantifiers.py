"""The "for all", and the steps that close a proof over an arbitrary variable or sum it."""

from collections.abc import Sequence

from ...kernel.scopes import abstract
from ...kernel.terms import Term, conjuncts, make
from .steps import Step, axiom


def generalised(formula: Term, variable: Term, body: Step) -> Step:
    """A "for all", from its body at a variable of which only the guard was assumed."""
    return Step(formula, "generalise", (formula, variable), (body,))


def for_all(variable: Term, guard: Term, body: Step) -> Step:
    """The body, at all values of the variable that meet the guard."""
    formula = make("always", abstract(body.formula, variable), abstract(guard, variable))
    return generalised(formula, variable, body)


def for_all_of(variables: Sequence[Term], guards: Sequence[Term], body: Step) -> Step:
    """The same for several, of which the first is outermost."""
    for variable, guard in reversed(list(zip(variables, guards, strict=True))):
        body = for_all(variable, guard, body)
    return body


def for_each_index(index: Term, ends: Sequence[Term], body: Step) -> Step:
    """The body, at each index of the range."""
    return generalised(make("each", abstract(body.formula, index), *ends), index, body)


def added_up(index: Term, ends: Sequence[Term], relation: Step, *using: Step) -> Step:
    """A relation at an arbitrary index, summed. A strict one needs the range to have a term."""
    throughout = for_each_index(index, ends, relation)
    return axiom("sum_of_relation", throughout.formula, using=[throughout, *using])


def is_over_integers(formula: Term) -> bool:
    """Whether a "for all" has a range, or a variable that is declared an integer."""
    whole = make("integer", make("bound", data=0))
    return formula.operator == "each" or whole in conjuncts(formula.arguments[1])
