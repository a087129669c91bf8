"""The rules of inference. Each takes terms and earlier theorems, and gives a theorem or raises."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from flint import arb, ctx, fmpq

from . import scopes
from .axioms import AXIOMS, Law, instantiate, require
from .derivatives import differentiate, smoothness
from .evaluation import evaluate
from .index_form import IndexForm
from .logic import negate, operands
from .meaning import meaning
from .normal_form import CONSTANT, Algebra
from .terms import (
    FALSE,
    VARIABLES,
    ZERO,
    Term,
    all_of,
    at_least,
    conjuncts,
    dimensions,
    equal,
    fold,
    greater,
    make,
    replace,
    subterms,
    total,
)

PRECISIONS = (64, 256, 1024, 4096, 16384)
MOST_BOXES = 20_000


class Theorem(NamedTuple):
    """`formula` holds at every point where all the `assumptions` do."""

    formula: Term
    assumptions: frozenset[Term]


Terms = Sequence[Term]
Theorems = Sequence[Theorem]


def _conclude(formula: Term, premises: Theorems) -> Theorem:
    require(formula.sort == "f", "a conclusion must be a formula")
    return Theorem(formula, frozenset().union(*(premise.assumptions for premise in premises)))


def follows(algebra: Algebra, goal: Term, premises: Theorems) -> bool:
    """Whether `and` and `or` alone build the goal from the premises, or two of those clash."""
    known = [part for premise in premises for part in conjuncts(premise.formula)]

    def builds(name: Callable[[Term], object]) -> bool:
        names = {name(part) for part in known}

        def visit(formula: Term, parts: list[bool]) -> bool:
            if formula.operator == "and":
                return all(parts)
            return any(parts) or name(formula) in names

        if fold(goal, visit, children=operands) or name(FALSE) in names:
            return True
        return any(name(negate(part)) in names for part in known)

    # Identical terms need no multiplying out, which may be costly.
    return builds(lambda formula: formula) or builds(algebra.key)


def assume(algebra: Algebra, terms: Terms, premises: Theorems) -> Theorem:
    """A formula holds where it holds. Only hypotheses may stay assumed at the end."""
    (formula,) = terms
    return _conclude(formula, [Theorem(formula, frozenset([formula]))])


def restate(algebra: Algebra, terms: Terms, premises: Theorems) -> Theorem:
    """A formula that `follows` from the premises."""
    (formula,) = terms
    require(follows(algebra, formula, premises), "the formula does not follow")
    return _conclude(formula, premises)


def cases(algebra: Algebra, terms: Terms, premises: Theorems) -> Theorem:
    """From a disjunction, and a proof of the formula that assumes each of its cases."""
    (formula,), (split, *branches) = terms, premises
    require(split.formula.operator == "or", "a case split needs a disjunction")
    closed = [split]
    for case, branch in zip(split.formula.arguments, branches, strict=True):
        require(follows(algebra, formula, [branch]), "a case does not give the formula")
        closed.append(Theorem(formula, branch.assumptions - {case}))
    return _conclude(formula, closed)


def _difference(relation: Term) -> Term:
    return relation.arguments[0] - relation.arguments[1]


def combine(algebra: Algebra, terms: Terms, premises: Theorems) -> Theorem:
    """A relation that is a sum of premises, each between a left and a right factor, and a constant.

    An equation takes any factors, and under a scalar conclusion a matrix stands for its trace. An
    inequality takes a positive number. `false` is read as 0 > 0.
    """
    formula, *factors = terms
    goal = greater(ZERO, 0) if formula is FALSE else formula
    relations = ("equal", "greater", "greater_equal")
    require(goal.operator in relations, "only an equation or an inequality can be a combination")
    rest, kinds = [_difference(goal)], set()
    for premise, left, right in zip(premises, factors[::2], factors[1::2], strict=True):
        kind = premise.formula.operator
        require(kind in relations, "only equations and inequalities can be combined")
        if kind != "equal":
            positive = all(x.operator == "number" and x.data > 0 for x in (left, right))
            require(positive, "an inequality can only be scaled by a positive number")
        summand = left * _difference(premise.formula) * right
        rest.append(-(make("trace", summand) if summand.shape and not rest[0].shape else summand))
        kinds.add(kind)
    remainder = algebra.expand(total(rest))
    require(set(remainder) <= {CONSTANT}, "the combination does not multiply out")
    constant = remainder.get(CONSTANT, 0)
    if goal.operator == "equal":
        require(constant == 0 and kinds <= {"equal"}, "the combination is not that equation")
    else:
        strict = goal.operator == "greater" and "greater" not in kinds
        require(constant > 0 if strict else constant >= 0, "the combination has the wrong sign")
    return _conclude(formula, premises)


def enclose(algebra: Algebra, terms: Terms, premises: Theorems) -> Theorem:
    """A formula that evaluates to true, on a box where each listed term has rational bounds."""
    formula, *bounds = terms
    sides = list(zip(bounds[::3], bounds[1::3], bounds[2::3], strict=True))
    for term, low, high in sides:
        require(low.operator == high.operator == "number", "the bounds of a box must be numbers")
        inside = all_of([at_least(term, low), at_least(high, term)])
        require(follows(algebra, inside, premises), "a bound of the box is not established")
    box = {term: (low.data, high.data) for term, low, high in sides}
    require(holds_on(formula, box), "evaluation does not confirm the formula")
    return _conclude(formula, premises)


def holds_on(formula: Term, box: dict[Term, tuple[fmpq, fmpq]], most: int = MOST_BOXES) -> bool:
    """True only if the formula is. It halves the box's widest side, or raises the precision."""
    if not box:
        for bits in PRECISIONS:
            with ctx.workprec(bits):
                if (truth := evaluate(formula, {})) is not None:
                    return truth is True
        return False
    pending = [box]
    with ctx.workprec(128):
        for _ in range(most):
            part = pending.pop()
            balls = {term: arb(low).union(arb(high)) for term, (low, high) in part.items()}
            truth = evaluate(formula, balls)
            if truth is None:
                widest, (low, high) = max(part.items(), key=lambda side: side[1][1] - side[1][0])
                middle = (low + high) / 2
                pending += [{**part, widest: (low, middle)}, {**part, widest: (middle, high)}]
            elif truth is False or not pending:
                return truth is True
    return False


