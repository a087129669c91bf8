"""Terms rewritten, for display alone, to equal ones in the notation that people use."""

from collections.abc import Collection

from ..kernel.terms import (
    ONE,
    ZERO,
    Term,
    fold,
    make,
    number,
    product,
    rebuild,
    subterms,
    total,
    written_as_defined,
)
from .binders import Binders, Rewrite
from .chords import convexity
from .slopes import along_a_gradient, hessian, named_slope, single_term
from .tables import SAME, blocks, factors_of, looked_up, whole_matrix

_MIRRORED = {"greater": "less", "greater_equal": "less_equal"}
# Neither the shape of the result nor that of one argument gives the shape of another.
_RESHAPING: tuple[str, ...] = ("kronecker", "vec", "above", "beside", "mapping", "substitute")
_RESHAPING += ("diagonal", "diagonal_matrix", "softmax", "map", "jacobian")


def conventional(root: Term, taken: Collection[str] = (), recognise: Rewrite | None = None) -> Term:
    """An equal term with f′(g(x)), |x|, max, A ⊙ B and ∇f(y) for the core forms that they are.

    Each nameless binder gets a variable whose name is neither in the term nor `taken`.
    """
    binders = Binders()

    def improve(term: Term) -> Term | None:
        arguments = term.arguments
        match term.operator:
            case "if":
                return _choice(*arguments)
            case "derivative" | "substitute":
                return _application(term)
            case "jacobian":
                return hessian(term)
            case "mapping" | "trace":
                return named_slope(term, binders)
            case "element":
                return looked_up(term, binders) or named_slope(term, binders)
            case "multiply" if SAME in arguments:
                return product(factors_of(term))
            case "sum" if binders.is_new(arguments[1]):
                return single_term(term, binders) or along_a_gradient(term, binders)
            case "tabulate" if binders.is_new(arguments[1]):
                return whole_matrix(term, binders)
            case "forall":
                return convexity(term, binders)
            case "add" if term.shape:
                return blocks(term)
            case "matrix_root":
                return make("power_of", arguments[0], number(1 / arguments[1].data))
            case "whole_power" if arguments[1].operator != "number" or arguments[1].data.q == 1:
                return make("power_of", *arguments)
        return None

    return binders.lettered(binders.rewrite(root, improve, recognise), taken)


def _choice(condition: Term, then: Term, otherwise: Term) -> Term | None:
    if condition.operator == "equal" and (then, otherwise) == (ONE, ZERO):
        return None if condition.arguments[0].shape else make("delta", *condition.arguments)
    if condition.operator == "greater":
        sign = written_as_defined(make("sign", condition.arguments[0]))
        is_sign = sign.arguments == (condition, then, otherwise)
        return make("sign", condition.arguments[0]) if is_sign else None
    if condition.operator != "greater_equal":
        return None
    if condition.arguments == (then, ZERO) and otherwise is -then:
        return make("abs", then)
    if condition.arguments == (then, otherwise):
        return make("max", then, otherwise)
    return make("min", otherwise, then) if condition.arguments == (otherwise, then) else None


def _application(binder: Term) -> Term | None:
    """Where the bound variables are whole arguments of one function, and occur nowhere else."""
    body, bound = binder.arguments[0], binder.arguments[1::2]
    if body.operator not in ("apply", "unknown"):
        return None
    others = [argument for argument in body.arguments if argument not in bound]
    if not set(bound).isdisjoint(subterms(*others)) or not set(bound) <= set(body.arguments):
        return None
    if binder.operator == "substitute":
        point = dict(zip(bound, binder.arguments[2::2], strict=True))
        return rebuild(body, [point.get(argument, argument) for argument in body.arguments])
    if body.arguments.count(bound[0]) != 1:
        return None
    name, orders, sign = body.data
    raised = tuple(n + (each in bound) for n, each in zip(orders, body.arguments, strict=True))
    return make(body.operator, *body.arguments, data=(name, raised, sign))


def hides_a_size(root: Term) -> bool:
    """Whether the size of some I or 0 cannot be told from the matrices beside it."""
    known, square, free = range(3)
    hidden = False

    def visit(term: Term, below: list[int]) -> int:
        nonlocal hidden
        if term.operator in ("identity", "zero"):
            return square if term.operator == "identity" else free
        shapes = [each for each, part in zip(below, term.arguments, strict=True) if part.shape]
        least = min(shapes, default=known)
        hidden |= least > known and not term.shape
        hidden |= term.operator == "multiply" and free in shapes
        hidden |= term.operator in _RESHAPING and any(shapes)
        return least if term.shape else known

    fold(root, visit)
    return hidden


def balanced(formula: Term) -> Term:
    """a − b = 0 as a = b, 0 > x as x < 0, and x·x as x². An equation is never flipped."""

    def visit(term: Term, arguments: list[Term]) -> Term:
        term = rebuild(term, arguments)
        if term.operator == "multiply":
            return _without_units(term)
        if term.operator == "transpose" and arguments[0].operator in ("zero", "identity"):
            return make(arguments[0].operator, *reversed(arguments[0].arguments))
        if term.operator not in ("equal", "unequal", *_MIRRORED):
            return term
        left, right = balanced_sides(*arguments)
        if term.operator != "equal" and left.operator == "number" != right.operator:
            return make(_MIRRORED.get(term.operator, term.operator), right, left)
        return make(term.operator, left, right)

    return fold(conventional(formula), visit)


def _without_units(term: Term) -> Term:
    factors = [each for each in term.arguments if each is not ONE]
    if any(each.shape and each.operator != "identity" for each in factors):
        factors = [each for each in factors if each.operator != "identity"]
    is_square = len(factors) == 2 and factors[0] is factors[1] and not term.shape
    return factors[0] ** 2 if is_square else product(factors)


def balanced_sides(left: Term, right: Term) -> tuple[Term, Term]:
    """Sides with the same difference. Against 0, the negative terms move to the right."""
    if right is not ZERO and right.operator != "zero":
        return left, right
    summands = [left]
    for _ in range(2):
        summands = [
            part
            for each in summands
            for part in (each.arguments if each.operator == "add" else [each])
        ]
    summands = [each for each in summands if each is not right]
    taken = [_opposite(each) for each in summands if _is_negative(each)]
    kept = [each for each in summands if not _is_negative(each)]
    return total(kept, right), total(taken, right)


def _opposite(term: Term) -> Term:
    return product(term.arguments[1:]) if term.arguments[:1] == (-ONE,) else -term


def _is_negative(term: Term) -> bool:
    while term.operator == "multiply":
        term = term.arguments[0]
    return term.operator == "number" and term.data < 0
