"""An inequality as one about a function of a single quantity, for `whole_line` to prove."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, NamedTuple

from ...kernel.errors import Rejected
from ...kernel.terms import PI, ZERO, Term, at_least, equal, fold, number, replace, subterms, total
from ..base.effort import Effort
from ..base.polynomials import Polynomial, Ring, root_degree
from ..base.steps import Step, Summand, axiom, combine, is_scalar_relation, parts
from .monotonicity import TRANSCENDENTAL
from .taylor import POINT
from .whole_line import Line

if TYPE_CHECKING:
    from ..context import Context
    from ..goals import Prove

_SMOOTH = {"number", "pi", "add", "multiply", "power", *TRANSCENDENTAL}
_MOST_NODES = 600
TRIED = "one variable"  # In `Context.used`: the derivatives of this goal need not try again.


class View(NamedTuple):
    """The goal's side is `function` at `point`, once each of `roots` has replaced a variable.

    If the point is a sum of variables, `inverse` has the first of them in `POINT` and the rest.
    """

    point: Term
    function: Term
    roots: tuple[Step, ...] = ()
    inverse: tuple[Term, Term] | None = None


def _is_of_the_point(term: Term) -> bool:
    """Whether it is built from `POINT` and constants by smooth functions alone."""
    inner = subterms(*term.arguments) if term.sort == "f" else subterms(term)
    return POINT in inner and all(x is POINT or x.operator in _SMOOTH for x in inner)


def _views(context: Context, goal: Term) -> list[View]:
    """The ways to see a transcendental inequality as one in a single quantity."""
    body = goal.arguments[0]
    terms = subterms(body)
    if len(terms) > _MOST_NODES or not any(x.operator in TRANSCENDENTAL for x in terms):
        return []
    ring, leaves = context.ring, leaves_of(body)
    if len(leaves) > 1:
        several = chain(_through_roots(context, body, leaves), _along_sums(context, body, leaves))
        return list(islice(several, 1))
    inner = [x for x in terms if root_degree(x) or x.operator in ("exp", "log")]
    context.ring.budget.spend(len(inner) * len(terms) // 10)
    found = [View(x, replace(body, {x: POINT})) for x in [*inner, *leaves]]
    found = [x for x in found if _is_of_the_point(x.function)]
    # In a root or an exponential, an end of the range may be smooth that is not in the variable.
    found.sort(key=lambda view: 0 if root_degree(view.point) else 1 if view.point in leaves else 2)
    return [view for view in found if len(ring.of(view.point).degrees) == 1][:2]


def _without_roots(context: Context, goal: Term) -> tuple[Term, list[Summand]]:
    """The goal with u for (√u)² where no odd power is left, and the equations that link them."""
    ring, links = context.ring, []
    polynomial = ring.of(goal)
    for atom in reversed(polynomial.degrees):
        root = ring.atoms[atom]
        degree = root_degree(root)
        if not degree or any(monomial.count(atom) % degree for monomial in polynomial.terms):
            continue
        if sign := context.side_condition(at_least(root.arguments[0], 0)):
            law = parts(axiom("root", root.arguments[0], number(degree), using=[sign]))[1]
            quotient = Polynomial()
            while (top := polynomial.degrees.get(atom, 0)) >= degree:
                piece = polynomial.leading(atom) * Polynomial.of(*[atom] * (top - degree))
                polynomial, quotient = polynomial - piece * ring.of(law.formula), quotient + piece
            links.append((law, ring.term(quotient)))
    return ring.relation(goal.operator, polynomial), list(links)


def leaves_of(body: Term) -> list[Term]:
    """The outermost parts that are no smooth function: variables, traces and the like."""
    seen: dict[Term, None] = {}
    fold(body, lambda *_: None, seen, lambda x: x.arguments if x.operator in _SMOOTH else ())
    return [term for term in seen if term.operator not in _SMOOTH]


def _through_roots(context: Context, body: Term, leaves: list[Term]) -> Iterator[View]:
    """One variable stays, for choice one inside a function, and all the others are roots."""
    curved = subterms(*(term for term in subterms(body) if term.operator in TRANSCENDENTAL))
    for free in sorted(leaves, key=lambda leaf: leaf not in curved):
        roots = [_as_a_root(context, leaf, free) for leaf in leaves if leaf is not free]
        steps = tuple(filter(None, roots))
        values = {step.formula.arguments[1]: step.formula.arguments[0] for step in steps}
        if all(roots) and _is_of_the_point(
            function := replace(replace(body, values), {free: POINT})
        ):
            yield View(free, function, steps)


def _as_a_root(context: Context, leaf: Term, free: Term) -> Step | None:
    """y is the d-th root of p, if y ≥ 0 and an equation says that yᵈ is p, in the free variable."""
    ring, system = context.ring, context.system
    if leaf.operator != "variable":
        return None
    atom = ring.atom(leaf)
    for step in [*system.history, *(rule.step for rule in system.rules.by_atom.values())]:
        equation = ring.of(step.formula)
        degree = equation.degrees.get(atom, 0)
        if degree < 2 or not (lead := equation.terms.get((atom,) * degree)):
            continue
        power = ring.term(ring.of(leaf**degree) - equation.scaled(1 / lead))
        if set(leaves_of(power)) <= {free} and (sign := context.side_condition(at_least(leaf, 0))):
            known = combine(equal(leaf**degree, power), (step, number(1 / lead)))
            return axiom("root_unique", power, number(degree), leaf, using=[sign, known])
    return None


def _along_sums(context: Context, body: Term, leaves: list[Term]) -> Iterator[View]:
    """A function of a sum that the hypotheses bound, as cos x·cos y − sin x·sin y is of x + y."""
    ring = context.ring
    for fact in list(context.system.inequalities):
        terms = {ring.atoms[m[0]]: value for m, value in fact.terms.items() if len(m) == 1}
        terms.pop(PI, None)
        if fact.degree != 1 or set(terms) != set(leaves) or not context.samples:
            continue
        first, *others = leaves
        rest = total(number(terms[leaf] / terms[first]) * leaf for leaf in others)
        function = replace(body, {first: POINT, **dict.fromkeys(others, ZERO)})
        same = equal(body, replace(function, {POINT: first + rest}))
        if _is_of_the_point(function) and not context.samples.doubt(same):
            yield View(first + rest, function, inverse=(first, POINT - rest))


def _facts_about(context: Context, point: Term, value: Term = POINT) -> list[Term]:
    """The known relations that are about this quantity alone, once it is given this value."""
    steps = [*context.system.inequalities.values(), *context.system.nonzero.values()]
    steps += [step for step in context.known.values() if is_scalar_relation(step.formula)]
    context.ring.budget.spend(5 * len(steps))
    general = [replace(step.formula, {point: value}) for step in steps]
    if value is not POINT:
        ring = Ring(context.ring.budget)
        general = [ring.relation(fact.operator, ring.of(fact)) for fact in general]
    return [
        fact
        for fact in dict.fromkeys(general)
        if fact.operator != "equal" and _is_of_the_point(fact)
    ]


def _inherited(context: Context, point: Term) -> list[Term]:
    """The bounds of other variables that hold for this one too, as 1 is for x if x < y < 1."""
    ring, found = context.ring, []
    linear = [fact for fact in context.system.inequalities if fact.degree == 1]
    moving = [[atom for atom in fact.degrees if ring.inside(atom)] for fact in linear]
    if not any(len(atoms) > 1 and ring.atom(point) in atoms for atoms in moving):
        return []
    for fact, atoms in zip(linear, moving, strict=True):
        if len(atoms) == 1 and atoms != [ring.atom(point)]:
            bound = replace(ring.relation("greater_equal", fact), {ring.atoms[atoms[0]]: POINT})
            if step := context.side_condition(replace(bound, {POINT: point}), 1):
                context.add(step)
                found.append(bound)
    return found


def applies(context: Context, goal: Term) -> bool:
    return TRIED not in context.used and bool(_views(context, goal))


def prove(context: Context, goal: Term, recurse: Prove) -> Step | None:
    """`goal` is p > 0 or p ≥ 0."""
    plain, links = _without_roots(context, goal)
    for point, function, roots, inverse in _views(context, plain):
        try:
            facts = _facts_about(context, *inverse or (point, POINT))
            facts += _inherited(context, point) if point.operator == "variable" else []
            step = Line(context, point, function, facts, recurse).prove(goal.operator)
        except Rejected:  # Some derivative is too large.
            continue
        if step and roots:
            sides = [side for root in roots for side in reversed(root.formula.arguments)]
            step = axiom("substitution", plain, *sides, using=[*roots, step])
        if step and inverse:
            same = recurse(
                context.copy(), equal(plain.arguments[0], step.difference), Effort.ALGEBRA
            )
            step = same and combine(plain, step, same)
        if step:
            return combine(goal, step, *links)
    return None
