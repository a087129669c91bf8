"""Calls in a text, as terms. Some bind a name or take a keyword, so not each part is a value."""

from collections.abc import Sequence

from ...kernel.errors import Rejected
from ...kernel.terms import CLASSES, MEANS, TRUE, ZERO, Term, all_of, make
from . import binders, matrices
from .constants import Constants, remark_on
from .names import Names, built_in
from .parser import COMPARISON, Node
from .shapes import claim, matrix, value
from .tokens import PRIMES

_DERIVATIVES = ("diff", "Derivative", "grad", "jacobian", "hessian")
_NAMED_NORMS = {"nuc": "*", "fro": "F"}


def arguments(names: Names, node: Node) -> Sequence[Node]:
    """The parts of a call that have terms of their own, in the order that `call` takes them."""
    called = _built_in(names, node)
    if called == "norm" and len(node.parts) == 2 and node.parts[1].word in _NAMED_NORMS:
        return node.parts[:1]
    if called in binders.FORMS:
        return [node.parts[0], *_bound_parts(node)]
    if called == "forall":
        bound = [part for each in _ranges(node) for part in each]  # It checks the count of parts.
        return [node.parts[1], *bound]
    if called in _DERIVATIVES and (point := _point(node)):
        return [*node.parts[:-1], point]
    return node.parts


def call(names: Names, constants: Constants, node: Node, parts: list[Term]) -> Term:
    name, called = node.token.text, _built_in(names, node)
    if called in binders.FORMS:
        return _binder(names, called, *parts)
    if called == "forall":
        return _for_all(names, node, parts)
    if called == "power":
        if len(parts) != 2:
            raise Rejected("write power(A, p)")
        return raised(names, constants, matrix(parts[0]), parts[1])
    if called == "norm" and len(parts) < len(node.parts):
        return matrices.norm(parts[0], _NAMED_NORMS[node.parts[1].word])
    if called in _DERIVATIVES and _point(node):
        if len({part for part in parts[1:-1] if part.operator != "number"}) > 1:
            raise Rejected("at= needs a derivative in one variable")
        return binders.at_point(built_in(name, parts[:-1]), parts[-1])
    order = sum(PRIMES.get(mark, 0) for sign in node.signs for mark in sign.text)
    if not node.signs or node.signs[-1].kind != "entrywise":
        return names.call(name, parts, order)
    if parts[1:]:
        raise Rejected(f"{name}.(A) takes one matrix. Write [{name}(u, c) for u in A]")
    entry = names.slot(ZERO)
    return binders.entrywise(names.call(name, [entry], order), entry, parts[0])


def _binder(names: Names, called: str, body: Term, *rest: Term) -> Term:
    if called in binders.OVER_A_RANGE:
        return binders.over_range(binders.OVER_A_RANGE[called], value(body), *rest)
    if called in CLASSES:
        name, sign = binders.signed(rest[0])
        region = all_of([names.guard(binders.bound(name, body)), sign])
        return binders.function_class(called, body, name, region, *rest[1:])
    signs = [binders.signed(each) for each in rest]
    average = binders.average(called, body, [name for name, _ in signs])
    for name, sign in signs:
        if sign is not TRUE:
            names.restrict(name, sign)
    return average


def _for_all(names: Names, node: Node, parts: list[Term]) -> Term:
    formula, rest = claim(parts[0]), parts[1:]
    for each in reversed(_ranges(node)):
        rest, (name, *limits) = rest[: -len(each)], rest[-len(each) :]
        if limits:
            formula = binders.over_range("for_range", formula, name, *limits)
        else:
            guard = names.guard(binders.bound(name, formula))
            formula = make("forall", formula, name, guard)
    return formula


def raised(names: Names, constants: Constants, base: Term, exponent: Term) -> Term:
    power = constants.power(base, exponent)
    if (note := remark_on(power)) and note not in names.notes:
        names.notes.append(note)
    return power


def _built_in(names: Names, node: Node) -> str:
    """The built-in function that the node plainly calls, if any."""
    return node.token.text if not node.signs and names.is_ours(node.token.text) else ""


def _point(call: Node) -> Node | None:
    """What follows `at=` in the last argument."""
    last = call.parts[-1]
    is_keyword = last.level == COMPARISON and [sign.kind for sign in last.signs] == ["=="]
    return last.parts[1] if is_keyword and last.parts[0].word == "at" else None


def _bound_parts(call: Node) -> Sequence[Node]:
    """What follows the body in one of `binders.FORMS`, without its brackets."""
    name, rest = call.token.text, call.parts[1:]
    is_tuple = len(rest) == 1 and (rest[0].is_group("(") or rest[0].is_group("["))
    if name in binders.OVER_A_RANGE:
        fits = is_tuple and rest[0].is_group("(") and len(rest[0].parts) == 3
    else:
        fits = len(rest) == (1 if name in (*MEANS, "convex") else 2)
    if not fits:
        raise Rejected(f"write {binders.FORMS[name]}")
    return rest[0].parts if is_tuple and name not in CLASSES else rest


def _ranges(call: Node) -> list[Sequence[Node]]:
    """What a `forall` binds: each is a name, or a name and its two limits."""
    listed = call.parts[0].parts if call.parts[0].is_group("[") else call.parts[:1]
    ranges: list[Sequence[Node]] = [x.parts if x.is_group("(") else [x] for x in listed]
    if len(call.parts) != 2 or any(len(each) not in (1, 3) for each in ranges):
        raise Rejected("write forall(y, ...), forall([x, y], ...) or forall((t, 0, T - 1), ...)")
    return ranges
