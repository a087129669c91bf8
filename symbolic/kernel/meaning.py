"""What a statement means: its core formulas, and what it takes for them to be defined.

Inside a proof every term has a value. Outside its domain an inverse is the pseudo-inverse, and any
other operator gives 0. That never leaks out, because a verdict must also establish the domain.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from .derivatives import differentiate, smoothness
from .errors import Rejected, TooLarge
from .logic import guarded, is_excluded_middle, negate
from .operators import primitive
from .terms import (
    BINDERS,
    FALSE,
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
    fold,
    greater,
    make,
    rebuild,
    replace,
    subterms,
    total,
    variable,
    written_as_defined,
)

MOST_ORDER = 100
MOST_TERMS = 400_000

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


def meaning(root: Term) -> Meaning:
    return fold(_unfold(root), _interpreter())


def _unfold(root: Term) -> Term:
    unfolded: dict[Term, Term] = {}

    def visit(term: Term, arguments: list[Term]) -> Term:
        body = written_as_defined(top := rebuild(term, arguments))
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
        if built > MOST_TERMS:
            raise TooLarge("the derivatives and substitutions are too large")
        return result

    return interpret


def _interpret(term: Term, parts: list[Meaning]) -> Meaning:
    if term.operator == "derivative":
        inner, variable = term.arguments
        is_repeated = inner.operator == "derivative" and inner.arguments[1] is variable
        return _derivative(parts[0], variable, is_repeated)
    if term.operator == "substitute":
        point = {name.value: at.value for name, at in zip(parts[1::2], parts[2::2], strict=True)}
        if not point.keys().isdisjoint(dimensions(term.arguments[0])):
            raise Rejected("a substitution cannot replace the size of a matrix")
        body, points = Meaning(*(replace(part, point) for part in parts[0])), parts[2::2]
        dropped = _sum([body.dropped, *map(_dropping, points)])
        return Meaning(body.value, *_needs([*points, body]), dropped)
    values, drops = [part.value for part in parts], [part.dropped for part in parts]
    value = negate(values[0]) if term.operator == "not" else rebuild(term, values)
    if term.operator == "if":
        inside, smooth, nearby = (guarded(values[0], *(p[i] for p in parts)) for i in (1, 2, 3))
        return Meaning(value, inside, smooth, nearby, _chosen_sum(value, drops))
    inside, smooth, nearby = _needs(parts)
    return Meaning(value, all_of([inside, domain(value)]), smooth, nearby, _sum(drops))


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
        return _chosen_sum(term, below)

    return ZERO if part.defined is TRUE else _sum([part.dropped, fold(part.value, visit)])


def _chosen_sum(term: Term, parts: list[Term]) -> Term:
    """The sum of one part for each argument of the term, but of a choice only the branch taken."""
    if term.operator != "if" or _sum(parts[1:]) is ZERO:
        return _sum(parts)
    return _sum([parts[0], make("if", term.arguments[0], *parts[1:])])


def _derivative(body: Meaning, variable: Term, is_repeated: bool) -> Meaning:
    cornerless = smoothness(body.value, variable)
    smooth = all_of([body.smooth, cornerless])
    try:
        needed = [] if is_repeated else conjuncts(smoothness(body.dropped, variable))
    except Rejected:
        needed = [FALSE]
    known = set(conjuncts(smooth))
    news = (part for part in needed if part not in known and not is_excluded_middle(part))
    # A corner in this variable must stay away as the next one moves.
    sides = [x for term in subterms(cornerless) if term.sort == "f" for x in term.arguments]
    dropped = _sum([_dropping(body), *(side for side in sides if side.sort == "s")])
    value = differentiate(body.value, variable)
    return Meaning(value, body.domain, smooth, all_of([body.nearby, *news]), dropped)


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
        value, inside, smooth, *_ = fold(term, interpret, meanings)
        true, false = (
            any_of([negate(smooth), all_of([inside, side])]) for side in (value, negate(value))
        )
        return true, false

    def children(term: Term) -> Sequence[Term]:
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


def slot(index: int) -> Term:
    return variable(f"#{index}")


def with_functions(root: Term, bodies: Witness) -> Term:
    """Put each function's body, or its partial derivative, where the function is applied."""

    def visit(term: Term, arguments: list[Term]) -> Term:
        if term.operator != "apply" or term.data[0] not in bodies:
            return rebuild(term, arguments)
        name, orders, _ = term.data
        if sum(orders) > MOST_ORDER:
            raise TooLarge("a derivative's order is too high")
        body = bodies[name]
        for index, order in enumerate(orders):
            for _ in range(order):
                body = differentiate(body, slot(index))
        return replace(body, {slot(index): value for index, value in enumerate(arguments)})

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
        elif term.operator == "apply":
            name, orders, sign = term.data
            slots = [slot(index) for index in range(len(orders))]
            body = _chosen(witness, name, slots)
            if body.shape:
                raise Rejected(f"the witness for {name} has the wrong shape")
            duties += [meaning(body).defined, *(smoothness(body, each) for each in slots)]
            if sign != "real":
                duties.append(greater(body, 0) if sign == "positive" else at_least(body, 0))
    for size in values.keys() & dimensions(*statement.formulas):
        make("identity", values[size])  # Rejects a bad size, even if a derivative drops its matrix.
    for term, value in values.items():
        sizes = tuple(values.get(size, size) for size in term.shape) if term.shape else None
        if value.sort != term.sort or value.shape != sizes:
            raise Rejected(f"the witness for {term.data} has the wrong shape")
    return all_of([*duties, with_functions(replace(formula, values), witness)])


def _chosen(witness: Witness, key: Term | str, slots: list[Term]) -> Term:
    name = key if isinstance(key, str) else key.data
    if key not in witness:
        raise Rejected(f"the witness gives no value for {name}")
    for term in subterms(witness[key]):
        free = term.operator in ("variable", "matrix_variable", "apply") and term not in slots
        if free or not term.is_core or term.sort == "f":
            raise Rejected(f"the witness for {name} is not a closed formula")
    return witness[key]
