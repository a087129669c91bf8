"""Derivatives and substitutions, worked out by rules that are independent of the kernel's."""

from ..symbolic.kernel.meaning import Witness, slot
from ..symbolic.kernel.terms import (
    ONE,
    Term,
    fold,
    make,
    product,
    rebuild,
    replace,
    total,
    zero_like,
)
from .operators import ROWS, Slopes, Unsupported, linear
from .special_functions import SLOPES


def differentiate(root: Term, variable: Term) -> Term:
    def visit(term: Term, slopes: list[Term | None]) -> Term | None:
        if term is variable:
            return ONE
        return chain_rule(term, slopes) if term.sort != "f" and any(slopes) else None

    return fold(root, visit) or zero_like(root)


def chain_rule(term: Term, slopes: Slopes) -> Term:
    """The derivative of a term, from those of its arguments. None stands for 0."""
    operator, arguments = term.operator, term.arguments
    moving = {index: slope for index, slope in enumerate(slopes) if slope}
    if operator == "add":
        return total(moving.values())
    if operator == "multiply":
        return total(
            product([*arguments[:index], slope, *arguments[index + 1 :]])
            for index, slope in moving.items()
        )
    if operator in ("if", "entry", "matrix"):
        return linear(term, slopes)
    if operator in ("apply", "unknown"):
        return total(_partial(term, index) * slope for index, slope in moving.items())
    if operator not in ROWS or (derivative := ROWS[operator].derivative) is None:
        raise Unsupported(f"a derivative cannot be taken through {operator}")
    return derivative(term, slopes)


def _partial(term: Term, index: int) -> Term:
    name, orders, sign = term.data
    if term.operator == "unknown" and (name, index) in SLOPES and not any(orders):
        return SLOPES[name, index](term, *term.arguments)
    raised = (*orders[:index], orders[index] + 1, *orders[index + 1 :])
    return make(term.operator, *term.arguments, data=(name, raised, sign))


def work_out(root: Term, *, keep_domains: bool = False) -> Term:
    """The term without `derivative` and `substitute`.

    With `keep_domains`, a derivative is undefined wherever the thing differentiated is.
    """

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator == "substitute":
            value = replace(parts[0], dict(zip(parts[1::2], parts[2::2], strict=True)))
            needed = parts[2::2]
        elif term.operator == "derivative":
            value, needed = differentiate(*parts), parts[:1]
        else:
            return rebuild(term, parts)
        for part in needed if keep_domains else ():
            value = make("if", make("defined", part), value, make("undefined"))
        return value

    return fold(root, visit)


def with_bodies(root: Term, bodies: Witness) -> Term:
    """Put in the body of each undefined function, which is a term in `slot(0)`, `slot(1)`..."""

    def visit(term: Term, parts: list[Term]) -> Term:
        if term.operator != "apply":
            return rebuild(term, parts)
        name, orders, _ = term.data
        if name not in bodies:
            raise Unsupported(f"no value is given for {name}")
        body = bodies[name]
        for index, order in enumerate(orders):
            for _ in range(order):
                body = differentiate(body, slot(index))
        return replace(body, {slot(index): part for index, part in enumerate(parts)})

    return fold(root, visit)
