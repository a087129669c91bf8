"""What a statement means: its core formulas, and what it takes for them to be defined.

Inside a proof every term has a value. Outside its domain an inverse is the pseudo-inverse, and any
other operator gives 0. That never leaks out, because a verdict must also establish the domain.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from .derivatives import differentiate, for_all_values, gradient, jacobian, smoothness
from .errors import Rejected, TooLarge
from .logic import guarded, is_excluded_middle, negate
from .operators import primitive
from .scopes import fresh, last, substituted, throughout, unit
from .terms import (
    BINDERS,
    FALSE,
    FUNCTIONS,
    ONE,
    SCOPES,
    TRUE,
    VARIABLES,
    WRITTEN_OUT,
    ZERO,
    Statement,
    Term,
    all_of,
    any_of,
    at_least,
    conjuncts,
    dimensions,
    entries_moved,
    fold,
    greater,
    inputs_of,
    make,
    number,
    rebuild,
    replace,
    sized,
    subterms,
    total,
    variable,
    whole_number,
    written_as_defined,
)

MOST_ORDER = 100
MOST_TERMS = 400_000
_DERIVATIVES: dict[str, Callable[[Term, Term], Term]] = {
    "derivative": differentiate,
    "gradient": gradient,
    "jacobian": jacobian,
}

# Maps each variable to a closed term, and each function's name to a term in `slot(0)`, `slot(1)`...
Witness = Mapping[Term | str, Term]


class Meaning(NamedTuple):
    """A core term, which is the true value wherever `defined` holds.

    A derivative or a substitution can drop a part from the value, as ∂/∂y drops √x from √x + y.
    `dropped` sums such parts, and `nearby` says that they exist on both sides of the point at
    which a later derivative is taken.
    """

    value: Term
    domain: Term
    smooth: Term
    nearby: Term
    dropped: Term

    @property
    def defined(self) -> Term:
        return all_of([self.domain, self.smooth, self.nearby])


@lru_cache(maxsize=64)
def meaning(root: Term) -> Meaning:
    return fold(_unfold(root), _interpreter())


def _unfold(root: Term) -> Term:
    unfolded: dict[Term, Term] = {}

    def visit(term: Term, arguments: list[Term]) -> Term:
        top = rebuild(term, arguments)
        if term.operator == "power" and term.arguments[0].operator == "norm":
            # An even power of a norm has no root in it, and so no corner at 0.
            count = whole_number(term.arguments[1])
            if count is not None and count % 2 == 0:
                return arguments[0].arguments[0] ** number(count // 2)
        if len(unfolded) > MOST_TERMS:
            raise TooLarge("the definitions are too large to unfold")
        body = written_as_defined(top)
        return top if body is top else fold(body, visit, unfolded)  # It may use other notation.

    return fold(root, visit, unfolded)


def domain(term: Term) -> Term:
    """What the top operator needs of its arguments to be defined and real. It is no definition."""
    if term.operator in WRITTEN_OUT:
        return make("defined", term) if term.operator == "unknown" else TRUE
    return primitive(term.operator).domain(*term.arguments)


def _interpreter() -> Callable[[Term, list[Meaning]], Meaning]:
    """`_interpret`, with one limit on what all the derivatives and substitutions may build."""
    built = 0

    def interpret(term: Term, parts: list[Meaning]) -> Meaning:
        nonlocal built
        result = _interpret(term, parts)
        if term.operator in BINDERS:
            built += len(subterms(*(result if term.operator == "substitute" else result[:3])))
        elif term.operator in SCOPES:
            built += len(subterms(*result[1:4]))
        if built > MOST_TERMS:
            raise TooLarge("the derivatives and substitutions are too large")
        return result

    return interpret


def _interpret(term: Term, parts: list[Meaning]) -> Meaning:
    if term.operator in _DERIVATIVES:
        inner, variable = term.arguments
        is_repeated = inner.operator in _DERIVATIVES and inner.arguments[1] is variable
        if variable in dimensions(inner):
            raise Rejected("a derivative cannot be taken in the size of a matrix")
        return _derivative(parts[0], variable, is_repeated, _DERIVATIVES[term.operator])
    if term.operator == "substitute":
        point = {name.value: at.value for name, at in zip(parts[1::2], parts[2::2], strict=True)}
        if not point.keys().isdisjoint(dimensions(term.arguments[0])):
            raise Rejected("a substitution cannot replace the size of a matrix")
        body, points = Meaning(*(substituted(part, point) for part in parts[0])), parts[2::2]
        dropped = _sum([body.dropped, *map(_dropping, points)])
        return Meaning(body.value, *_needs([*points, body]), dropped)
    values, drops = [part.value for part in parts], [part.dropped for part in parts]
    value = negate(values[0]) if term.operator == "not" else rebuild(term, values)
    if term.operator in SCOPES:
        return _scope(value, parts[0], parts[1:])
    if term.operator == "if":
        if any(part.operator in ("each", "always") for part in _connected(values[0])):
            raise Rejected("a choice cannot depend on a 'for all'")
        inside, smooth, nearby = (guarded(values[0], *(p[i] for p in parts)) for i in (1, 2, 3))
        return Meaning(value, inside, smooth, nearby, _chosen_sum(value, drops))
    inside, smooth, nearby = _needs(parts)
    return Meaning(value, all_of([inside, domain(value)]), smooth, nearby, _sum(drops))


def _connected(formula: Term) -> list[Term]:
    """The formula, and the formulas that it is made of."""
    seen: dict[Term, None] = {}
    fold(formula, lambda *_: None, seen, lambda x: [y for y in x.arguments if y.sort == "f"])
    return list(seen)


def _scope(binder: Term, body: Meaning, limits: list[Meaning]) -> Meaning:
    """The body must be defined over the whole range, whose limits are whole."""
    needs = _limits_defined(binder, limits)
    inside, smooth, nearby = (throughout(binder, part) for part in body[1:4])
    dropped = _chosen_sum(binder, [body.dropped, *(limit.dropped for limit in limits)])
    return Meaning(binder, all_of([needs, inside]), smooth, nearby, dropped)


def _limits_defined(binder: Term, limits: list[Meaning]) -> Term:
    is_guard = binder.operator == "always"
    if any((x.defined if is_guard else all_of([x.smooth, x.nearby])) is not TRUE for x in limits):
        raise Rejected("the limits of a sum or of a 'for all' must be plain")
    ends = [] if binder.operator in ("always", "table") else binder.arguments[1:]
    whole = [make("integer", end) for end in ends if whole_number(end) is None]
    return all_of([*(limit.domain for limit in limits), *whole])


def _needs(parts: list[Meaning]) -> tuple[Term, Term, Term]:
    inside, smooth, nearby = (all_of(part[field] for part in parts) for field in (1, 2, 3))
    return inside, smooth, nearby


def _sum(terms: list[Term]) -> Term:
    return total(term for term in dict.fromkeys(terms) if term is not ZERO)


def _dropping(part: Meaning) -> Term:
    """What is dropped along with this part: only what has a domain needs watching."""

    def visit(term: Term, below: list[Term]) -> Term:
        if domain(term) is not TRUE:
            return make("trace", term) if term.shape else term
        has_limits = term.operator in ("series", "range_product")
        limits = make("series", ONE, *term.arguments[1:]) if has_limits else ZERO
        return _sum([_chosen_sum(term, below), limits])

    return ZERO if part.defined is TRUE else _sum([part.dropped, fold(part.value, visit)])


def _chosen_sum(term: Term, parts: list[Term]) -> Term:
    """The sum of one part for each argument of the term, but of a choice only the branch taken."""
    if term.operator == "always":
        return ZERO
    if term.operator in SCOPES:
        body = parts[0]
        ranges = [(ZERO, last(size)) for size in reversed(term.arguments[1:])]
        for ends in ranges if term.operator == "table" else [term.arguments[1:]]:
            body = ZERO if body is ZERO else make("series", body, *ends)
        return _sum([body, *parts[1:]])
    if term.operator != "if" or _sum(parts[1:]) is ZERO:
        return _sum(parts)
    return _sum([parts[0], make("if", term.arguments[0], *parts[1:])])


def _derivative(
    body: Meaning, variable: Term, is_repeated: bool, take: Callable[[Term, Term], Term]
) -> Meaning:
    cornerless = smoothness(body.value, variable)
    # What had to hold as an earlier variable moved must go on holding as this one does.
    wider = [
        for_all_values(part, variable)
        for part in conjuncts(all_of([body.smooth, body.nearby]))
        if variable in (inside := subterms(part)) and any(x.operator == "always" for x in inside)
    ]
    smooth = all_of([body.smooth, cornerless, *wider])
    try:
        needed = [] if is_repeated else conjuncts(smoothness(body.dropped, variable))
    except Rejected:
        needed = [FALSE]
    known = set(conjuncts(smooth))
    news = (part for part in needed if part not in known and not is_excluded_middle(part))
    # A corner in this variable must stay away as the next one moves.
    dropped = _sum([_dropping(body), *_sides(cornerless)])
    value = take(body.value, variable)
    return Meaning(value, body.domain, smooth, all_of([body.nearby, *news]), dropped)


def _sides(formula: Term) -> list[Term]:
    """Scalars whose smoothness keeps the formula true near a point where it holds."""
    seen: dict[Term, None] = {}
    fold(formula, lambda *_: None, seen, lambda x: () if x.operator in SCOPES else x.arguments)
    sides = []
    for term in seen:
        if term.operator == "each":
            sides.append(_chosen_sum(term, [_sum(_sides(term.arguments[0]))]))
        elif term.operator in ("equal", "greater_equal", "not"):
            # These choose a branch, and may fail arbitrarily near a point where they hold.
            sides.append(make("if", term, ONE, ZERO))
        elif term.sort == "f":
            about = (side for side in term.arguments if side.sort != "f")
            sides += [make("trace", side.T * side) if side.shape else side for side in about]
    return sides


def assumed(hypothesis: Term) -> Term:
    """What a proof may take from a hypothesis, under any reading of its undefined parts.

    A relation that holds is defined, but one side of an `or` says nothing about the other. At a
    corner a derivative may exist and differ from its formula, so there nothing is taken.
    """
    meanings: dict[Term, Meaning] = {}
    interpret = _interpreter()

    def visit(term: Term, parts: list[tuple[Term, Term]]) -> tuple[Term, Term]:
        holds, fails = [part[0] for part in parts], [part[1] for part in parts]
        if term.operator == "not":
            return fails[0], holds[0]
        if term.operator == "and":
            return all_of(holds), any_of(fails)
        if term.operator == "or":
            return any_of(holds), all_of(fails)
        if term.operator in ("each", "always"):
            limits = [fold(limit, interpret, meanings) for limit in term.arguments[1:]]
            _limits_defined(term, limits)
            true, never = (
                make(term.operator, body, *(limit.value for limit in limits))
                for body in (holds[0], negate(fails[0]))
            )
            return true, negate(never)
        value, inside, smooth, *_ = fold(term, interpret, meanings)
        true, false = (
            any_of([negate(smooth), all_of([inside, side])]) for side in (value, negate(value))
        )
        return true, false

    def children(term: Term) -> Sequence[Term]:
        if term.operator in ("each", "always"):
            return term.arguments[:1]
        return term.arguments if term.operator in ("and", "or", "not") else ()

    return fold(_unfold(hypothesis), visit, children=children)[0]


def holding(statement: Statement) -> list[Term]:
    """The formulas that say that each hypothesis is defined and true."""
    given = [meaning(hypothesis) for hypothesis in statement.given]
    return [formula for part in given for formula in (part.defined, part.value)]


def failure(statement: Statement) -> Term:
    """The formula that a counterexample meets: all is defined, and only the goal is false."""
    goal = meaning(statement.goal)
    return all_of([*holding(statement), goal.defined, negate(goal.value)])


def slot(index: int, shape: tuple[Term, Term] | None = None) -> Term:
    return make("matrix_variable", *shape, data=f"#{index}") if shape else variable(f"#{index}")


def slots_of(application: Term) -> list[Term]:
    """What stands for each input in the body of an `apply` or a `mapping`."""
    inputs = application.arguments if application.operator == "apply" else inputs_of(application)
    return [slot(index, each.shape) for index, each in enumerate(inputs)]


def _mapped(mapping: Term, body: Term) -> Term:
    slots, moved = slots_of(mapping), entries_moved(mapping)
    if len(moved) > MOST_ORDER:
        raise TooLarge("a derivative's order is too high")
    values = dict(zip(slots, inputs_of(mapping), strict=True))
    for index, row, column in moved:
        shape, direction = slots[index].shape, fresh(slots[index])
        body = differentiate(body, slots[index], direction)
        corner = unit(*shape or (number(1), number(1)), row, column)
        values[direction] = corner if shape else make("trace", corner)
    return substituted(body, values)


def with_functions(root: Term, bodies: Witness) -> Term:
    """Put each function's body, or its partial derivative, where the function is applied."""

    def visit(term: Term, arguments: list[Term]) -> Term:
        if term.operator not in FUNCTIONS or term.data[0] not in bodies:
            return rebuild(term, arguments)
        if term.operator == "mapping":
            return _mapped(rebuild(term, arguments), bodies[term.data[0]])
        name, orders, _ = term.data
        if sum(orders) > MOST_ORDER:
            raise TooLarge("a derivative's order is too high")
        body = bodies[name]
        for index, order in enumerate(orders):
            for _ in range(order):
                body = differentiate(body, slot(index))
        return substituted(body, {slot(index): value for index, value in enumerate(arguments)})

    return fold(root, visit)


