"""The note on a refutation whose hypothesis holds at one point, where all points may be meant."""

from collections.abc import Iterator, Sequence
from random import Random

from ..kernel.meaning import Witness, meaning
from ..kernel.scopes import between
from ..kernel.terms import (
    CLASSES,
    FUNCTIONS,
    MEANS,
    TRUE,
    VARIABLES,
    ZERO,
    Statement,
    Term,
    all_of,
    dimensions,
    is_property,
    make,
    named_by,
    number,
    subterms,
)
from ..kernel.variables import free_variables
from ..notation.plain import Printer
from ..notation.spellings import RANGES, SPELLINGS
from .applications import inputs
from .witness_values import value_at

_MOST_NOTES = 3
_TRIES = 60


def notes(statement: Statement, witness: Witness | None) -> list[str]:
    """`witness` is the counterexample, if there is one."""
    found = [
        _namesake(statement, each) or (witness and _at_one_point(statement, each, witness))
        for each in statement.hypotheses
    ]
    return [note for note in found if note][:_MOST_NOTES]


def _namesake(statement: Statement, hypothesis: Term) -> str | None:
    """As for y > 0 beside convex(y³, y), where only the class has a y."""
    variables = free_variables(hypothesis)
    if _applications(hypothesis) or len(variables) != 1:
        return None
    users = [each for each in statement.formulas if variables[0] in free_variables(each)]
    if statement.goal in users or any(free_variables(each) != variables for each in users):
        return None
    for term in subterms(statement.goal, *statement.hypotheses):
        is_binder = term.operator in (*MEANS, *CLASSES)
        if is_binder and variables[0] in named_by(term.operator, term.arguments):
            brief = Printer(*statement.formulas).brief
            name = brief(variables[0])
            sign = (
                brief(hypothesis) if hypothesis.arguments == (variables[0], ZERO) else f"{name} > 0"
            )
            return (
                f"{brief(hypothesis)} says nothing of the {name} that {term.operator} binds. "
                f"To give that a sign, declare it on the symbol, or in text write "
                f"{term.operator}(..., {sign}{', ...' * (term.operator in CLASSES[1:])})"
            )
    return None


def _applications(*roots: Term) -> list[Term]:
    return [term for term in subterms(*roots) if term.operator in (*FUNCTIONS, "element")]


def _inputs(application: Term) -> Sequence[Term]:
    return application.arguments[1:] if application.operator == "element" else inputs(application)


def _uses(*formulas: Term) -> set[tuple[object, int, tuple[Term, ...]]]:
    """Each function or matrix, with the order of a derivative and the place where it is taken."""
    uses: set[tuple[object, int, tuple[Term, ...]]] = set()
    for term in _applications(*(meaning(each).value for each in formulas)):
        if term.operator == "element":
            uses.add((term.arguments[0], 0, term.arguments[1:]))
        else:
            order = sum(term.data[1]) if term.operator == "apply" else len(term.data[1])
            uses.add((term.data[0], order, tuple(_inputs(term))))
    return uses


def _fixes(formula: Term) -> bool:
    """As f′(x) = 0 and y = x − f′(x) do: such an equation says which point is meant."""
    return formula.operator == "equal" and any(
        not free_variables(side) or side.operator in (*VARIABLES, "zero")
        for side in formula.arguments
    )


def _compares_two_points(formula: Term) -> bool:
    """As f(x) ≤ f(y) does, which for all x and y would make f constant."""
    sides = [x.arguments[0] if x.operator == "trace" else x for x in formula.arguments]
    are_values = all(side.operator in FUNCTIONS and side.data == sides[0].data for side in sides)
    return are_values and all(x.operator in VARIABLES for side in sides for x in _inputs(side))


def _is_quantified(formula: Term) -> bool:
    return any(term.operator in ("forall", "for_range", *CLASSES) for term in subterms(formula))


