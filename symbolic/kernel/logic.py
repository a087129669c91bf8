"""Negation, pushed down to relations and predicates."""

from .terms import Term, all_of, any_of, fold, make

_OPPOSITES = {"and": "or", "or": "and", "equal": "unequal", "unequal": "equal"}
_REVERSED = {"greater": "greater_equal", "greater_equal": "greater"}


def negate(formula: Term) -> Term:
    def visit(term: Term, negated: list[Term]) -> Term:
        if term.operator in _OPPOSITES:
            return make(_OPPOSITES[term.operator], *(negated or term.arguments))
        if term.operator in _REVERSED:
            return make(_REVERSED[term.operator], *reversed(term.arguments))
        return term.arguments[0] if term.operator == "not" else make("not", term)

    return fold(formula, visit, children=operands)


def operands(formula: Term) -> tuple[Term, ...]:
    return formula.arguments if formula.operator in ("and", "or") else ()


def is_excluded_middle(formula: Term) -> bool:
    cases = formula.arguments
    return formula.operator == "or" and len(cases) == 2 and negate(cases[0]) is cases[1]


def guarded(condition: Term, always: Term, then: Term, otherwise: Term) -> Term:
    """`always`, and whichever of `then` and `otherwise` the condition selects."""
    if then is otherwise:
        return all_of([always, then])
    return all_of([always, any_of([negate(condition), then]), any_of([condition, otherwise])])