def refutation(statement: Statement, witness: Witness) -> Term:
    """What must be established for `witness` to be a counterexample."""
    return _at_point(failure(statement), statement, witness)


def satisfaction(statement: Statement, conditions: Sequence[Term], witness: Witness) -> Term:
    """What must be established for `witness` to meet the hypotheses and the conditions."""
    return _at_point(all_of([*holding(statement), *conditions]), statement, witness)


def _at_point(formula: Term, statement: Statement, witness: Witness) -> Term:
    """Only the slots stay free in it: a function must be smooth, and keep its sign, everywhere."""
    values, duties = {}, []
    for term in subterms(formula):
        if term.operator in VARIABLES:
            values[term] = _chosen(witness, term, [])
            duties.append(meaning(values[term]).defined)
        elif term.operator in FUNCTIONS:
            duties += _duties(term, witness)
    for size in values.keys() & dimensions(*statement.formulas):
        make("identity", values[size])  # Rejects a bad size, even if a derivative drops its matrix.
    for term, value in values.items():
        if value.sort != term.sort or value.shape != shape_at(term, values):
            raise Rejected(f"the witness for {term.data} has the wrong shape")
    return all_of([*duties, with_functions(replace(formula, values), witness)])


def _duties(application: Term, witness: Witness) -> list[Term]:
    sizes = {size: _chosen(witness, size, []) for size in dimensions(application)}
    slots = [replace(each, sizes) for each in slots_of(application)]
    name, body = application.data[0], _chosen(witness, application.data[0], slots)
    if body.shape != shape_at(application, sizes):
        raise Rejected(f"the witness for {name} has the wrong shape")
    return duties_of_body(application, body, slots)


def duties_of_body(application: Term, body: Term, slots: Sequence[Term]) -> list[Term]:
    """That the body is smooth, and keeps the function's sign. The slots are free in these."""
    duties = [meaning(body).defined, *(smoothness(body, each) for each in slots)]
    if application.operator == "apply" and (sign := application.data[2]) != "real":
        duties.append(greater(body, 0) if sign == "positive" else at_least(body, 0))
    return duties


def shape_at(term: Term, values: Mapping[Term, Term]) -> tuple[Term, Term] | None:
    return sized(*(replace(size, values) for size in term.shape)) if term.shape else None


def _chosen(witness: Witness, key: Term | str, slots: list[Term]) -> Term:
    name = key if isinstance(key, str) else key.data
    if key not in witness:
        raise Rejected(f"the witness gives no value for {name}")
    for term in subterms(witness[key]):
        free = term.operator in (*VARIABLES, *FUNCTIONS) and term not in slots
        if free or not term.is_core or term.sort == "f" or witness[key].loose:
            raise Rejected(f"the witness for {name} is not a closed formula")
    return witness[key]