def rising(body: Term, variable: Term, low: Term, high: Term, strict: bool) -> tuple[Term, Term]:
    """The range of `variable` in the rule `monotone`, and what must be shown on it."""
    slope = (greater if strict else at_least)(differentiate(body, variable), 0)
    if strict:
        slope = make("or", equal(variable, low), equal(variable, high), slope)
    needed = all_of([meaning(body).domain, smoothness(body, variable), slope])
    return make("and", at_least(variable, low), at_least(high, variable)), needed


def monotone(algebra: Algebra, terms: Terms, premises: Theorems) -> Theorem:
    """The mean value theorem: f(b) ≥ f(a), from b ≥ a and a smooth f with f′ ≥ 0 between them.

    With b > a, and f′ > 0 except at the ends, f(b) > f(a).
    """
    (body, variable, low, high), (order, slope) = terms, premises
    strict = follows(algebra, greater(high, low), [order])
    require(strict or follows(algebra, at_least(high, low), [order]), "the ends are not in order")
    between, needed = rising(body, variable, low, high, strict)
    require(follows(algebra, needed, [slope]), "the slope's sign is not established")
    others = slope.assumptions - {between}
    arbitrary = variable.operator == "variable" and variable not in subterms(low, high, *others)
    require(arbitrary, "the variable is not arbitrary")
    ends = (replace(body, {variable: end}) for end in (high, low))
    formula = (greater if strict else at_least)(*ends)
    return _conclude(formula, [order, Theorem(formula, others)])


def generalise(algebra: Algebra, terms: Terms, premises: Theorems) -> Theorem:
    """A "for all", from its body at an arbitrary variable that is assumed to lie in its range."""
    (formula, variable), (body,) = terms, premises
    require(formula.operator in ("each", "always") and variable.operator in VARIABLES)
    require(formula.operator == "always" or not variable.shape)
    needed = scopes.instantiate(formula.arguments[0], variable)
    require(follows(algebra, needed, [body]), "the body is not established")
    others = body.assumptions - {scopes.guard(formula, variable)}
    require(variable not in subterms(formula, *others), "the variable is not arbitrary")
    return Theorem(formula, others)


def by_indices(algebra: Algebra, terms: Terms, premises: Theorems) -> Theorem:
    """An equation whose sides are alike in `index_form`, or a formula that is like a premise.

    The formula is followed by any matrices, for their sizes, and then by each index that is known
    to lie in a range, with its two limits.
    """
    formula, *rest = terms
    scalars = [term for term in rest if not term.shape]
    ranges = list(zip(scalars[::3], scalars[1::3], scalars[2::3], strict=True))
    inside = all_of(scopes.between(*each) for each in ranges)
    require(follows(algebra, inside, premises), "an index is not known to lie in its range")
    form = IndexForm(algebra, dimensions(*terms), ranges)
    if formula.operator == "equal" and form.is_zero(_difference(formula)):
        return _conclude(formula, premises)
    require(premises and form.key(formula) == form.key(premises[0].formula), "the two differ")
    return _conclude(formula, premises)


VARYING = ("monotone", "generalise")  # Their second term is a variable that takes any value.
Rule = Callable[[Algebra, Terms, Theorems], Theorem]


def rule_of(law: Callable[[Terms], Law]) -> Rule:
    """The rule of an axiom or a lemma, whose side conditions must be earlier steps."""

    def rule(algebra: Algebra, terms: Terms, premises: Theorems) -> Theorem:
        needed, conclusion = law(terms)
        require(follows(algebra, all_of(needed), premises), "a side condition is not established")
        return _conclude(conclusion, premises)

    return rule


RULES: dict[str, Rule] = {
    **{name: rule_of(partial(instantiate, name)) for name in AXIOMS},
    **{rule.__name__: rule for rule in (assume, restate, cases, combine, enclose, monotone)},
    **{rule.__name__: rule for rule in (generalise, by_indices)},
}