def _meant_for_all(statement: Statement, hypothesis: Term) -> list[Term]:
    """The variables of the points that the hypothesis is about, if the goal needs other points."""
    own = _uses(hypothesis)
    needed = {use for use in _uses(statement.goal) - own if use[0] in {x[0] for x in own}}
    is_one_point = len({place for _, _, place in own | needed}) == 1
    is_identity = hypothesis.operator == "equal" and not _fixes(hypothesis)
    if not needed or (is_one_point and not is_identity):
        return []
    inputs = [each for _, _, place in own for each in place]
    inside = set(subterms(*inputs)) - set(dimensions(*statement.formulas))
    variables = [each for each in free_variables(hypothesis) if each in inside]
    others = [each for each in statement.hypotheses if each is not hypothesis]
    quantified = [each for each in others if _is_quantified(each)]
    if _fixes(hypothesis) and quantified:
        return []
    wanted = free_variables(statement.goal, *quantified, *filter(_fixes, others))
    if loose := [each for each in variables if each not in wanted]:
        return loose
    # Whoever wrote one "for all" most likely meant the goal's own point here.
    is_local = quantified or _fixes(hypothesis) or _compares_two_points(hypothesis)
    return [] if is_local else [each for each in variables if each in inputs]


def _at_one_point(statement: Statement, hypothesis: Term, witness: Witness) -> str | None:
    if (
        hypothesis.operator == "unequal"
        or not _applications(hypothesis)
        or _is_quantified(hypothesis)
    ):
        return None
    if not (over := _meant_for_all(statement, hypothesis)):
        return None
    about = [
        x for x in statement.given if set(over) & set(free_variables(x)) and not _applications(x)
    ]
    is_loose = set(over).isdisjoint(free_variables(statement.goal))
    limits = all_of(each for each in about if is_loose and each in statement.hypotheses)
    ranges = {
        term.arguments[1]: term.arguments[2:]
        for term in subterms(*statement.formulas)
        if term.operator in RANGES and term.arguments[1] in over and limits is TRUE
    }
    guards = [limits, *(each for each in about if each in statement.assumptions)]
    guards += [between(index, low, high) for index, (low, high) in ranges.items()]
    if not _fails_elsewhere(hypothesis, all_of(guards), over, witness):
        return None
    brief = Printer(*statement.formulas).brief
    names = [", ".join(map(brief, (each, *ranges.get(each, ())))) for each in over]
    bound = [
        f"({name})" if each in ranges else name for each, name in zip(over, names, strict=True)
    ]
    body = brief(hypothesis if limits is TRUE else make("implies", limits, hypothesis))
    if is_property(hypothesis) and limits is TRUE:
        body = f"{SPELLINGS[hypothesis.operator].text[0]}({brief(hypothesis.arguments[0])})"
    listed = f"[{', '.join(bound)}]" if over[1:] else bound[0]
    note = (
        f"the hypothesis that {brief(hypothesis)} holds at one value of "
        f"{', '.join(map(brief, over))} only, and this counterexample breaks it at others. "
        f"If it is meant for all, write forall({listed}, {body})"
    )
    is_open_step = not ranges and limits is TRUE and _steps(hypothesis, over[0])
    return f"{note}, or give a range such as ({bound[0]}, 0, T - 1)" if is_open_step else note


def _steps(formula: Term, index: Term) -> bool:
    """Whether it is a recurrence in the index."""
    shifts = [] if index.shape else [index + 1, 1 + index, index - 1, -1 + index]
    return any(each in shifts for term in _applications(formula) for each in _inputs(term))


def _fails_elsewhere(hypothesis: Term, guard: Term, over: list[Term], witness: Witness) -> bool:
    """If it does not, the "for all" may change nothing."""
    return any(
        value_at(guard, moved) is True and value_at(hypothesis, moved) is False
        for moved in _other_points(over, witness)
    )


def _other_points(over: list[Term], witness: Witness) -> Iterator[Witness]:
    """Integers, fractions, and the counterexample's own values, on a widening scale."""
    random = Random(0)
    own = [value for key, value in witness.items() if isinstance(key, Term)]

    def drawn(like: Term, reach: int) -> Term:
        whole = number(random.randint(-reach, reach))
        other = random.choice([like, *(each for each in own if each.shape == like.shape)])
        if like.operator == "matrix":
            moved = make("matrix", *(drawn(x, reach) for x in like.arguments), data=like.data)
            return random.choice([moved, moved, other])
        return whole * other if like.shape else random.choice([whole, whole / (reach + 1), other])

    for count in range(_TRIES):
        reach = 1 + count**2 // 100
        yield {**witness, **{each: drawn(witness[each], reach) for each in over}}
