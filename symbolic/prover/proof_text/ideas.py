"""What the search chose, such as a potential or multipliers, to be read before the proof."""

from itertools import count

from ...kernel.terms import (
    FUNCTIONS,
    VARIABLES,
    Statement,
    Term,
    fold,
    make,
    rebuild,
    replace,
    subterms,
)
from ...notation.plain import show
from ..base.steps import Step, ordered

MOST_IDEAS, WIDTH = 80, 300


def ideas(statement: Statement, last: Step) -> list[str]:
    steps = sorted(ordered(last), key=lambda step: step.rule != "induction")
    found = [idea for step in steps for idea in step.ideas]
    terms = subterms(*statement.formulas)
    taken = {x.data for x in terms if x.operator in VARIABLES}
    taken |= {x.data[0] for x in terms if x.operator in FUNCTIONS}
    letters = (x + "′" * n for n in count() for x in "kjuvw" if x + "′" * n not in taken)
    names: dict[Term, Term] = {
        x: make(x.operator, *x.arguments, data=next(letters))
        for x in subterms(*(term for idea in found for term in idea.terms))
        if x.operator in VARIABLES and x.data.startswith("#")
    }
    lines = [
        "  "
        + text.format(*(show(fold(replace(term, names), _with_norms), WIDTH) for term in parts))
        + (f"   [{reason}]" if reason else "")
        for text, parts, reason in found[:MOST_IDEAS]
    ]
    more = [f"  and {len(found) - MOST_IDEAS} more lines"] if found[MOST_IDEAS:] else []
    return ["The idea:", *lines, *more, ""] if found else []


def _with_norms(term: Term, parts: list[Term]) -> Term:
    """tr(uᵀv) as ⟨u, v⟩, or as ‖u‖²."""
    factors = parts[0].arguments if term.operator == "trace" else ()
    is_product = (
        len(factors) == 2 and parts[0].operator == "multiply" and all(x.shape for x in factors)
    )
    if not is_product or factors[0].operator != "transpose":
        return rebuild(term, parts)
    left, right = factors[0].arguments[0], factors[1]
    return make("norm", left) ** 2 if left is right else make("dot", left, right)
